"""Reads the messages of a bag, part by part. What is damaged is left out and named."""

import logging
import shutil
import sqlite3
import tempfile
import weakref
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import zstandard
from rosbags import rosbag1, rosbag2

from placewise_core.drafts import naming_full_disk
from placewise_core.errors import FileError
from placewise_core.recordings.bag_files import bag_parts, storage_of
from placewise_core.recordings.salvage import RawMessage, decompress_file, salvage_mcap, salvage_sqlite
from placewise_core.serializing import TYPES

log = logging.getLogger(__name__)

SQLITE_JOURNALS = ("-wal", "-journal")
RENAMED_TYPES = {"tf/msg/tfMessage": "tf2_msgs/msg/TFMessage"}


class BagPart:
    """One file of a bag. It is read by its index while that works, and salvaged otherwise."""

    def __init__(self, path: Path, scratch: Path) -> None:
        self.path = path
        self.losses: dict[str, None] = {}  # in the order in which they were found
        self.counts: Counter[tuple[str, str]] = Counter()  # by topic and type
        self.storage, is_compressed = storage_of(path)
        self._file, self._is_indexed = scratch.with_suffix(f".{self.storage}"), True
        if not path.exists() or not path.stat().st_size:
            self._lose("is empty" if path.exists() else "is missing")
            return
        with naming_full_disk(scratch.parent):
            self._prepare(is_compressed)
        try:
            with self._open() as reader:
                for connection in reader.connections:
                    self.counts[connection.topic, connection.msgtype] += connection.msgcount
        except OSError:
            raise
        except Exception as error:  # each storage has errors of its own
            self._is_indexed = False
            self.counts.update((message.topic, message.kind) for message in self._salvage(error))

    def messages(self, topics: Collection[str | None]) -> Iterator[RawMessage]:
        if not any(topic in topics for topic, _ in +self.counts):
            return
        latest, failure = -1, None
        if self._is_indexed:
            try:
                with self._open() as reader:
                    wanted = [connection for connection in reader.connections if connection.topic in topics]
                    for connection, latest, data in reader.messages(wanted):
                        yield RawMessage(connection.topic, connection.msgtype, latest, data)
                return
            except OSError:
                raise
            except Exception as error:
                failure = error
        self._is_indexed = self.storage == "bag"  # which cannot be salvaged
        yield from (each for each in self._salvage(failure) if each.topic in topics and each.time > latest)

    def _prepare(self, is_compressed: bool) -> None:
        """rosbags goes by the extension, in lower case. The user's files are never changed."""
        beside = (self.path.with_name(self.path.name + suffix) for suffix in SQLITE_JOURNALS)
        journals = [journal for journal in beside if journal.is_file() and journal.stat().st_size]
        if is_compressed:
            decompress_file(self.path, self._file)
        elif journals:  # the last messages of a recorder that was killed are there
            for source in (self.path, *journals):
                shutil.copyfile(source, f"{self._file}{source.name.removeprefix(self.path.name)}")
            with closing(sqlite3.connect(self._file)) as database, suppress(sqlite3.DatabaseError):
                database.execute("PRAGMA journal_mode = DELETE")
        else:
            self._file.symlink_to(self.path.absolute())

    def _open(self) -> rosbag1.Reader | rosbag2.Reader:
        return rosbag1.Reader(self._file) if self.storage == "bag" else rosbag2.Reader(self._file)

    def _salvage(self, failure: Exception | None) -> Iterator[RawMessage]:
        if self.storage == "bag":
            self._lose("has no index or is damaged; `rosbag reindex` mends a copy of a ROS 1 bag")
            return
        is_empty = True
        with suppress(sqlite3.DatabaseError):
            for message in (salvage_mcap if self.storage == "mcap" else salvage_sqlite)(
                self._file, self._lose
            ):
                is_empty = False
                yield message
        if is_empty and failure:
            self.losses = {f"holds no whole message ({' '.join(str(failure).split()).rstrip('.')})": None}

    def _lose(self, what: str) -> None:
        self.losses[what] = None


class BagReader:
    """Messages are read as the standard types, so a bag's own definitions need not be parsable."""

    def __init__(self, path: Path) -> None:
        self._path, self._said = path, set[str]()
        scratch = Path(tempfile.mkdtemp(prefix="placewise-"))
        weakref.finalize(self, shutil.rmtree, scratch, ignore_errors=True)
        self._parts = [BagPart(part, scratch / str(number)) for number, part in enumerate(bag_parts(path))]
        counts = sum((part.counts for part in self._parts), Counter[tuple[str, str]]())
        if not counts and (losses := self._losses()):
            raise FileError(path, f"cannot be read as a bag: {'; '.join(losses)}")
        self.types = {topic: RENAMED_TYPES.get(kind, kind) for topic, kind in sorted(counts)}
        self.counts = {topic: counts[topic, kind] for topic, kind in counts}

    def raw(self, topics: Collection[str | None]) -> Iterator[RawMessage]:
        """As ROS 2 serializes them."""
        for message, _ in self._whole(topics):
            yield message

    def read(self, topics: Collection[str | None]) -> Iterator[tuple[str, int, Any]]:
        """The topic, the time of recording in nanoseconds, and the message."""
        for message, content in self._whole(topics):
            yield message.topic, message.time, content

    def first_bytes(self, topic: str) -> bytes:
        """Of a message of any type."""
        return next((bytes(each.data) for part in self._parts for each in part.messages([topic])), b"")

    def _whole(self, topics: Collection[str | None]) -> Iterator[tuple[RawMessage, Any]]:
        unreadable: Counter[str] = Counter()
        for part in self._parts:
            for topic, kind, time, data in part.messages(topics):
                kind = RENAMED_TYPES.get(kind, kind)
                try:
                    if data[:4] == zstandard.FRAME_HEADER and part.storage != "bag":
                        data = zstandard.ZstdDecompressor().decompressobj().decompress(data)
                    data = bytes(TYPES.ros1_to_cdr(data, kind) if part.storage == "bag" else data)
                    content = TYPES.deserialize_cdr(data, kind)
                except Exception:  # the generated decoders raise whatever the bytes lead to
                    unreadable[topic] += 1
                    continue
                yield RawMessage(topic, kind, time, data), content
        unread = [f"{count} messages on {topic} are damaged" for topic, count in unreadable.items()]
        if new := [loss for loss in self._losses() + unread if loss not in self._said]:
            self._said.update(new)
            log.warning("%s: %s; going on with all that is whole", self._path, "; ".join(new))

    def _losses(self) -> list[str]:
        return [
            f"{part.path.name} {loss}" + f" after {part.counts.total()} messages" * (loss == "is cut short")
            for part in self._parts
            for loss in part.losses
        ]
