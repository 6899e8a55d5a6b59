"""The ROS shell around the localizer."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from geometry_msgs.msg import PoseWithCovarianceStamped
from std_msgs.msg import Header

from placewise_core.errors import PlacewiseError
from placewise_core.frames import Frame
from placewise_core.inference.heads import Features
from placewise_core.ros.conversions import covariant_pose_message
from placewise_core.ros.health import OPTIONAL, Problem
from placewise_core.ros.node import FrameNode
from placewise_core.ros.parameters import Setting
from placewise_core.ros.process import run_alone
from placewise_core.values import Pole
from placewise_msgs.msg import LocalizationStatus
from sbow_localizer.displays import BeliefMarkers, draw_match
from sbow_localizer.maps.map_file import load_map
from sbow_localizer.matching.ranking import likeliest
from sbow_localizer.navigation import Navigation
from sbow_localizer.pole_inbox import PoleInbox
from sbow_localizer.presets import localizer_for
from sbow_localizer.tracking.fix import Fix

CANDIDATES = 32
ROUTE_FRAME = "route"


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
        self._map_frame = self.setting("map_frame") if self._keyframes.is_metric else ROUTE_FRAME
        self._poses = self.output(PoseWithCovarianceStamped, "~/pose")
        self._statuses = self.output(LocalizationStatus, "~/status")
        self._inbox = PoleInbox(self, self._locate)
        self._navigation, self._markers = Navigation(self, self._keyframes), BeliefMarkers(self._keyframes)
        self.feed.mapped, self.feed.local_preset = self._keyframes.optics, self.preset()

    def problems(self) -> Iterable[Problem]:
        return self._navigation.problems()

    def forget(self) -> None:
        self._inbox.clear()
        self._localizer.reset()
        self._navigation.reset()

    def process(self, header: Header, frame: Frame, features: Features) -> None:
        self._inbox.submit(header, frame, features)

    def _locate(self, header: Header, frame: Frame, features: Features, poles: list[Pole]) -> None:
        fix = self._localizer.update(frame, features, poles)
        on_map = Header(stamp=header.stamp, frame_id=self._map_frame)
        if estimate := fix.estimate if fix.summary.localized else None:
            self._poses.publish(covariant_pose_message(on_map, estimate.pose, estimate.covariance))
        self._statuses.publish(status := self._status(header, fix))
        self._navigation.update(on_map, frame, estimate)
        self.figures = {"state": fix.state, "confidence": round(fix.summary.confidence, 3)}
        self.displays.show(
            header, lambda: draw_match(frame, self._keyframes, status), lambda: self._markers(status)
        )

    def _status(self, header: Header, fix: Fix) -> LocalizationStatus:
        places = likeliest(fix.probabilities, CANDIDATES)
        places = places[np.argsort(-fix.probabilities[places])]
        numbers = vars(fix.summary) | fix.pose._asdict()
        return LocalizationStatus(
            header=header,
            state=fix.state,
            recording=self._keyframes.recording(fix.keyframe),
            keyframe=self._keyframes.names[fix.keyframe],
            keyframe_index=fix.keyframe,
            map_frame=self._map_frame,
            offset_px=fix.offset_px,
            candidate_keyframes=fix.places[places].tolist(),
            candidate_probabilities=((1 - fix.summary.off_map) * fix.probabilities[places]).tolist(),
            **{name: float(value) for name, value in numbers.items() if name != "localized"},
        )


def main() -> None:
    run_alone(LocalizerNode)
