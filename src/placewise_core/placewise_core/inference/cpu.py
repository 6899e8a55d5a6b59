"""Runs the network on OpenVINO. The converted graph is cached, so a warm start never imports torch."""

import hashlib
import inspect
import logging
import os
import shutil
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from placewise_core.drafts import claiming, replacing
from placewise_core.errors import FileError
from placewise_core.inference.heads import Head
from placewise_core.inference.precision import BF16, F32, INT8, has_bfloat16

# Importing OpenVINO reports usage unless its telemetry package cannot be imported.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
import openvino  # noqa: E402

log = logging.getLogger(__name__)

CACHED_GRAPHS = 16
GRAPH_FILE = "network.xml"


class CpuRuntime:
    def __init__(self, heads: Sequence[Head], trunk: str, threads: int, precision: str) -> None:
        self._request = compile_graph(
            _cached_graph(heads, trunk, precision == INT8), threads, precision
        ).create_infer_request()

    def __call__(self, pictures: list[np.ndarray]) -> list[np.ndarray]:
        outputs = self._request.infer([picture[None] for picture in pictures], share_inputs=True)
        return [output[0] for output in outputs.to_tuple()]


def save_graph(module: Any, examples: Sequence[Any], path: Path) -> None:
    """Convert a torch module for inputs shaped like the examples."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # tracing warns that it fixes the shapes, as intended
        graph = openvino.convert_model(
            module, example_input=tuple(examples), input=[list(e.shape) for e in examples]
        )
    try:
        openvino.save_model(graph, path)
        openvino.Core().read_model(path)  # it does not notice every failed write
    except RuntimeError as error:
        raise FileError(path, "cannot be written; is the disk full?") from error


def compile_graph(path: Path, threads: int, precision: str, streams: int = 1) -> Any:
    """Each stream works on a picture of its own."""
    # Pinning would stack the threads of separate nodes on the same cores.
    settings: dict[str, Any] = {
        "INFERENCE_NUM_THREADS": threads,
        "ENABLE_CPU_PINNING": False,
        "NUM_STREAMS": streams,
        "INFERENCE_PRECISION_HINT": BF16 if precision != F32 and has_bfloat16() else F32,
    }
    return openvino.compile_model(path, "CPU", settings)


def _fingerprint(heads: Sequence[Head], variant: str) -> str:
    """Covers everything that shapes the graph: the models, their source code and the converter."""
    folders = [Path(__file__).parent, *(Path(inspect.getfile(head.build)).parent for head in heads)]
    files = [*(head.model for head in heads), *sorted(Path(__file__).parent.parent.glob("models/*"))]
    files += [p for folder in folders for p in sorted(folder.rglob("*.py"))]
    contents = b"".join(path.read_bytes() for path in files)
    return hashlib.sha256(f"{openvino.__version__} {variant}".encode() + contents).hexdigest()[:24]


def _cached_graph(heads: Sequence[Head], trunk: str, is_quantized: bool) -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "placewise" / "graphs"
    folder = cache / _fingerprint(heads, f"{trunk} {is_quantized}")
    if not folder.exists():
        log.info("preparing the network for this processor; that is done once, and can take a minute")
        with claiming(folder, waits=True):
            if not folder.exists():  # unless another process was quicker
                with replacing(folder) as draft:
                    draft.mkdir()
                    _convert(heads, trunk, is_quantized, draft / GRAPH_FILE)
        for old in sorted(cache.glob("[!.]*"), key=os.path.getmtime)[:-CACHED_GRAPHS]:
            shutil.rmtree(old, ignore_errors=True)
    return folder / GRAPH_FILE


def _convert(heads: Sequence[Head], trunk: str, is_quantized: bool, path: Path) -> None:
    from placewise_core.inference.network import Network
    from placewise_core.inference.quantization import quantize

    network = Network(heads, trunk)
    if is_quantized and network.trunk:
        quantize(network.trunk)
    save_graph(network, network.blank_inputs(), path)
