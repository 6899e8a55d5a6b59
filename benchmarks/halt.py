"""How a moving robot stops when a sensor falls silent or is late, on real topics and in real time.

./run python benchmarks/halt.py [--only silence|delay]
"""

import argparse
import random
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from rclpy.action import ActionClient
from rclpy.executors import SingleThreadedExecutor

from placewise.bench.commands import PLACEWISE
from placewise.bench.material import VGA, Material
from placewise_core.geometry import ORIGIN
from placewise_core.recordings.folder import ImageFolder
from placewise_core.ros import topics
from placewise_core.ros.process import ros_context
from placewise_msgs.action import Relocalize
from placewise_sim import SAMPLE
from placewise_sim.box_robot import CAMERA, RATES, BoxRobot
from placewise_sim.isolation import isolate
from placewise_sim.processes import running
from pole_nbv_planner.search.rivals import PLANNERS

STOPS, PATIENCE_SECONDS = 20, 120
DELAYS = (0.0, 0.2, 0.35, 0.5, 1.0, 3.0)
SEARCH_SECONDS = 20.0


class Session:
    def __init__(self, robot: BoxRobot) -> None:
        self.robot, self._client = robot, ActionClient(robot, Relocalize, topics.RELOCALIZE)
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(robot)
        self.wait(self._client.server_is_ready)

    def search(self, **limits: float) -> Callable[[], bool]:
        """Gives a function that says whether it has ended."""
        for _ in range(10):
            self.wait((reply := self._client.send_goal_async(Relocalize.Goal(**limits))).done)
            if reply.result().accepted:
                return reply.result().get_result_async().done
            self.spin(1)
        sys.exit("the goal is rejected")

    def wait(self, condition: Callable[[], bool]) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            if time.monotonic() > deadline:
                sys.exit("the robot does not move, or does not stop")
            self._executor.spin_once(0.1)

    def spin(self, seconds: float) -> None:
        later = time.monotonic() + seconds
        self.wait(lambda: time.monotonic() > later)


@contextmanager
def session(site: Path, planner: str, **options: object) -> Iterator[Session]:
    command = [*PLACEWISE, "nodes", "--map", str(site), "--ros-args", "-p", f"planner:={planner}"]
    with ros_context([]), running(command, site.with_name("nodes.log")):
        yield Session(BoxRobot(**options))


def silence(site: Path) -> None:
    """From a sensor's last message to the first zero on `cmd_vel`."""
    with session(site, "dqn", half_width=1000.0, picture_size=VGA) as live:
        robot, times = live.robot, {sensor: [] for sensor in RATES}
        robot.rates[CAMERA] = 30
        live.search(max_time=3600.0, max_distance=900.0)
        for sensor in [*RATES] * STOPS:
            live.wait(lambda: robot.velocity[0] > 0.29)  # so the stop is not the gentle end of a move
            live.spin(random.uniform(0, 0.2))
            robot.silent = {sensor}
            live.wait(lambda: not robot.velocity[0])
            robot.silent = set()
            times[sensor].append(time.monotonic() - robot.last_sent[sensor])
    for sensor, own in times.items():
        print(f"{sensor}: {min(own):.3f} to {max(own):.3f} s", flush=True)


def delay(site: Path) -> None:
    """For each delay: the least gap to a wall in metres, and the share of commands that move the robot."""
    print(f"| Planner | Late | {' | '.join(f'{delay:g} s' for delay in DELAYS)} |")
    for planner in PLANNERS:
        with session(site, planner) as live:
            for sensor in RATES:
                cells = [_late_search(live, sensor, seconds) for seconds in DELAYS]
                print(f"| {planner} | {sensor} | {' | '.join(cells)} |", flush=True)


def _late_search(live: Session, sensor: str, seconds: float) -> str:
    robot = live.robot
    robot.pose, robot.delays = ORIGIN, dict.fromkeys(RATES, 0.0) | {sensor: seconds}
    live.spin(seconds + 1)
    robot.least_clearance, robot.commands = np.inf, []
    live.wait(live.search(max_time=SEARCH_SECONDS))
    live.spin(0.3)
    moving = np.mean([any(velocity) for _, *velocity in robot.commands or [(0, 0, 0)]])
    return f"{robot.least_clearance:.2f}, {moving:.0%}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=("silence", "delay"))
    only = parser.parse_args().only
    isolate()
    with tempfile.TemporaryDirectory() as folder:
        day = ImageFolder(SAMPLE / "day")
        site = Material(day, day, Path(folder), "auto", 0).map_file()
        for part in (silence, delay):
            if only in (None, part.__name__):
                part(site)


if __name__ == "__main__":
    main()
