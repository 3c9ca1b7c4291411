"""What a ship can do between two reports."""

from dataclasses import dataclass

import numpy as np

from models.tracks.geometry import METRES_PER_SECOND_IN_A_KNOT

# Receivers' clocks differ by seconds, and a long-range report is rounded to 185 m.
SLACK_METRES = 300.0


@dataclass(frozen=True)
class Limits:
    max_gap_minutes: float = 30
    max_speed_knots: float = 60

    @property
    def gap_seconds(self) -> float:
        return self.max_gap_minutes * 60.0

    @property
    def metres_per_second(self) -> float:
        return self.max_speed_knots * METRES_PER_SECOND_IN_A_KNOT

    def reach_metres(self, seconds: np.ndarray | float) -> np.ndarray | float:
        return SLACK_METRES + self.metres_per_second * seconds
