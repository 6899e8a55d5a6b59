"""Decides where a further drive lies on a map."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.spatial import KDTree

from placewise_core.values import Reason
from sbow_localizer.maps.alignment import MIN_FIXES, AlignmentError, NoOverlapError, align_poses, align_route
from sbow_localizer.maps.building import Sighting, build_map
from sbow_localizer.maps.joining import joined
from sbow_localizer.maps.keyframe_map import KeyframeMap
from sbow_localizer.maps.keyframes import Floor
from sbow_localizer.maps.places import Places
from sbow_localizer.tracking.estimator import COVERED_DISTANCE
from sbow_localizer.tracking.fix import Fix
from sbow_localizer.tracking.localizer import Localizer

ROUTE_GAP = 20  # places between stretches that are not known to connect
ON_TRACK, LEAST_ON_TRACK = 3.0, 0.3  # spacings from a keyframe, and the share of a return drive
LEAST_MATCHED = 0.5  # of the keyframes that have a mapped view
LOOKS_ALIKE = "it only looks like the map in places, as another floor would"


class Addition:
    """A drive that has been described as a map's keyframes are, and looked for on it."""

    def __init__(
        self,
        base: KeyframeMap,
        name: str,
        sightings: Iterable[Sighting],
        scratch: Path | None = None,
        floor: Floor | None = None,
        searches: bool = True,
    ) -> None:
        """Without `floor`, it is on the one where it is found. Only `aligned` needs the search."""
        self._base, self._scratch, self._given = base, scratch, floor
        self._all_fixes: list[Fix] = []
        seen = self._localize(sightings) if searches else sightings
        self.drive = build_map(name, seen, base.keyframes.pictures.size > 0, scratch, base)
        found = Counter(base.keyframes.floor(fix.keyframe) for fix in self._all_fixes if self._counts(fix))
        self.floor = floor or max(found, key=found.__getitem__, default=base.keyframes.floors[0])
        self._fixes = [fix if self._counts(fix, self.floor) else None for fix in self._all_fixes]

    @property
    def matched(self) -> int:
        return sum(fix is not None for fix in self._fixes)

    def aligned(self, may_share_frame: bool = True) -> KeyframeMap:
        """The merged map. Raises AlignmentError unless the overlap proves where the drive lies."""
        return self._on_floor(may_share_frame) if self.floor.is_metric else self._along_route()

    def unaligned(self) -> KeyframeMap:
        """The merged map, with the drive's poses as they are, or as a separate stretch of the route."""
        base, drive = self._base, self.drive
        if self.floor.is_metric or self.floor not in base.keyframes.floors:
            return self._merged(drive.keyframes.poses, drive.stations)
        own = self._of_floor()
        after_frames, after_places = (
            base.keyframes.poses[own, 0].max() + 1,
            base.stations[own].max() + ROUTE_GAP,
        )
        return self._merged(
            np.add(drive.keyframes.poses, [after_frames, 0, 0]), drive.stations + after_places
        )

    def _counts(self, fix: Fix, floor: Floor | None = None) -> bool:
        own = self._base.keyframes.floor(fix.keyframe)
        is_of_kind = own.is_metric == self.drive.keyframes.is_metric
        return fix.summary.reason == Reason.MATCHED and is_of_kind and floor in (None, own)

    def _localize(self, sightings: Iterable[Sighting]) -> Iterator[Sighting]:
        floors = self._base.keyframes.floors
        localizer = Localizer(self._base, floor=floors.index(self._given) if self._given in floors else None)
        for frame, features, poles in sightings:
            fix = localizer.update(replace(frame, odometry=frame.true_pose), features, poles)
            self._all_fixes.append(replace(fix, matches=np.zeros((0, 4))))
            yield frame, features, poles

    def _refuse_look_alikes(self, is_on_map: np.ndarray) -> None:
        """Where a drive has left the map, what it passes may well resemble some mapped place."""
        is_alike = [fix.summary.reason in (Reason.LOOKALIKE, Reason.REFUTED) for fix in self._all_fixes]
        if np.count_nonzero(is_alike & is_on_map) > max(self.matched / 2, MIN_FIXES):
            raise AlignmentError(LOOKS_ALIKE)

    def _of_floor(self) -> np.ndarray:
        keyframes = self._base.keyframes
        return keyframes.floor_ids == keyframes.floors.index(self.floor)

    def _on_floor(self, may_share_frame: bool) -> KeyframeMap:
        places, poses = Places(self._base.keyframes), self.drive.keyframes.poses
        track = KDTree(self._base.keyframes.poses[self._of_floor(), :2])
        on_track = np.count_nonzero(track.query(poses[:, :2])[0] < ON_TRACK * places.spacing)
        # A return drive shows none of the mapped views, but its poses follow the mapped track.
        is_return = may_share_frame and on_track >= max(MIN_FIXES, LEAST_ON_TRACK * len(poses))
        if not (is_return and self.matched < max(MIN_FIXES, LEAST_ON_TRACK * on_track)):
            poses, is_return = align_poses(poses, self._fixes, places.spacing), False
        merged = self._merged(poses, self.drive.stations)
        floor, cameras = merged.keyframes.floor_ids[-1], merged.keyframes.camera_poses[-len(poses) :]
        covered = [places.near_camera(camera, floor, 1)[0][0] < COVERED_DISTANCE for camera in cameras]
        self._refuse_look_alikes(np.array(covered))
        missed = sum(is_covered and not fix for is_covered, fix in zip(covered, self._fixes, strict=True))
        if missed >= MIN_FIXES and missed > (1 - LEAST_MATCHED) * sum(covered):
            raise NoOverlapError(self.matched) if is_return else AlignmentError(LOOKS_ALIKE)
        return merged

    def _along_route(self) -> KeyframeMap:
        base, own = self._base, self._of_floor()
        frames = base.keyframes.poses[own, 0]
        along = align_route(self._fixes, (frames.min(), frames.max()))
        self._refuse_look_alikes(~((along < frames.min()) | (along > frames.max())))
        known, first = np.unique(frames, return_index=True)
        stations = np.interp(along, known, base.stations[own][first])
        # Beyond an end, the drive's own places count on.
        for beyond, end in ((along < known[0], -1), (along > known[-1], 0)):
            if beyond.any():
                places = self.drive.stations[beyond]
                stations[beyond] += places - places[end] + (1 + 2 * end)
        return self._merged(np.outer(along, [1, 0, 0]), stations)

    def _merged(self, poses: np.ndarray, stations: np.ndarray) -> KeyframeMap:
        return joined(self._base, self.drive, self.floor, poses, stations, self._scratch)
