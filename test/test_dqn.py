import numpy as np

from placewise_core.values import BeliefSummary
from pole_nbv_planner.planning.dqn import PlannerTraining, save_planner, train_dqn
from pole_nbv_planner.planning.environment import RouteEnvironment
from pole_nbv_planner.planning.policy import Policy

POLE_AHEAD = np.array([0, 1, 0, 0], np.float32)


class LandmarkStreet:
    """Every twentieth frame is recognizable, and the frame before it shows a pole."""

    def reset(self):
        pass

    def look(self, frame):
        return BeliefSummary(frame % 20 == 0, 0.5, 0.0), True


def test_the_dqn_learns_to_creep_up_on_a_pole(tmp_path):
    vectors = np.zeros((200, 4), np.float32)
    vectors[19::20] = POLE_AHEAD
    environment = RouteEnvironment(0.5 * np.arange(200), vectors, LandmarkStreet())
    settings = PlannerTraining(steps=4000)
    save_planner(tmp_path / "planner", train_dqn(environment, settings), settings)
    policy = Policy(tmp_path / "planner")
    assert policy(POLE_AHEAD) == 0.5

    def mean_cost(planner):
        return np.mean([environment.play(start, planner).cost for start in environment.starts])

    assert mean_cost(policy) < mean_cost(lambda _: 0.5)
