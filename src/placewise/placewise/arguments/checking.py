"""Options of `doctor` and `bench`."""

from typing import Any

from placewise.arguments.paths import Kind, reads, writes
from placewise.arguments.shared import add_command, add_mount, add_ros_arguments, count, positive

PARTS = ("frames", "fast", "maps", "topics", "commands")


def add_checks(commands: Any) -> None:
    doctor = add_command(commands, "doctor", "doctor.run", "check a set-up and name the remedies")
    doctor.add_argument("--map", type=reads, help="check this map too")
    doctor.add_argument("--no-ros", action="store_true", help="check only the device, the models and the map")
    add_mount(doctor)
    add_ros_arguments(doctor)

    bench = add_command(
        commands, "bench", "bench.run", "time each feature on this computer", presets=["default"]
    )
    bench.add_argument(
        "recordings",
        nargs="*",
        type=reads,
        metavar="RECORDING",
        help="one to map and a later one; default: the sample",
    )
    bench.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    bench.add_argument("--threads", type=count, default=1, help="for frames, fast and maps; default: 1")
    bench.add_argument(
        "--keyframes", nargs="+", type=count, default=[200, 26_000, 260_000], help="sizes of map"
    )
    bench.add_argument("--frames", nargs="+", type=count, default=[500, 2000], help="lengths of recording")
    bench.add_argument("--seconds", type=positive, default=8.0, help="for each figure of topics, from 2 on")
    bench.add_argument("--json", type=writes(Kind.FIGURES), metavar="FILE", help="write the figures")
