"""Saves messages as a rosbag2."""

from collections.abc import Iterable
from pathlib import Path
from typing import Final

from rosbags.interfaces import Qos, QosDurability, QosHistory, QosLiveliness, QosReliability, QosTime
from rosbags.rosbag2 import StoragePlugin, Writer

from placewise_core.drafts import replacing
from placewise_core.errors import FileError
from placewise_core.recordings.stream import Message
from placewise_core.ros.topics import STATIC_TRANSFORMS
from placewise_core.serializing import TYPES

VERSION: Final = 8  # of the metadata; Humble cannot read the QoS of version 9
UNSET = QosTime(0, 0)
LATCHED = Qos(
    QosHistory.KEEP_LAST,
    1,
    QosReliability.RELIABLE,
    QosDurability.TRANSIENT_LOCAL,
    UNSET,
    UNSET,
    QosLiveliness.AUTOMATIC,
    UNSET,
    False,
)


def write_bag(path: Path, messages: Iterable[Message], storage: str = "mcap") -> dict[str, int]:
    """The folder appears only when it is whole. Returns the number of messages on each topic."""
    if path.exists():
        raise FileError(path, "exists already; remove it or choose another name")
    connections = {}
    with (
        replacing(path) as draft,
        Writer(draft, version=VERSION, storage_plugin=StoragePlugin[storage.upper()]) as writer,
    ):
        for time, topic, (kind, data) in messages:
            if topic not in connections:
                offers = [LATCHED] * (topic == STATIC_TRANSFORMS)
                connections[topic] = writer.add_connection(
                    f"/{topic}", kind, typestore=TYPES, offered_qos_profiles=offers
                )
            writer.write(connections[topic], time, data)
    return {connection.topic: writer.counts[connection.id] for connection in connections.values()}
