"""The map builder of a preset, and the localizer that goes with a map."""

from collections.abc import Callable
from functools import partial

from sbow_localizer.maps.building import build_map
from sbow_localizer.maps.keyframe_map import KeyframeMap
from sbow_localizer.maps.map_file import AnyMap
from sbow_localizer.paper.localizer import PaperLocalizer
from sbow_localizer.paper.orb_map import build_orb_map
from sbow_localizer.tracking.fix import AnyLocalizer
from sbow_localizer.tracking.localizer import Localizer


def map_builder(preset: str | None) -> Callable[..., AnyMap]:
    return build_orb_map if preset == "paper" else partial(build_map, preset=preset or "default")


def localizer_for(any_map: AnyMap) -> AnyLocalizer:
    return Localizer(any_map) if isinstance(any_map, KeyframeMap) else PaperLocalizer(any_map)
