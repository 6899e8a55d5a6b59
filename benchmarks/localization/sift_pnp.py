"""The textbook rival: RootSIFT, VLAD retrieval, triangulated points and PnP with RANSAC."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
import poselib

from placewise_core.cameras import flattened
from placewise_core.frames import Frame
from placewise_core.inference.heads import PICTURE, Features
from placewise_core.values import BeliefSummary, Pole
from sbow_localizer.maps.building import Sighting
from sbow_localizer.maps.keyframes import Keyframes
from sbow_localizer.paper.clustering import cluster
from sbow_localizer.retrieval.descriptors import unit
from sbow_localizer.tracking.fix import Estimate, Fix

FEATURES, CLUSTERS, BEST_KEYFRAMES, RATIO = 1000, 64, 5, 0.8
PARTNERS, LEAST_PARALLAX, MAX_PIXELS = (-4, -2, -1, 1, 2, 4), np.radians(1.5), 4.0
LEAST_INLIERS = 20


class Sift(NamedTuple):
    pixels: np.ndarray
    descriptors: np.ndarray


def root_sift(picture: np.ndarray) -> Sift:
    points, found = cv2.SIFT_create(FEATURES, contrastThreshold=0.02).detectAndCompute(picture, None)
    found = np.zeros((0, 128), np.float32) if found is None else found
    return Sift(np.reshape([point.pt for point in points], (-1, 2)), unit(np.sqrt(found)))


def matches(first: Sift, second: Sift) -> tuple[np.ndarray, np.ndarray]:
    """Mutual nearest neighbours that pass the ratio test."""
    if min(len(first.pixels), len(second.pixels)) < 2:
        return np.zeros(0, int), np.zeros(0, int)
    squares = 2 - 2 * first.descriptors @ second.descriptors.T
    best, (nearest, next_nearest) = squares.argmin(axis=1), np.partition(squares, 1, axis=1)[:, :2].T
    kept = (nearest < RATIO**2 * next_nearest) & (squares.argmin(axis=0)[best] == np.arange(len(best)))
    return np.flatnonzero(kept), best[kept]


class SiftPnp:
    """It judges each frame alone. Without poses, it claims a keyframe that one epipolar geometry fits."""

    def __init__(self, keyframes: Keyframes, sightings: Sequence[Sighting]) -> None:
        self.keyframes, self._size = keyframes, sightings[0][1][PICTURE].shape[1::-1]
        self._sifts = [root_sift(features[PICTURE]) for _, features, _ in sightings]
        self._centres = cluster(np.concatenate([s.descriptors[::10] for s in self._sifts]), CLUSTERS)
        self._vlads = np.stack([self._vlad(sift) for sift in self._sifts])
        self._points = [self._triangulate(n) for n in range(len(keyframes))] if keyframes.is_metric else []

    def reset(self) -> None:
        pass

    def update(self, frame: Frame, features: Features, poles: Sequence[Pole]) -> Fix:
        sift = root_sift(features[PICTURE])
        best = np.argsort(-self._vlads @ self._vlad(sift))[:BEST_KEYFRAMES]
        found = {int(keyframe): matches(sift, self._sifts[keyframe]) for keyframe in best}
        if self._points:
            keyframe = max(found, key=lambda each: len(found[each][0]))
            inliers, camera = self._solve(frame, sift, found)
            pose = flattened(camera @ np.linalg.inv(frame.view_on_base()))
        else:
            inliers, keyframe = max((self._epipolar_inliers(sift, each, found[each]), each) for each in found)
            pose = self.keyframes.pose(keyframe)
        summary = BeliefSummary(inliers >= LEAST_INLIERS, float(inliers >= LEAST_INLIERS), 0)
        return Fix(summary, keyframe, Estimate(pose, np.eye(3)), 0, np.array([keyframe]), np.ones(1))

    def _vlad(self, sift: Sift) -> np.ndarray:
        return vlad(sift.descriptors, self._centres)

    def _projection(self, keyframe: int) -> np.ndarray:
        matrix = np.reshape(self.keyframes.camera(keyframe).resized(*self._size).matrix(), (3, 3))
        return matrix @ np.linalg.inv(self.keyframes.camera_poses[keyframe])[:3]

    def _triangulate(self, keyframe: int) -> np.ndarray:
        """Each feature from the partner that gives it the most parallax; NaN for none."""
        own, centres = self._sifts[keyframe], self.keyframes.camera_poses[:, :3, 3]
        points, widest = np.full((len(own.pixels), 3), np.nan), np.full(len(own.pixels), LEAST_PARALLAX)
        for partner in (keyframe + step for step in PARTNERS if 0 <= keyframe + step < len(self._sifts)):
            ours, theirs = matches(own, self._sifts[partner])
            if not len(ours):
                continue
            cameras = [self._projection(keyframe), self._projection(partner)]
            pixels = [own.pixels[ours].T, self._sifts[partner].pixels[theirs].T]
            solved = cv2.triangulatePoints(*cameras, *pixels)
            solved /= solved[3] + 1e-12
            rays = [unit(solved[:3].T - centres[each]) for each in (keyframe, partner)]
            parallax = np.arccos((rays[0] * rays[1]).sum(axis=1).clip(-1, 1))
            is_good = parallax > widest[ours]
            for camera, seen in zip(cameras, pixels, strict=True):
                projected = camera @ solved
                is_good &= (projected[2] > 0) & (
                    np.hypot(*(projected[:2] / projected[2] - seen)) < MAX_PIXELS
                )
            points[ours[is_good]], widest[ours[is_good]] = solved[:3].T[is_good], parallax[is_good]
        return points

    def _solve(self, frame: Frame, sift: Sift, found: dict) -> tuple[int, np.ndarray]:
        features = np.concatenate([ours for ours, _ in found.values()])
        points = np.concatenate([self._points[keyframe][theirs] for keyframe, (_, theirs) in found.items()])
        is_known, camera = np.isfinite(points[:, 0]), np.eye(4)
        if is_known.sum() < 4:
            return 0, camera
        width, height, *intrinsics = frame.view_camera.resized(*self._size)[:6]
        model = {"model": "PINHOLE", "width": width, "height": height, "params": intrinsics}
        options = {"max_reproj_error": MAX_PIXELS, "min_iterations": 100, "max_iterations": 2000}
        pose, info = poselib.estimate_absolute_pose(
            sift.pixels[features[is_known]], points[is_known], model, options, {}
        )
        camera[:3, :3], camera[:3, 3] = pose.R.T, pose.center()
        return len(np.unique(features[is_known][info["inliers"]])), camera

    def _epipolar_inliers(self, sift: Sift, keyframe: int, found: tuple[np.ndarray, np.ndarray]) -> int:
        if len(found[0]) < 8:
            return 0
        pixels = sift.pixels[found[0]], self._sifts[keyframe].pixels[found[1]]
        fits = cv2.findFundamentalMat(*pixels, cv2.FM_RANSAC, MAX_PIXELS / 2, 0.99, 300)[1]
        return 0 if fits is None else int(np.count_nonzero(fits))


def vlad(descriptors: np.ndarray, centres: np.ndarray) -> np.ndarray:
    members = np.eye(len(centres), dtype=np.float32)[(descriptors @ centres.T).argmax(axis=1)].T
    return unit(unit(members @ descriptors - members.sum(axis=1, keepdims=True) * centres).ravel())
