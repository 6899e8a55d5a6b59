"""One search in lockstep with Gazebo, by the same objects that the nodes wrap."""

import math
from dataclasses import dataclass

from placewise.sightings import Lookout
from placewise_core.geometry import Pose
from placewise_sim.lockstep import Simulation
from placewise_sim.worlds.scenery import ROBOT_RADIUS
from pole_nbv_planner.detection.detector import landmark_vector
from pole_nbv_planner.search.limits import Limits
from pole_nbv_planner.search.planner import Planner
from pole_nbv_planner.search.search import STILL, Search
from pole_nbv_planner.search.senses import Senses
from sbow_localizer.tracking.fix import AnyLocalizer

LIMITS = Limits(robot_radius=ROBOT_RADIUS, max_distance=math.inf, inf_is_valid=True)
MAX_ERROR, MAX_YAW_ERROR = 0.5, math.radians(5)
GROSS_ERROR, GROSS_YAW_ERROR = 2.0, math.radians(20)
NOTICES_WITHIN = 2  # frames


@dataclass(frozen=True)
class Outcome:
    start: Pose
    message: str
    has_fix: bool
    seconds: float
    metres: float
    error: float
    yaw_error: float
    collided: bool
    false_poses: int  # frames on the way that were `localized` far from the truth
    noticed: bool  # none of them came later than NOTICES_WITHIN frames from the start
    false_frames: int  # the same as false_poses, but from MAX_ERROR on

    @property
    def is_wrong(self) -> bool:
        return self.has_fix and (self.error > MAX_ERROR or self.yaw_error > MAX_YAW_ERROR)

    @property
    def is_success(self) -> bool:
        return self.has_fix and not self.is_wrong and self.seconds <= LIMITS.max_time

    @property
    def charged_seconds(self) -> float:
        return self.seconds if self.is_success else LIMITS.max_time


def run_episode(
    world: Simulation, start: Pose, lookout: Lookout, localizer: AnyLocalizer, planner: Planner
) -> Outcome:
    """The localizer keeps whatever it believed before the robot was carried to the start."""
    world.halt()
    world.carry_to(start)
    senses, velocity, false_poses, false_frames, collided = Senses(), STILL, [], 0, False
    search, frames = Search(planner, LIMITS, 0.0), 0
    while not search.outcome:
        seen, now = world.advance(*velocity), frames * world.period
        frame, features, poles = lookout.see(seen.frame)
        fix = localizer.update(frame, features, poles)
        assert frame.odometry and frame.scan
        senses.hear_odometry(frame.odometry, now, now)
        senses.hear_scan(frame.scan, now, now)
        senses.hear_camera(now, now)
        senses.hear_landmarks(landmark_vector(features), now, now)
        senses.hear_belief(fix.summary, now, now)
        velocity = search.tick(senses, now)
        error, yaw_error = seen.truth.distance_to(fix.pose), seen.truth.angle_to(fix.pose)
        if fix.summary.localized and (error > GROSS_ERROR or yaw_error > GROSS_YAW_ERROR):
            false_poses.append(frames)
        false_frames += fix.summary.localized and (error > MAX_ERROR or yaw_error > GROSS_YAW_ERROR)
        collided |= world.scenery.clearance(seen.truth) < ROBOT_RADIUS + 0.005
        frames += 1
    noticed = max(false_poses, default=0) < NOTICES_WITHIN
    return Outcome(
        start,
        search.outcome,
        search.is_localized,
        now + world.period,
        search.distance,
        error,
        yaw_error,
        collided,
        len(false_poses),
        noticed,
        false_frames,
    )
