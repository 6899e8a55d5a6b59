"""Gives each keyframe of a drive corners, and their depths from the keyframes that see them too."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np
from scipy.spatial.transform import Rotation
from tqdm import tqdm

from placewise_core.errors import FileError
from placewise_core.inference.identity import GRID_COLUMNS, GRID_ROWS
from placewise_core.threads import in_parallel
from sbow_localizer.geometry.corners import CORNERS, HEIGHT, WIDTH, find_corners
from sbow_localizer.geometry.pair_match import Guess, guess_from_blocks, guess_from_points, match_pair
from sbow_localizer.geometry.pose_solver import Points
from sbow_localizer.geometry.projection import intrinsics_of
from sbow_localizer.geometry.triangulation import (
    UNKNOWN_DEVIATION,
    UNKNOWN_INVERSE_DEPTH,
    Tracks,
    triangulate,
)
from sbow_localizer.maps.keyframes import Keyframes
from sbow_localizer.maps.places import Places
from sbow_localizer.retrieval.block_match import match_blocks
from sbow_localizer.retrieval.descriptors import unpack

PARTNERS, CONSIDERED = 4, 12
WIDEST_TURN = 0.8  # radians
UNRELATED_SIMILARITY = 0.2
EVEN = np.ones((GRID_ROWS, GRID_COLUMNS), np.float32)
LEAST_TURNS, LEAST_TURN = 8, 0.08  # pairs, and their radians, from which the focal length is checked
WORST_FOCAL_RATIO = 1.2


@dataclass(frozen=True)
class PointFinder:
    """A turn on the spot has no parallax of its own, so its keyframes take partners from before and after."""

    keyframes: Keyframes
    descriptors: np.ndarray
    masks: np.ndarray
    edges: Callable[[int], np.ndarray]

    def find(self) -> tuple[np.ndarray, np.ndarray]:
        """The cameras' adjusted poses, and each keyframe's corners with their depths."""
        keyframes, numbers = self.keyframes, range(len(self.keyframes))
        corners = np.full((len(keyframes), CORNERS, 4), np.nan, np.float32)
        for keyframe, found in enumerate(in_parallel(self._corners, numbers)):
            corners[keyframe, : len(found), :2] = found
        corners[..., 2:] = UNKNOWN_INVERSE_DEPTH, UNKNOWN_DEVIATION
        views = [camera.view for camera in keyframes.cameras if camera.view]
        if not keyframes.is_metric or len(views) < len(keyframes.cameras):
            return keyframes.camera_poses, corners
        places, poses = Places(keyframes), keyframes.camera_poses
        tracks = Tracks(
            intrinsics=np.array([intrinsics_of(view) for view in views])[keyframes.camera_ids],
            corners=corners[..., :2],
            partners=np.repeat(np.arange(len(keyframes))[:, None], PARTNERS, axis=1),
            seen=np.full((len(keyframes), PARTNERS, CORNERS, 2), np.nan, np.float32),
        )
        self._each(lambda keyframe: self._match_by_blocks(keyframe, tracks, places))
        poses, corners[..., 2:] = triangulate(tracks, poses, poses)
        # Near things move too far for the blocks to follow. The first depths show where to look for them.
        self._each(lambda keyframe: self._match_by_depths(keyframe, tracks, poses, corners))
        poses, corners[..., 2:] = triangulate(tracks, keyframes.camera_poses, poses)
        self._check_focal_length(tracks, poses)
        return poses, corners

    def _each(self, work: Callable[[int], None]) -> None:
        done = in_parallel(work, range(len(self.keyframes)))
        list(tqdm(done, "triangulating", len(self.keyframes), disable=None, leave=False))

    def _corners(self, keyframe: int) -> np.ndarray:
        scene = cv2.resize(
            self.masks[keyframe].astype(np.uint8), (WIDTH, HEIGHT), interpolation=cv2.INTER_NEAREST
        )
        return find_corners(self.edges(keyframe), cv2.erode(scene, np.ones((15, 15), np.uint8)))

    def _match_by_blocks(self, keyframe: int, tracks: Tracks, places: Places) -> None:
        poses, others = self.keyframes.camera_poses, places.around(keyframe, CONSIDERED + 1)
        others = others[
            (others != keyframe) & (poses[others, :3, 2] @ poses[keyframe, :3, 2] > np.cos(WIDEST_TURN))
        ]
        if not len(others):
            return
        own = self.descriptors[[keyframe]], self.masks[[keyframe]]
        overlap = match_blocks(
            unpack(own[0])[0], EVEN, self.descriptors[others], self.masks[others]
        ).similarity
        baselines = np.linalg.norm(poses[others, :3, 3] - poses[keyframe, :3, 3], axis=1)
        merits = (overlap - UNRELATED_SIMILARITY).clip(0) ** 2 * np.sqrt(baselines + 0.01)
        for slot, partner in enumerate(others[np.argsort(-merits)[:PARTNERS]]):
            tracks.partners[keyframe, slot] = partner
            volume = match_blocks(unpack(self.descriptors[partner])[0], EVEN, *own).volume[:, :, 0]
            self._match(keyframe, slot, tracks, guess_from_blocks(volume, _present(tracks.corners[keyframe])))

    def _match_by_depths(self, keyframe: int, tracks: Tracks, poses: np.ndarray, corners: np.ndarray) -> None:
        own = _present(corners[keyframe])
        points = Points.of_keyframe(own, poses[keyframe], tracks.intrinsics[keyframe])
        for slot, partner in enumerate(tracks.partners[keyframe]):
            expected = points.pixels(poses[partner], tracks.intrinsics[partner])
            if partner != keyframe and (guess := guess_from_points(own[:, :2], expected)):
                self._match(keyframe, slot, tracks, guess)

    def _match(self, keyframe: int, slot: int, tracks: Tracks, guess: Guess) -> None:
        partner, corners = tracks.partners[keyframe, slot], _present(tracks.corners[keyframe])
        match = match_pair(self.edges(keyframe), corners, self.edges(partner), guess)
        tracks.seen[keyframe, slot, np.flatnonzero(match.is_found)] = match.seen[match.is_found]

    def _check_focal_length(self, tracks: Tracks, adjusted: np.ndarray) -> None:
        """With a wrong one, the pictures turn further than the poses do, or less far."""
        own, slots = np.nonzero(np.isfinite(tracks.seen[..., 0]).sum(axis=2) > CORNERS / 5)
        if len(own) < LEAST_TURNS:
            return
        partners = tracks.partners[own, slots]
        given, seen = (
            Rotation.from_matrix(poses[own, :3, :3].swapaxes(1, 2) @ poses[partners, :3, :3]).as_rotvec()[
                :, :2
            ]
            for poses in (self.keyframes.camera_poses, adjusted)
        )
        squares = np.square(given).sum(axis=1)
        ratios = ((given * seen).sum(axis=1) / (squares + 1e-12))[squares > LEAST_TURN**2]
        if len(ratios) >= LEAST_TURNS and not 1 / WORST_FOCAL_RATIO < np.median(ratios) < WORST_FOCAL_RATIO:
            cause = (
                f"by its calibration the pictures turn {np.median(ratios):.1f} times as far as its poses do"
            )
            raise FileError(
                self.keyframes.recordings[0], f"{cause}; calibrate the camera, and give --calibration"
            )


def _present(corners: np.ndarray) -> np.ndarray:
    return corners[np.isfinite(corners[:, 0])]
