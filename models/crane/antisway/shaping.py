"""The controllers that never look: bang-bang, and the same command shaped to cancel its swing."""

import numpy as np

from models.crane.antisway.pendulum import STEP_SECONDS, swing_frequency
from models.crane.antisway.simulation import Controller, Rig, Sensed

# The share of the command that is sent at once, and after each further half swing.
SHAPERS = {"bang_bang": (1.0,), "zv": (0.5, 0.5), "zvd": (0.25, 0.5, 0.25)}


def shaped(
    shares: tuple[float, ...], move_m: np.ndarray, rope_m: np.ndarray, rig: Rig
) -> Controller:
    """Speed up, cruise and brake at the drive's limits, in delayed shares."""
    limit, distance = rig.max_acceleration_m_s2, np.abs(move_m)
    peak = np.minimum(rig.max_speed_m_s, np.sqrt(limit * distance))
    stops_at = distance / peak + peak / limit
    delays = np.arange(len(shares))[:, None] * np.pi / swing_frequency(rope_m)

    def speed_at(seconds: float) -> np.ndarray:
        since = seconds - delays
        return np.sign(move_m) * (
            shares @ (limit * np.minimum(since, stops_at - since)).clip(0, peak)
        )

    def control(sensed: Sensed) -> np.ndarray:
        change = speed_at(sensed.seconds + STEP_SECONDS) - speed_at(sensed.seconds)
        return change[None] / STEP_SECONDS

    return control
