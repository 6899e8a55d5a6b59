"""What a search may do. The names are those of the node's parameters."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    max_distance: float = 15.0
    max_time: float = 60.0
    max_speed: float = 0.3
    max_acceleration: float = 0.5
    max_turn_rate: float = 1.0
    max_turn_acceleration: float = 2.0
    robot_radius: float = 0.25
    allow_blind_moves: bool = False
    inf_is_valid: bool = False
