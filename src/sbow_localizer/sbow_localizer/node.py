"""The ROS shell around the localizer."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np
from geometry_msgs.msg import PoseWithCovarianceStamped
from nav_msgs.msg import OccupancyGrid
from std_msgs.msg import Header

from placewise_core.errors import PlacewiseError
from placewise_core.frames import Frame
from placewise_core.inference.heads import Features
from placewise_core.occupancy import grid_from_message
from placewise_core.ros.conversions import covariant_pose_message
from placewise_core.ros.health import OPTIONAL, Problem
from placewise_core.ros.laser import LaserInput
from placewise_core.ros.node import FrameNode
from placewise_core.ros.parameters import Setting
from placewise_core.ros.process import run_alone
from placewise_core.ros.subscriptions import LATCHED
from placewise_core.ros.topics import OCCUPANCY_GRID
from placewise_core.scans import ScanTrack
from placewise_core.values import Pole
from placewise_msgs.msg import LocalizationStatus
from sbow_localizer.displays import BeliefMarkers
from sbow_localizer.maps.map_file import load_map
from sbow_localizer.navigation import Navigation
from sbow_localizer.pictures import draw_match
from sbow_localizer.pole_inbox import PoleInbox
from sbow_localizer.presets import localizer_for
from sbow_localizer.retrieval.ranking import likeliest
from sbow_localizer.tracking.fix import Fix

CANDIDATES = 32
KEPT_SCAN_SECONDS = 3.0
ROUTE_FRAME = "route"
BELIEF_NUMBERS = ("confidence", "off_map", "match", "entropy", "deviation", "route_bearing")


class LocalizerNode(FrameNode):
    NAME = "sbow_localizer"
    NEEDS = OPTIONAL
    SETTINGS = (
        Setting("map_frame", "map", "The frame of a metric map's poses; a route map's is always `route`"),
        Setting(
            "publish_initial_pose", True, "Seed AMCL: at the first fix, after Relocalize, when it disagrees"
        ),
        Setting("publish_tf", False, "Publish map -> odom while localized; leave off if AMCL does"),
        Setting("transform_tolerance", 0.5, "Seconds by which map -> odom is dated ahead", (0.0, 10.0)),
    )

    def load(self) -> None:
        if not (path := self.feed.setting("map")):
            raise PlacewiseError(
                "the localizer has no map: make one with `placewise map build` and set `map`"
            )
        self._localizer = localizer_for(load_map(Path(path).expanduser(), self.preset()))
        self._keyframes = self._localizer.keyframes
        self._scans, self._logged = ScanTrack(KEPT_SCAN_SECONDS), ""
        self._laser = LaserInput(self, lambda scan, stamp: self._scans.add(stamp, scan))
        self.input(OccupancyGrid, OCCUPANCY_GRID, self._on_grid, LATCHED)
        self._poses = self.output(PoseWithCovarianceStamped, "~/pose")
        self._statuses = self.output(LocalizationStatus, "~/status")
        self._inbox = PoleInbox(self, self._locate)
        self._navigation, self._markers = Navigation(self, self._keyframes), BeliefMarkers(self._keyframes)
        self.feed.mapped, self.feed.local_preset = self._keyframes.optics, self.preset()

    def problems(self) -> Iterable[Problem]:
        return [*self._navigation.problems(), *self._laser.problems(), *self._localizer.problems()]

    def forget(self) -> None:
        self._inbox.clear()
        self._localizer.reset()
        self._navigation.reset()

    def process(self, header: Header, frame: Frame, features: Features) -> None:
        self._inbox.submit(header, frame, features)

    def _on_grid(self, message: OccupancyGrid) -> None:
        self._localizer.use_grid(grid_from_message(message))

    def _locate(self, header: Header, frame: Frame, features: Features, poles: list[Pole]) -> None:
        frame = replace(frame, scan=self._scans.at(frame.stamp, self.feed.robot.odometry.at))
        fix = self._localizer.update(frame, features, poles)
        status = self._status(header, fix)
        on_map = Header(stamp=header.stamp, frame_id=status.map_frame)
        if fix.summary.localized:
            self._poses.publish(covariant_pose_message(on_map, fix.pose, fix.estimate.covariance))
        self._statuses.publish(status)
        self._navigation.update(on_map, frame, fix)
        self.figures = {
            "state": fix.state,
            "reason": status.reason,
            "confidence": round(status.confidence, 3),
        }
        self._log_change(status)
        self.displays.show(
            header, lambda: draw_match(frame, self._keyframes, fix), lambda: self._markers(status)
        )

    def _log_change(self, status: LocalizationStatus) -> None:
        is_localized = status.state == status.LOCALIZED
        state = status.state + f" on floor {status.floor}" * bool(is_localized and status.floor)
        if state != self._logged:
            self._logged, place = state, f" at {status.x:.2f}, {status.y:.2f}" * is_localized
            self.get_logger().info(f"{state}{place}: {status.reason}")

    def _status(self, header: Header, fix: Fix) -> LocalizationStatus:
        places = likeliest(fix.probabilities, CANDIDATES)
        places = places[np.argsort(-fix.probabilities[places])]
        summary, floor = fix.summary, self._keyframes.floor(fix.keyframe)
        numbers = {name: getattr(summary, name) for name in BELIEF_NUMBERS} | fix.pose._asdict()
        return LocalizationStatus(
            header=header,
            state=fix.state,
            recording=self._keyframes.recording(fix.keyframe),
            keyframe=self._keyframes.names[fix.keyframe],
            keyframe_index=fix.keyframe,
            map_frame=self.setting("map_frame") if floor.is_metric else ROUTE_FRAME,
            reason=summary.reason,
            floor=floor.name,
            verified=summary.verified,
            offset_px=fix.offset_px,
            candidate_keyframes=fix.places[places].tolist(),
            candidate_probabilities=((1 - fix.summary.off_map) * fix.probabilities[places]).tolist(),
            **{name: float(value) for name, value in numbers.items()},
        )


def main() -> None:
    run_alone(LocalizerNode)
