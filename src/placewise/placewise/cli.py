"""The `placewise` command: parses the arguments, runs one command and reports errors in one line."""

import importlib
import logging
import os
import signal
import sys
from argparse import Namespace
from pathlib import Path

from placewise.arguments import build_parser
from placewise_core.errors import FileError, PlacewiseError

INPUTS = ("map", "recording", "recordings", "model", "room_model", "pole_model", "calibration", "train_map")
OUTPUTS = ("output", "csv", "report", "plot", "json")


def main() -> None:
    arguments = sys.argv[1:]
    split = arguments.index("--ros-args") if "--ros-args" in arguments else len(arguments)
    parser = build_parser()
    options = parser.parse_args(arguments[:split])
    if arguments[split:] and "ros_args" not in options:
        parser.error("this command takes no --ros-args")
    options.ros_args = arguments[split:]
    logging.basicConfig(format="placewise: %(message)s")
    # Our errors name the file and the cause; the decoders would add lines of their own.
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    module, function = options.handler.split(".")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(128 + signal.SIGTERM))  # so that drafts are removed
    try:
        _check_outputs(options)
        getattr(importlib.import_module(f"placewise.commands.{module}"), function)(options)
    except PlacewiseError as error:
        sys.exit(f"placewise: {error}")
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os._exit(128 + signal.SIGPIPE)
    except OSError as error:
        sys.exit(
            f"placewise: {error.filename}: {error.strerror}" if error.filename else f"placewise: {error}"
        )
    except ModuleNotFoundError as error:
        sys.exit(f"placewise: this command needs the Python module {error.name}, which is not installed")
    except KeyboardInterrupt:
        sys.exit(130)


def _check_outputs(options: Namespace) -> None:
    """A slip of the hand must not replace an input. `map add` may write its own map."""
    given = {name: value for name in INPUTS + OUTPUTS if (value := getattr(options, name, None))}
    seen: dict[Path, str] = {}
    for name, paths in given.items():
        for path in paths if isinstance(paths, list) else [paths]:
            other = seen.setdefault(path.resolve(), name)
            if name in OUTPUTS and other != name and (other, options.handler) != ("map", "maps.add"):
                raise FileError(
                    path, f"is also this command's {other.rstrip('s')}; name another file to write"
                )
