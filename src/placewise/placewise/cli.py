"""The `placewise` command: parses the arguments, runs one command and reports errors in one line."""

import importlib
import logging
import os
import signal
import sys

from placewise.arguments import build_parser
from placewise.guard import guarded
from placewise_core.errors import PlacewiseError


def main() -> None:
    arguments = sys.argv[1:]
    split = arguments.index("--ros-args") if "--ros-args" in arguments else len(arguments)
    parser = build_parser()
    options = parser.parse_args(arguments[:split])
    if arguments[split:] and "ros_args" not in options:
        parser.error("this command takes no --ros-args")
    options.ros_args = arguments[split:]
    logging.basicConfig(format="placewise: %(message)s")
    logging.getLogger("placewise_core").setLevel(logging.INFO)  # for what takes long
    # Our errors name the file and the cause; the decoders would add lines of their own.
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    module, function = options.handler.split(".")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(128 + signal.SIGTERM))  # so that drafts are removed
    try:
        with guarded(options) as checked:
            getattr(importlib.import_module(f"placewise.commands.{module}"), function)(checked)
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
