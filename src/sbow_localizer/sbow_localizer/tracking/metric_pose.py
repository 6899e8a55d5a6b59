"""The camera's pose beside a keyframe, from where the keyframe's landmarks appear."""

import math
from statistics import median

import cv2
import numpy as np

from placewise_core.cameras import Camera
from placewise_core.geometry import Pose
from sbow_localizer.tracking.fix import Estimate

MIN_INLIERS = 10
MIN_INLIER_SHARE = 0.5
INVERSE_DEPTH_ERROR = 0.005
ROBUST_SCALES = (40.0, 16.0, 8.0, 4.0, 2.0, 1.5, 1.0)  # pixels, one for each iteration
# A ground robot's camera: pitch, yaw, roll, then right, down, forward.
PRIOR_DEVIATIONS = np.array([0.05, 1.0, 0.03, 2.0, 0.1, 2.0])
# Landmarks share their errors of depth, so these do not average out as least squares assumes.
INFLATION = 4.5
# Errors of x, y and yaw at a baseline of one metre; they grow with its square.
BASELINE_ERRORS = np.array([0.15, 0.15, math.radians(0.4)])
MAX_BASELINE = 3.0
LEAST_DEVIATIONS = np.array([0.015, 0.015, math.radians(0.06)])


def solve_pose(
    keyframe: Pose, turn: float, landmarks: np.ndarray, seen: np.ndarray, camera: Camera
) -> Estimate | None:
    """`landmarks` are rows of x, y, inverse depth, and `seen` their pixels. `turn` is a first guess."""
    if len(landmarks) < MIN_INLIERS:
        return None
    rays = np.column_stack(
        [(landmarks[:, :2] - [camera.cx, camera.cy]) / [camera.fx, camera.fy], np.ones(len(seen))]
    )
    points, matrix = rays / landmarks[:, 2:], np.reshape(camera.matrix(), (3, 3))
    prior = np.diag(PRIOR_DEVIATIONS**-2)
    state = np.array([0, turn, 0, 0, 0, 0.0])
    for scale in ROBUST_SCALES:
        projected, jacobian = cv2.projectPoints(points, state[:3], state[3:], matrix, np.zeros(4))
        residuals = seen - projected.reshape(-1, 2)
        errors = np.hypot(*residuals.T)
        # The further the camera is from the keyframe, the more an error of depth shows.
        slack = 1 + camera.fx * INVERSE_DEPTH_ERROR * np.linalg.norm(state[3:])
        weighted = jacobian[:, :6].T * np.repeat((1 + (errors / max(scale, slack)) ** 2) ** -2, 2)
        information = weighted @ jacobian[:, :6] + prior
        state += np.linalg.solve(information, weighted @ residuals.ravel() - prior @ state)
    baseline = np.linalg.norm(state[3:])
    if baseline > MAX_BASELINE or (errors < 2 * slack).sum() < max(
        MIN_INLIERS, MIN_INLIER_SHARE * len(errors)
    ):
        return None

    rotation = cv2.Rodrigues(state[:3])[0]
    right, _, forward = (-rotation.T @ state[3:]).tolist()
    pose = keyframe.after(Pose(forward, -right, math.atan2(-rotation[2, 0], rotation[2, 2])))
    cos, sin = math.cos(pose.yaw), math.sin(pose.yaw)
    to_map = np.array([[0, 0, 0, -sin, 0, -cos], [0, 0, 0, cos, 0, -sin], [0, 1, 0, 0, 0, 0]])
    fitted = (INFLATION * median(errors.tolist())) ** 2 * to_map @ np.linalg.inv(information) @ to_map.T
    return Estimate(pose, fitted + np.diag(LEAST_DEVIATIONS**2 + (BASELINE_ERRORS * baseline**2) ** 2))
