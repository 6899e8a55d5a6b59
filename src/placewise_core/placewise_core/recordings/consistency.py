"""Checks a recording against itself before it is mapped. Corrects what it can prove, refuses the rest."""

import logging
import math
from collections.abc import Sequence
from itertools import islice, pairwise

import numpy as np

from placewise_core.errors import FileError
from placewise_core.geometry import Pose, travelled
from placewise_core.odometry import JUMP_METRES, JUMP_TURN
from placewise_core.recordings.base import Recording, Shot

log = logging.getLogger(__name__)

TRIED_IMAGES = 100
STRETCH_METRES, STRETCH_TURN = 0.5, math.radians(20)  # motions are compared over at least this much
LEAST_STRETCHES = 3
LARGEST_SCALE, LARGEST_DEFLECTION = 1.25, math.radians(30)
JUMP_SECONDS = 0.4  # interpolation spreads a jump over the frames of up to this long
SLIP = 0.2  # of a motion
SURPRISING_SPEED = 8.0  # times the usual top speed
PROVEN_METRES, PROVEN_TURN = 0.2, math.radians(3)
LEAST_TRUSTED_SHARE = 0.2  # of the drive

Poses = dict[str, Pose]  # by the frame's name


def checked_poses(recording: Recording) -> Poses:
    """The poses that can be trusted. No network is needed, and only the first picture is decoded."""
    next(recording.frames(islice(recording.shots(), TRIED_IMAGES)), None)
    if not recording.has_poses:
        list(recording.outline() if recording.has_odometry else ())  # which checks a bag's stamps
        return {}
    shots = list(recording.outline())
    placed = [shot for shot in shots if shot.true_pose]
    if not placed:
        raise FileError(recording.path, f"{recording.pose_source} has no pose at the stamp of any image")
    if len(placed) < len(shots):
        missing = f"{len(shots) - len(placed)} of {len(shots)} images"
        log.warning(
            "%s: %s has no pose for %s, which are left out", recording.path, recording.pose_source, missing
        )
    poses = {shot.name: shot.true_pose for shot in placed if shot.true_pose}
    both = [shot for shot in placed if shot.odometry]
    if recording.pose_source == recording.odometry_source or len(both) < 2:
        _check_speed(recording, placed, explained=())
        return poses
    drive = Drive(recording, both)
    jumps = drive.pose_jumps()
    _check_speed(recording, placed, [(both[start].stamp, both[end].stamp) for start, end in jumps])
    if not jumps:
        return poses
    later = {shot.name: poses[shot.name] for shot in placed if shot.stamp >= both[jumps[-1][1]].stamp}
    return drive.corrected(jumps) | later


