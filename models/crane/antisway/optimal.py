"""The least time in which any controller could make a move and leave no swing."""

import numpy as np
import pandas as pd

from models.crane.antisway.pendulum import GRAVITY
from models.crane.antisway.simulation import Rig, true_rope

_PIECES = 80


def optimal_seconds(move_m: float, rope_m: float, rig: Rig) -> float:
    """Return it for a linear pendulum that starts at rest, on a rope that is known exactly."""
    from scipy.optimize import brentq

    frequency = np.sqrt(GRAVITY / rope_m)
    speed, acceleration = rig.max_speed_m_s, rig.max_acceleration_m_s2
    enough = abs(move_m) / speed + speed / acceleration + 2 * np.pi / frequency
    return brentq(
        lambda time: _farthest(time, frequency, rig) - abs(move_m), 0.1, enough, xtol=0.005
    )


def _farthest(seconds: float, frequency: float, rig: Rig) -> float:
    """Solve a linear programme in the trolley's speeds at even steps.

    The best profile is the same run backwards, so half of it is enough. Such a profile leaves
    no swing when its speed has no cosine component at the swing's frequency.
    """
    from scipy.optimize import LinearConstraint, milp

    step = seconds / 2 / _PIECES
    weights = np.append(np.full(_PIECES - 1, step), step / 2)
    before_middle = seconds / 2 - step * np.arange(1, _PIECES + 1)
    change = rig.max_acceleration_m_s2 * step
    best = milp(
        -2 * weights,
        bounds=(-rig.max_speed_m_s, rig.max_speed_m_s),
        constraints=[
            LinearConstraint(np.eye(_PIECES) - np.eye(_PIECES, k=-1), -change, change),
            LinearConstraint(weights * np.cos(frequency * before_middle), 0, 0),
        ],
    )
    return -best.fun


def optimal_times(moves: pd.DataFrame, rig: Rig) -> np.ndarray:
    pairs = list(zip(moves["move_m"], true_rope(moves), strict=True))
    times = {pair: round(optimal_seconds(*pair, rig), 2) for pair in set(pairs)}
    return np.array([times[pair] for pair in pairs])
