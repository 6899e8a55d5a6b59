"""Runs the network on OpenVINO. The converted graph is cached, so a warm start never imports torch."""

import hashlib
import inspect
import os
import shutil
import sys
import tempfile
import warnings
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from placewise_core.inference.heads import Head

# Importing OpenVINO reports usage unless its telemetry package cannot be imported.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
import openvino  # noqa: E402

CACHED_GRAPHS = 8
GRAPH_FILE = "network.xml"


class CpuRuntime:
    def __init__(self, heads: Sequence[Head], threads: int, full_precision: bool) -> None:
        self._request = compile_graph(_cached_graph(heads), threads, full_precision).create_infer_request()

    def __call__(self, image: np.ndarray) -> list[np.ndarray]:
        return [output[0] for output in self._request.infer(image[None], share_inputs=True).to_tuple()]


def save_graph(module: Any, example: Any, path: Path) -> None:
    """Convert a torch module for inputs shaped like the example."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # tracing warns that it fixes the shapes, as intended
        graph = openvino.convert_model(module, example_input=example, input=[list(example.shape)])
    openvino.save_model(graph, path)


def compile_graph(path: Path, threads: int, full_precision: bool, streams: int = 1) -> Any:
    """Each stream works on a picture of its own."""
    # Pinning would stack the threads of separate nodes on the same cores.
    settings: dict[str, Any] = {
        "INFERENCE_NUM_THREADS": threads,
        "ENABLE_CPU_PINNING": False,
        "NUM_STREAMS": streams,
    }
    # OpenVINO would ask for bfloat16 even when oneDNN has been limited to older instructions.
    if full_precision or {"ONEDNN_MAX_CPU_ISA", "DNNL_MAX_CPU_ISA"} & set(os.environ):
        settings["INFERENCE_PRECISION_HINT"] = "f32"
    return openvino.compile_model(path, "CPU", settings)


def _fingerprint(heads: Sequence[Head]) -> str:
    """Covers everything that shapes the graph: the models, their source code and the converter."""
    folders = [Path(__file__).parent, *(Path(inspect.getfile(head.build)).parent for head in heads)]
    files = [head.model for head in heads] + [p for folder in folders for p in sorted(folder.rglob("*.py"))]
    contents = b"".join(path.read_bytes() for path in files)
    return hashlib.sha256(openvino.__version__.encode() + contents).hexdigest()[:24]


def _cached_graph(heads: Sequence[Head]) -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "placewise" / "graphs"
    folder = cache / _fingerprint(heads)
    if not folder.exists():
        cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache.parent) as scratch:
            draft = Path(scratch) / folder.name
            draft.mkdir()
            _convert(heads, draft / GRAPH_FILE)
            with suppress(OSError):  # another process was quicker
                draft.rename(folder)
        for old in sorted(cache.iterdir(), key=os.path.getmtime)[:-CACHED_GRAPHS]:
            shutil.rmtree(old, ignore_errors=True)
    return folder / GRAPH_FILE


def _convert(heads: Sequence[Head], path: Path) -> None:
    import torch

    from placewise_core.inference.network import INPUT_SHAPE, Network

    save_graph(Network(heads), torch.zeros(INPUT_SHAPE, dtype=torch.uint8), path)
