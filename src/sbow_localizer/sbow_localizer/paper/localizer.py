"""Matches only views with a pole, and accumulates evidence until one location leads by 0.1."""

from collections.abc import Iterable, Sequence

import numpy as np

from placewise_core.cameras import planar
from placewise_core.frames import Frame
from placewise_core.geometry import Pose, motion_between
from placewise_core.inference.heads import PICTURE, Features
from placewise_core.occupancy import OccupancyGrid
from placewise_core.values import BeliefSummary, Pole, Reason
from sbow_localizer.paper.accumulation import accumulate
from sbow_localizer.paper.layout import Layout
from sbow_localizer.paper.orb_map import OrbMap, reference_pole
from sbow_localizer.tracking.fix import Fix, at_keyframe


class PaperLocalizer:
    """It has no state for being off the map, so it will claim a pose there."""

    def __init__(self, orb_map: OrbMap) -> None:
        self.keyframes, self._map = orb_map.keyframes, orb_map
        self._layout = Layout(self.keyframes.poses, self.keyframes.is_metric)
        self.reset()

    def reset(self) -> None:
        self._scores: np.ndarray | None = None
        self._odometry: Pose | None = None

    def use_grid(self, grid: OccupancyGrid | None) -> None:
        """The paper has no laser."""

    def problems(self) -> Iterable[tuple[str, str]]:
        return ()

    def update(self, frame: Frame, features: Features, poles: Sequence[Pole]) -> Fix:
        pole, count = reference_pole(frame, poles), len(self.keyframes)
        similarity = self._map.similarity(features[PICTURE], pole)
        odometry = frame.odometry and frame.odometry.after(self._to_mapped_base(frame))
        tally = accumulate(self._layout, self._scores, motion_between(self._odometry, odometry), similarity)
        self._scores, self._odometry, best = tally.scores, odometry, tally.best
        offset = float(np.nan_to_num(pole - self._map.poles[best]))
        reason = (Reason.MATCHED if tally.is_decided else Reason.AMBIGUOUS).value
        return Fix(
            summary=BeliefSummary(
                tally.is_decided, tally.lead, 0.0, reason=reason, verified=tally.is_decided
            ),
            keyframe=best,
            estimate=at_keyframe(self.keyframes, best, frame, offset, self._layout.spacing),
            offset_px=offset * frame.span,
            places=np.arange(count),
            probabilities=tally.scores,
        )

    def _to_mapped_base(self, frame: Frame) -> Pose:
        """T_base_mappedbase = T_base_camera · T_mappedbase_camera⁻¹"""
        return planar(frame.mount).after(planar(self.keyframes.optics.mount).inverse())
