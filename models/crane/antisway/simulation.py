"""A trolley and a non-linear pendulum, with noisy sensors and wind, for many moves at once."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from models.crane.antisway.pendulum import STEP_SECONDS, Observer, swing

SETTLED_M = 0.05
GUST_SECONDS = 3.0
# Half the air's density, times the drag of a 40-foot box side on, over 15 t of box and spreader.
_WIND_PUSH = 0.5 * 1.225 * 1.2 * 31.6 / 15_000


@dataclass(frozen=True)
class Rig:
    """The drive's limits, and the standard deviations of the sensors' noise."""

    max_speed_m_s: float = 4.0
    max_acceleration_m_s2: float = 0.8
    position_noise_m: float = 0.002
    speed_noise_m_s: float = 0.005
    angle_noise_deg: float = 0.02


class Sensed(NamedTuple):
    """What a controller knows. Angles are in radians, and positive when the load leads."""

    seconds: float
    to_go_m: np.ndarray
    speed_m_s: np.ndarray
    angle: np.ndarray
    angle_rate: np.ndarray
    rope_m: np.ndarray


# Returns the acceleration that it asks for. Axes before the last one hold rival candidates.
Controller = Callable[[Sensed], np.ndarray]


class Trace(NamedTuple):
    """The true state after each step, with time as the first axis and the move as the last."""

    to_go_m: np.ndarray
    sway_m: np.ndarray
    acceleration_m_s2: np.ndarray

    def error_m(self) -> np.ndarray:
        """Return the worst of the trolley's miss, the load's miss and the sway."""
        misses = np.maximum(np.abs(self.to_go_m), np.abs(self.to_go_m - self.sway_m))
        return np.maximum(misses, np.abs(self.sway_m))


def stated_rope(moves: pd.DataFrame) -> np.ndarray:
    return moves["rope_m"].to_numpy(float)


def true_rope(moves: pd.DataFrame) -> np.ndarray:
    return (moves["rope_m"] * (1 + moves["rope_error"])).to_numpy(float)


def simulate(
    controller: Controller, moves: pd.DataFrame, rig: Rig, seconds: float, seed: int = 0
) -> Trace:
    """Drive each move from rest. Every controller meets the same noise under one seed.

    Args:
        moves: ``move_m``, the ``rope_m`` that controllers are told, the share ``rope_error`` by
            which it is really longer, ``start_swing_deg``, and a gust's peak ``gust_m_s`` and
            ``gust_at_seconds``.
    """
    to_go, start_swing, gust, gust_at = (
        moves[name].to_numpy(float)
        for name in ("move_m", "start_swing_deg", "gust_m_s", "gust_at_seconds")
    )
    rope, step = true_rope(moves), STEP_SECONDS
    times = np.arange(round(seconds / step)) * step
    phase = ((times[:, None] + step / 2 - gust_at) / GUST_SECONDS).clip(0, 1)
    wind = gust * np.sin(np.pi * phase) ** 2
    pushes = _WIND_PUSH * wind * np.abs(wind)
    spreads = [rig.position_noise_m, rig.speed_noise_m_s, np.radians(rig.angle_noise_deg)]
    noises = np.random.default_rng(seed).normal(0, spreads, (len(times), len(moves), 3))

    angle = np.radians(start_swing)
    speed = rate = np.zeros(len(moves))
    seen = Observer(angle + noises[-1, :, 2], stated_rope(moves))
    states = []
    for time, push, noise in zip(times, pushes, noises, strict=True):
        travel = to_go + noise[:, 0], speed + noise[:, 1]
        asked = controller(Sensed(time, *travel, seen.angle, seen.rate, seen.rope_m))
        allowed = asked.clip(-rig.max_acceleration_m_s2, rig.max_acceleration_m_s2)
        next_speed = (speed + step * allowed).clip(-rig.max_speed_m_s, rig.max_speed_m_s)
        acceleration = (next_speed - speed) / step
        to_go, speed = to_go - step * (speed + next_speed) / 2, next_speed
        angle, rate = swing(angle, rate, push - acceleration, rope)
        seen.follow(acceleration, angle + noise[:, 2])
        states.append((to_go, rope * np.sin(angle), acceleration))
    return Trace(*(np.array(own) for own in zip(*states, strict=True)))


def last_outside(error_m: np.ndarray, within_m: float = SETTLED_M) -> np.ndarray:
    """Return the second from which the error stays within a bound to the trace's end."""
    ends = np.arange(2, len(error_m) + 2) * STEP_SECONDS
    return np.where(np.moveaxis(error_m, 0, -1) > within_m, ends, 0).max(axis=-1)
