"""The camera's pose beside a keyframe, from where the keyframe's landmarks appear."""

import math

import cv2
import numpy as np

from placewise_core.geometry import Camera, Pose
from sbow_localizer.tracking.fix import Estimate

MIN_INLIERS = 10
MIN_INLIER_SHARE = 0.5
INLIER_PIXELS = 2.0
ROBUST_SCALES = (12.0, 6.0, 3.0, 1.5, 1.0, 1.0)  # pixels, one for each iteration
# A ground robot's camera: pitch, yaw, roll, then right, down, forward.
PRIOR_DEVIATIONS = np.array([0.05, 1.0, 0.03, 2.0, 0.1, 2.0])
# Landmarks share their errors of depth, so these do not average out as least squares assumes.
PIXEL_DEVIATION = 1.5
SCALE_ERROR = 0.1
LEAST_DEVIATIONS = np.array([0.03, 0.03, math.radians(0.15)])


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
    prior = np.diag((PIXEL_DEVIATION / PRIOR_DEVIATIONS) ** 2)
    state = np.array([0, turn, 0, 0, 0, 0.0])
    for scale in ROBUST_SCALES:
        projected, jacobian = cv2.projectPoints(points, state[:3], state[3:], matrix, np.zeros(4))
        residuals = seen - projected.reshape(-1, 2)
        errors = np.hypot(*residuals.T)
        weighted = jacobian[:, :6].T * np.repeat((1 + (errors / scale) ** 2) ** -2, 2)
        information = weighted @ jacobian[:, :6] + prior
        state += np.linalg.solve(information, weighted @ residuals.ravel() - prior @ state)
    if (errors < INLIER_PIXELS).sum() < max(MIN_INLIERS, MIN_INLIER_SHARE * len(errors)):
        return None

    rotation = cv2.Rodrigues(state[:3])[0]
    right, _, forward = (-rotation.T @ state[3:]).tolist()
    pose = keyframe.after(Pose(forward, -right, math.atan2(-rotation[2, 0], rotation[2, 2])))
    cos, sin = math.cos(pose.yaw), math.sin(pose.yaw)
    to_map = np.array([[0, 0, 0, -sin, 0, -cos], [0, 0, 0, cos, 0, -sin], [0, 1, 0, 0, 0, 0]])
    fitted = PIXEL_DEVIATION**2 * to_map @ np.linalg.inv(information) @ to_map.T
    scale_error = SCALE_ERROR * math.hypot(forward, right) * np.array([1, 1, 0])
    return Estimate(pose, fitted + np.diag(LEAST_DEVIATIONS**2 + scale_error**2))
