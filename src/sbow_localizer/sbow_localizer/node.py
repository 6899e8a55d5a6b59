"""The ROS shell around the localizer."""

import numpy as np
from geometry_msgs.msg import PoseWithCovarianceStamped
from std_msgs.msg import Header

from placewise_core.errors import PlacewiseError
from placewise_core.frames import Frame
from placewise_core.inference.heads import Features
from placewise_core.ros.conversions import pose_message
from placewise_core.ros.node import FrameNode
from placewise_core.ros.parameters import Setting
from placewise_core.ros.process import run_alone
from placewise_msgs.msg import LocalizationStatus
from sbow_localizer.keyframe_map import KeyframeMap
from sbow_localizer.layout import likeliest
from sbow_localizer.localizer import Fix, Localizer

CANDIDATES = 32
UNOBSERVED_DEVIATION = 1e3  # of height, roll and pitch


class LocalizerNode(FrameNode):
    NAME = "sbow_localizer"
    SETTINGS = (
        Setting("map", "", "A file from `placewise map build`"),
        Setting("map_frame", "map", "The frame of a metric map's poses; a route map's is always `route`"),
    )

    def load(self) -> None:
        if not (path := self.path_setting("map")):
            raise PlacewiseError(
                "the localizer has no map: make one with `placewise map build` and set `map`"
            )
        self._map = KeyframeMap.load(path)
        self._localizer = Localizer(self._map)
        self._map_frame = self.setting("map_frame") if self._map.is_metric else self._map.frame_id
        self._poses = self.output(PoseWithCovarianceStamped, "~/pose")
        self._statuses = self.output(LocalizationStatus, "~/status")

    def forget(self) -> None:
        self._localizer.reset()

    def process(self, header: Header, frame: Frame, features: Features) -> None:
        fix = self._localizer.update(frame, features)
        if fix.summary.localized:
            self._poses.publish(self._pose(header, fix))
        self._statuses.publish(self._status(header, fix))

    def _pose(self, header: Header, fix: Fix) -> PoseWithCovarianceStamped:
        message = PoseWithCovarianceStamped(header=Header(stamp=header.stamp, frame_id=self._map_frame))
        message.pose.pose = pose_message(fix.pose)
        x, y, yaw = fix.deviation
        message.pose.covariance = np.diag(np.square([x, y, *[UNOBSERVED_DEVIATION] * 3, yaw])).ravel()
        return message

    def _status(self, header: Header, fix: Fix) -> LocalizationStatus:
        places = likeliest(fix.belief.places, CANDIDATES)
        places = places[np.argsort(-fix.belief.places[places])]
        return LocalizationStatus(
            header=header,
            state=fix.state,
            confidence=fix.summary.confidence,
            off_map=fix.summary.off_map,
            recording=self._map.recording(fix.keyframe),
            keyframe=self._map.names[fix.keyframe],
            keyframe_index=fix.keyframe,
            map_frame=self._map_frame,
            offset_px=fix.offset_px,
            candidate_keyframes=self._map.place_starts[places].tolist(),
            candidate_probabilities=(fix.belief.on_map * fix.belief.places[places]).tolist(),
            **fix.pose._asdict(),
        )


def main() -> None:
    run_alone(LocalizerNode)
