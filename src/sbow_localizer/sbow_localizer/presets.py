"""The localizer that goes with a map."""

from sbow_localizer.maps.keyframe_map import KeyframeMap
from sbow_localizer.maps.map_file import AnyMap
from sbow_localizer.paper.localizer import PaperLocalizer
from sbow_localizer.tracking.fix import AnyLocalizer
from sbow_localizer.tracking.localizer import Localizer


def localizer_for(any_map: AnyMap) -> AnyLocalizer:
    return Localizer(any_map) if isinstance(any_map, KeyframeMap) else PaperLocalizer(any_map)
