"""Adds a further drive to a map."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from sbow_localizer.maps.alignment import AlignmentError, align_poses, align_route
from sbow_localizer.maps.blobs import extended
from sbow_localizer.maps.building import Sighting, build_map
from sbow_localizer.maps.keyframe_map import KeyframeMap
from sbow_localizer.maps.keyframes import check_size
from sbow_localizer.matching.inverted_file import InvertedFile
from sbow_localizer.tracking.fix import Fix
from sbow_localizer.tracking.layout import Layout
from sbow_localizer.tracking.localizer import Localizer

ROUTE_GAP = 20  # places between stretches that are not known to connect


class Addition:
    """A drive that has been described in a map's words and looked for on it."""

    def __init__(
        self, base: KeyframeMap, name: str, sightings: Iterable[Sighting], scratch: Path | None = None
    ) -> None:
        self._base, self._scratch = base, scratch
        self._fixes: list[Fix] = []
        self._drive = build_map(
            name, self._localize(sightings), base.keyframes.pictures.size > 0, scratch, base
        )

    def aligned(self) -> KeyframeMap:
        """The merged map. Raises AlignmentError unless the overlap proves where the drive lies."""
        base, poses = self._base, self._drive.keyframes.poses
        if base.keyframes.is_metric:
            poses = align_poses(poses, self._fixes, Layout(base.stations, is_metric=True).spacing)
            return self._merged(poses, poses)
        frames = base.keyframes.poses[:, 0]
        along = align_route(self._fixes, (frames.min(), frames.max()))
        known, first = np.unique(frames[base.place_starts], return_index=True)
        starts = along[self._drive.place_starts]
        stations = (
            np.interp(starts, known, base.stations[first, 0]) + starts - starts.clip(known[0], known[-1])
        )
        return self._merged(np.outer(along, [1, 0, 0]), np.outer(stations, [1, 0, 0]))

    def unaligned(self) -> KeyframeMap:
        """The merged map, with the drive's poses as they are, or as a separate stretch of the route."""
        base, drive = self._base, self._drive
        if base.keyframes.is_metric:
            return self._merged(drive.keyframes.poses, drive.stations)
        after_frames = base.keyframes.poses[:, 0].max() + 1
        after_places = base.stations[:, 0].max() + ROUTE_GAP
        return self._merged(
            np.add(drive.keyframes.poses, [after_frames, 0, 0]), np.add(drive.stations, [after_places, 0, 0])
        )

    def _localize(self, sightings: Iterable[Sighting]) -> Iterator[Sighting]:
        localizer = Localizer(self._base)
        for frame, features, poles in sightings:
            fix = localizer.update(replace(frame, odometry=frame.true_pose), features, poles)
            estimate = fix.estimate.after(self._base.keyframes.mapped_base(frame))  # as its keyframe is
            self._fixes.append(replace(fix, estimate=estimate, probabilities=np.zeros(0)))
            yield frame, features, poles

    def _merged(self, poses: np.ndarray, stations: np.ndarray) -> KeyframeMap:
        """Keyframes whose pose or station is NaN are left out."""
        base, drive = self._base, self._drive
        place_of = np.searchsorted(drive.place_starts, np.arange(len(poses)), side="right") - 1
        kept = np.flatnonzero(np.isfinite(poses[:, 0] + stations[place_of, 0]))
        if not len(kept):
            raise AlignmentError("none of its keyframes can be placed on the map")
        places, starts = np.unique(place_of[kept], return_index=True)
        old = base.keyframes
        check_size(drive.keyframes.recordings[0], len(old) + len(kept))
        keyframes = replace(
            old,
            recordings=old.recordings + drive.keyframes.recordings,
            names=old.names + [drive.keyframes.names[keyframe] for keyframe in kept],
            sources=np.append(old.sources, np.full(len(kept), len(old.recordings), np.int32)),
            poses=np.concatenate([old.poses, poses[kept]]),
            pictures=extended(
                old.pictures, map(drive.keyframes.pictures.__getitem__, kept.tolist()), self._scratch
            ),
        )
        words = np.concatenate([base.index.words(), drive.index.words()[kept]])
        return replace(
            base,
            keyframes=keyframes,
            place_starts=np.append(base.place_starts, len(old) + starts),
            stations=np.concatenate([base.stations, stations[places]]),
            index=InvertedFile.build(words, len(base.vocabulary.words)),
            descriptors=np.concatenate([base.descriptors, drive.descriptors[kept]]),
            poles=np.concatenate([base.poles, drive.poles[kept]]),
            edges=extended(base.edges, map(drive.edges.__getitem__, kept.tolist()), self._scratch),
            landmarks=np.concatenate([base.landmarks, drive.landmarks[kept]]),
        )
