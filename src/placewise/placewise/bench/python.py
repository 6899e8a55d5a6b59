"""Through Python: from an image message to the outputs."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import cycle, islice, product
from typing import Any

from placewise.bench.material import KINDS, MAPPED_FRAMES, SIZES, VGA, Material, Size, image_message
from placewise.bench.timing import Figure, median_ms, orb_retrieval, yardstick_ms
from placewise.pipeline import Pipeline
from placewise.sightings import Lookout
from placewise_core.decoding import decode_message
from placewise_core.frames import Frame
from placewise_core.inference.perception import Perception
from pole_nbv_planner.detection.detector import PoleDetector
from sbow_localizer.maps.map_file import load_map
from sbow_localizer.presets import localizer_for
from wbn_place_categorizer.categorizer import Categorizer


def frames(material: Material) -> Iterator[Figure]:
    categorizer, detector = Categorizer(), PoleDetector()
    localizer = localizer_for(load_map(material.map_file()))
    pipeline = Pipeline(categorizer, detector, localizer)
    perception = Perception(pipeline.heads, material.device, material.threads)
    yardstick = yardstick_ms(material.threads, perception.device)
    yield Figure("B, plain torch DINOv2-S at 322x238", yardstick, "ms", perception.device)

    def timed(name: str, update: Callable[..., object], seeing: Perception, size: Size, kind: str) -> Figure:
        elapsed = _frame_ms(material, lambda frame: update(frame, seeing.see(frame)), size, kind)
        return Figure(f"{name}, {size[0]}x{size[1]} {kind}", elapsed, "ms", f"B/{yardstick / elapsed:.1f}")

    for size, kind in product(SIZES, KINDS):
        yield timed("all three outputs", pipeline.update, perception, size, kind)
    network = _frame_ms(material, perception.see, VGA, "raw")
    yield Figure(
        "of which decoding and the network, 640x480 raw", network, "ms", f"B/{yardstick / network:.1f}"
    )
    alone: dict[str, Any] = {
        "category": (categorizer.update, [categorizer.head]),
        "poles": (detector.detect, [detector.head]),
        "pose": (localizer.update, []),
    }
    for name, (update, heads) in alone.items():
        yield timed(f"{name} alone", update, Perception(heads, material.device, material.threads), VGA, "raw")


def fast(material: Material) -> Iterator[Figure]:
    localizer = localizer_for(load_map(material.map_file(preset="fast")))
    lookout = Lookout(material.device, "fast", material.threads)
    mapped = list(islice(material.mapped, MAPPED_FRAMES))
    for size, kind in product(SIZES, KINDS):
        ours = _frame_ms(material, lambda frame: localizer.update(*lookout.see(frame)), size, kind)
        retrieve = orb_retrieval([image_message(frame, size, "JPEG") for frame in mapped])
        theirs = _each_ms(retrieve, [image_message(frame, size, kind) for frame in material.frames])
        yield Figure(
            f"fast preset, {size[0]}x{size[1]} {kind}", ours, "ms", f"ORB and a vocabulary tree: {theirs:.1f}"
        )


def maps(material: Material, sizes: Sequence[int]) -> Iterator[Figure]:
    sightings = list(Lookout(material.device).watch(material.frames))
    for keyframes in sizes:
        path, start = material.map_file(keyframes), time.perf_counter()
        localizer = localizer_for(load_map(path))
        opening, name = time.perf_counter() - start, f"{len(localizer.keyframes):,} keyframes"
        yield Figure(f"opening {name}", opening, "s", f"{path.stat().st_size / 1e6:.0f} MB")
        yield Figure(
            f"localizer after the trunk, {name}",
            _each_ms(lambda s, u=localizer.update: u(*s), sightings),
            "ms",
        )


def _frame_ms(material: Material, process: Callable[[Frame], object], size: Size, kind: str) -> float:
    def decode_and_process(pair: tuple[Frame, Any]) -> None:
        image, source_size = decode_message(pair[1], reduced=True)
        process(replace(pair[0], image=image, source_size=source_size))

    return _each_ms(
        decode_and_process, [(frame, image_message(frame, size, kind)) for frame in material.frames]
    )


def _each_ms(action: Callable[..., object], inputs: Sequence[Any]) -> float:
    endless = cycle(inputs)
    return median_ms(lambda: action(next(endless)), len(inputs))
