"""`placewise bag convert`."""

from argparse import Namespace

from placewise.commands.inputs import opened
from placewise_core.recordings.bag_writer import write_bag
from placewise_core.recordings.stream import messages


def run(options: Namespace) -> None:
    recording = opened(options, options.recording)
    counts = write_bag(options.output, messages(recording, options.jpeg), options.storage)
    print(f"{options.output}:", ", ".join(f"{count} on {topic}" for topic, count in counts.items()))
