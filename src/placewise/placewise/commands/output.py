"""What the commands that go through a recording share: reading it, and writing a table."""

import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator, Sequence

from placewise_core.frames import Frame
from placewise_core.inference.heads import Features, Head
from placewise_core.inference.perception import Perception
from placewise_core.recordings import open_recording
from placewise_core.storage import replacing
from placewise_core.tables import write_csv


def perceived_frames(options: Namespace, heads: Sequence[Head]) -> Iterator[tuple[Frame, Features]]:
    recording = open_recording(options.recording, options.image_topic)
    perception = Perception(heads, options.device)
    return ((frame, perception(frame.image)) for frame in recording.with_progress())


def write_table(options: Namespace, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    if options.csv is None:
        write_csv(sys.stdout, columns, rows)
        return
    with (
        replacing(options.csv) as draft,
        draft.open("w", newline="", encoding="utf-8", errors="replace") as file,
    ):
        write_csv(file, columns, rows)