class Drive:
    """The frames that have both a pose and odometry. Refuses a recording in which the two do not fit."""

    def __init__(self, recording: Recording, shots: Sequence[Shot]) -> None:
        self._recording, self._shots = recording, shots
        self._stamps = np.array([shot.stamp for shot in shots])
        self._poses = [shot.true_pose for shot in shots if shot.true_pose]
        self._odometry = [shot.odometry for shot in shots if shot.odometry]
        self._odometry_breaks: list[int] = []
        self._scale = self._check_agreement()

    def pose_jumps(self) -> list[tuple[int, int]]:
        """The last frame before each jump of the poses, and the first after it."""
        starts = (self._stamps.searchsorted(self._stamps - JUMP_SECONDS, "right") - 1).clip(0)
        runs: list[list[int]] = []
        for end, start in enumerate(np.minimum(starts, np.arange(len(starts)) - 1).tolist()[1:], 1):
            if self._agree(start, end, JUMP_METRES, JUMP_TURN, SLIP):
                continue
            if runs and start < runs[-1][1]:
                runs[-1][1] = end
            else:
                runs.append([start, end])
        jumps = [(start, end) for start, end in runs if self._is_jump_of_poses(start, end)]
        if others := [start for start, end in runs if (start, end) not in jumps]:
            cause = (
                f"{self._recording.odometry_source} jumps or slips after image {self._shots[others[0]].name}"
            )
            log.warning(
                "%s: %s; the map follows %s", self._recording.path, cause, self._recording.pose_source
            )
        self._odometry_breaks += others
        return jumps

    def corrected(self, jumps: Sequence[tuple[int, int]]) -> Poses:
        """For the frames before the last jump, after which a localizer is taken to have found itself."""
        travel, anchor = travelled(self._odometry), jumps[-1][1]
        largest = max(jumps, key=lambda jump: self._error(*jump)[0])
        metres, turn = self._error(*largest)
        what = f"{self._recording.pose_source} jumps by {metres:.1f} m and {math.degrees(turn):.0f} degrees"
        what += f" after image {self._shots[largest[0]].name}" + f", one of {len(jumps)} jumps" * (
            len(jumps) > 1
        )
        reach, poses = self._reach(anchor, travel), dict[str, Pose]()
        kept, trusted = 0, travel[-1] - travel[anchor]
        starts = [0, *(end for _, end in jumps)]
        for first, (last, following) in reversed(list(zip(starts, jumps, strict=False))):
            if any(first <= index < anchor for index in self._odometry_breaks):
                break
            # A stretch is right as it is if the poses came back to it.
            is_right = travel[anchor] - travel[last] <= reach and self._agree(
                last, anchor, JUMP_METRES, JUMP_TURN
            )
            for index in range(last + 1 if is_right else first, following):
                if travel[anchor] - travel[index] <= reach:
                    poses[self._shots[index].name] = self._reckoned(anchor, index)
            if is_right:
                poses |= {self._shots[index].name: self._poses[index] for index in range(first, last + 1)}
                kept, trusted = kept + last + 1 - first, trusted + travel[last] - travel[first]
                anchor, reach = first, max(reach, self._reach(first, travel))
        if trusted < LEAST_TRUSTED_SHARE * travel[-1]:
            remedy = "cut the recording there, or choose another source with --poses"
            raise FileError(self._recording.path, f"{what}, and nothing shows which side is right; {remedy}")
        done = f"corrected {len(poses) - kept} earlier poses through the odometry"
        log.warning(
            "%s: %s; %s, and left out %d", self._recording.path, what, done, jumps[-1][1] - len(poses)
        )
        return poses

    def _check_agreement(self) -> float:
        """Gives the metres of the poses for each of the odometry's."""
        motions = []
        start = 0
        for end in range(1, len(self._poses)):
            pair = [track[start].motion_to(track[end]) for track in (self._poses, self._odometry)]
            if any(math.hypot(x, y) > STRETCH_METRES or abs(yaw) > STRETCH_TURN for x, y, yaw in pair):
                motions.append(pair)
                start = end
        x, y, turns = np.reshape(motions, (-1, 2, 3)).T
        steps = (x + 1j * y)[:, np.hypot(x, y).max(axis=0, initial=0) > STRETCH_METRES]
        sources = f"{self._recording.pose_source} and {self._recording.odometry_source}"
        remedy = "if the poses are right, add --odom-topic none"
        turning = np.abs(turns).min(axis=0, initial=math.pi) > STRETCH_TURN / 4
        if turning.sum() >= LEAST_STRETCHES and np.median((turns[0] * turns[1])[turning]) < 0:
            raise FileError(self._recording.path, f"{sources} turn opposite ways; {remedy}")
        if steps.shape[1] < LEAST_STRETCHES:
            return 1.0
        scale = float(np.median(np.abs(steps[0]) / np.maximum(np.abs(steps[1]), 1e-9)))
        if not 1 / LARGEST_SCALE < scale < LARGEST_SCALE:
            lengths = "the first moves {:.4g} m where the second moves {:.4g} m".format(
                *np.abs(steps).sum(axis=1)
            )
            raise FileError(self._recording.path, f"{sources} disagree in scale: {lengths}; {remedy}")
        if (deflection := np.median(np.abs(np.angle(steps[0] * np.conj(steps[1]))))) > LARGEST_DEFLECTION:
            cause = f"{sources} move in directions {math.degrees(deflection):.0f} degrees apart"
            raise FileError(self._recording.path, f"{cause}; check their frames, and --camera-mount")
        return scale

    def _reckoned(self, start: int, end: int) -> Pose:
        x, y, yaw = self._odometry[start].motion_to(self._odometry[end])
        return self._poses[start].after(Pose(self._scale * x, self._scale * y, yaw))

    def _error(self, start: int, end: int) -> tuple[float, float]:
        reckoned = self._reckoned(start, end)
        return reckoned.distance_to(self._poses[end]), reckoned.angle_to(self._poses[end])

    def _agree(self, start: int, end: int, metres: float, turn: float, slip: float = 0.0) -> bool:
        distance, angle = self._error(start, end)
        first, last = self._odometry[start], self._odometry[end]
        moved = min(first.distance_to(last), self._poses[start].distance_to(self._poses[end]))
        return distance <= metres + slip * moved and angle <= turn + slip * (
            first.angle_to(last) + moved / 10
        )

    def _is_jump_of_poses(self, start: int, end: int) -> bool:
        """Whichever departs further from the motion beside it has jumped."""
        length, last = end - start, len(self._poses) - 1
        beside = (start - length, start) if start >= length else (end, min(end + length, last))

        def departure(track: Sequence[Pose]) -> float:
            motion, usual = track[start].motion_to(track[end]), track[beside[0]].motion_to(track[beside[1]])
            return motion.distance_to(usual) / JUMP_METRES + motion.angle_to(usual) / JUMP_TURN

        return departure(self._poses) >= departure(self._odometry)

    def _reach(self, anchor: int, travel: np.ndarray) -> float:
        """How far the odometry is seen to stay true, from a frame on."""
        ends = range(anchor + 1, len(travel))
        last = next((end - 1 for end in ends if not self._agree(anchor, end, PROVEN_METRES, PROVEN_TURN)), -1)
        return float(travel[last] - travel[anchor])


def _check_speed(
    recording: Recording, shots: Sequence[Shot], explained: Sequence[tuple[float, float]]
) -> None:
    """Finds a jump that no second source shows, as when a base restarts and takes the localizer with it."""
    steps = [
        (first, first.true_pose.distance_to(second.true_pose), max(second.stamp - first.stamp, 1e-3))
        for first, second in pairwise(shots)
        if first.true_pose and second.true_pose and not any(a <= first.stamp < b for a, b in explained)
    ]
    if len(steps) < 10:
        return
    usual = max(np.percentile([metres / seconds for _, metres, seconds in steps], 90, method="lower"), 0.25)
    for shot, metres, seconds in steps:
        if metres > JUMP_METRES + SURPRISING_SPEED * usual * seconds:
            cause = f"{recording.pose_source} jumps by {metres:.1f} m after image {shot.name}"
            if recording.is_continuous:
                raise FileError(
                    recording.path, f"{cause}, and no odometry bridges it; cut the recording there"
                )
            log.warning("%s: %s; if the camera did not, the map is wrong on one side", recording.path, cause)
            return
