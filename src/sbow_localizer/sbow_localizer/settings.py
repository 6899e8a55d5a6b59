"""Every value that the localizer's estimator and decision depend on."""

import math
from dataclasses import dataclass
from typing import NamedTuple


class Cues(NamedTuple):
    """What the decision knows of a hypothesis, or the weight that one of its questions gives to each."""

    bias: float = 0.0
    streak: float = 0.0  # the root of the odds that its last views gave it
    log_support: float = 0.0  # of the share of the keyframe's corners that reappear
    recent_support: float = 0.0  # that share in all recent views of the map, up to just over its own
    resemblance: float = 0.0  # the similarity, over that of the keyframe to its own neighbours
    capped_resemblance: float = 0.0  # to 1
    same_light: float = 0.0  # how alike the two pictures are as a whole
    solved: float = 0.0  # the share of its last views that gave a pose
    apart: float = 0.0  # spacings from that pose to the nearest mapped view
    agreed: float = 0.0  # metres of solved poses in step with the odometry, up to 3
    scan: float = 0.0  # 1 if it agrees, -1 if it casts doubt


class Weights(NamedTuple):
    """Three logistic questions. `benchmarks/localization/fit.py` prints their values."""

    place: Cues  # Is the resemblance more than chance?
    other_light: Cues  # Does a change of light or season explain what differs?
    same_detail: Cues  # Or is the detail the same, as that of a look-alike is not?


@dataclass(frozen=True)
class Settings:
    """Odds are natural logarithms. Similarities are those of the block match."""

    weights: Weights

    # The decision
    least_confidence: float = 0.95
    held_odds: float = 2.5  # in favour of a fix that the last frame had, so that it does not flicker
    widest_deviation: float = 0.22  # metres, of a pose that is claimed on a map with points
    widest_yaw_deviation: float = math.radians(8)
    bridged_deviation: float = 0.15
    bridged_yaw_deviation: float = math.radians(5)
    agreed_metres: float = 1.0  # of solved poses in step with the odometry, which verify a fix
    look_alike_similarity: float = 0.45  # of a keyframe to a distant one
    look_alike_ratio: float = 0.85  # the same, against the view's own similarity to the keyframe
    support_margin: float = 0.1  # by which `recent_support` may exceed its own
    floor_streak: float = 9.0  # about three views, to enter one of several floors without a solved pose
    floor_change_streak: float = 14.0  # about five, where the last fix was on another
    floor_support: float = 0.55  # or one view with this share of its corners
    end_support: float = 0.6  # of its corners, to be at a route's last place and not beyond it

    # What a view says
    odds_a_similarity: float = 60.0
    chance_lead: float = 0.01  # of the best place over its rivals, off the map
    tied_similarity: float = 0.03
    most_odds: float = 4.0
    least_odds: float = -3.0
    unrelated_similarity: float = 0.2  # of the rivals that a small map lacks
    chance_odds: float = 1.0  # an unsolved view that gives less does not show what was expected
    unsolved_odds: float = -1.5
    decisive_similarity: float = 0.1  # by which a rival must lead a fix that the odometry confirms
    memory: float = 0.75  # the share of a hypothesis's evidence that comes from earlier views

    # What a scan says
    convincing_share: float = 0.85  # which verifies a fix even at a place that has a look-alike
    agreeing_share: float = 0.7
    refuting_share: float = 0.55
    least_returns: int = 25
    refuted_odds: float = -8.0

    # How the robot moves
    birth_odds: float = -2.5
    lost_chance: float = 0.02  # between two views, of leaving the map or being carried
    lost_chance_with_odometry: float = 0.001
    lost_chance_after_jump: float = 0.5
    odometry_deviation: float = 0.05  # metres, over a metre
    odometry_turn_deviation: float = 0.06  # radians, over a radian
    odometry_veer_deviation: float = 0.017  # radians, over a metre
    blind_deviation: float = 1.3  # spacings between two views, without odometry
    blind_turn_deviation: float = 0.4


DEFAULT_WEIGHTS = Weights(
    place=Cues(bias=1.14, streak=3.71, log_support=3.03, solved=1.95, scan=0.98),
    other_light=Cues(bias=34.19, streak=1.22, log_support=3.84, capped_resemblance=14.8, same_light=-15.78),
    same_detail=Cues(
        bias=-13.62, recent_support=22.29, resemblance=7.58, solved=2.63, apart=1.48, agreed=0.92
    ),
)
FAST_WEIGHTS = Weights(
    place=Cues(bias=0.98, streak=3.81, log_support=2.92, solved=3.84, scan=0.44),
    other_light=Cues(bias=15.86, streak=1.46, log_support=2.05, capped_resemblance=8.48, same_light=-12.21),
    same_detail=Cues(
        bias=-12.47, recent_support=22.16, resemblance=5.37, solved=2.76, apart=1.41, agreed=0.9
    ),
)
SETTINGS = {"default": Settings(DEFAULT_WEIGHTS), "fast": Settings(FAST_WEIGHTS)}
