"""Has the nodes find a replay robot, and keeps what they said at each stop."""

from pathlib import Path
from typing import Any

from placewise.demo.story import Stop, Story
from placewise.supervision import print_look, supervised
from placewise_core.messages import planar_pose, seconds
from placewise_core.recordings.folder import ImageFolder
from placewise_core.ros import topics
from placewise_core.ros.process import ros_context
from placewise_msgs.action import Relocalize
from placewise_sim.replay_robot import ReplayRobot

# Nothing can be hit in a recording, and it only leads forward.
PARAMETERS = {"planner": "dqn", "allow_blind_moves": True, "max_speed": 1.0, "max_acceleration": 1.5}
SEARCH_DISTANCE, SEARCH_SECONDS = 20.0, 40.0


def drive(map_path: Path, recording: ImageFolder, start: int, device: str) -> Story:
    stops: list[Stop] = []

    def on_look(report: Any) -> None:
        status = nodes.output(topics.STATUS, report.status)  # with the candidates, which feedback leaves out
        shown = robot.shown[seconds(report.status.header.stamp)]
        category, landmarks = (
            nodes.output(topic, report.status) for topic in (topics.CATEGORY, topics.LANDMARKS)
        )
        frame = recording[shown]
        assert frame.true_pose
        stops.append(Stop(report.distance, frame, frame.true_pose, category, landmarks, status))
        print_look(report, category)

    with (
        ros_context([]),
        supervised(
            robot := ReplayRobot(recording, start), map_path, PARAMETERS | {"device": device}
        ) as nodes,
    ):
        result = nodes.relocalize(
            Relocalize.Goal(max_distance=SEARCH_DISTANCE, max_time=SEARCH_SECONDS), on_look
        )
        pose = planar_pose(nodes.output(topics.POSE, result.status).pose.pose) if result.localized else None
    return Story(stops, result.message, pose)
