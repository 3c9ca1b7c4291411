"""The two controllers that watch the load: the fuzzy one, and a linear-quadratic regulator.

Both measure time by the swing and force by the drive's limit. One tuning therefore serves every
rope, and drives other than the one that it was made on.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from models.crane.antisway.pendulum import GRAVITY, swing_frequency
from models.crane.antisway.simulation import Controller, Rig, Sensed
from models.crane.mamdani import RuleBase, Variable
from models.crane.rule_fitting import SIGNED_ANGLES

TABLE_POINTS = 41
# Each rule base's two inputs: the name, and where the "large" sets lie before tuning.
_INPUTS = ((("speed shortfall", 2.0), ("speed", 4.0)), (("sway", 1.2), ("sway rate", 1.2)))
# Before tuning, each rule's push is this linear function of its two sets' centres.
_FIRST_SLOPES = ((1.0, 0.0), (1.3, 0.2))
_MOST_PUSH = 4.0
_PER_RULE_BASE = 4 + 4 + 12
_SHAPING = 8

FUZZY_PARAMETERS = _SHAPING + 2 * _PER_RULE_BASE
LQR_PARAMETERS = 5


class Scaled(NamedTuple):
    """A sway of 1 is the angle at which the load hangs under full acceleration."""

    to_go: np.ndarray
    speed: np.ndarray
    sway: np.ndarray
    sway_rate: np.ndarray
    top_speed: np.ndarray


def _in_scaled_units(law: Callable[[Scaled], np.ndarray], rig: Rig) -> Controller:
    limit = rig.max_acceleration_m_s2

    def control(sensed: Sensed) -> np.ndarray:
        frequency = swing_frequency(sensed.rope_m)
        per_speed, per_angle = frequency / limit, GRAVITY / limit
        return limit * law(
            Scaled(
                sensed.to_go_m * frequency * per_speed,
                sensed.speed_m_s * per_speed,
                sensed.angle * per_angle,
                sensed.angle_rate * per_angle / frequency,
                rig.max_speed_m_s * per_speed,
            )
        )

    return control


def fuzzy(candidates: np.ndarray, rope_m: np.ndarray, rig: Rig) -> Controller:
    """Add the pushes of two rule bases, one for travel and one for sway.

    Args:
        candidates: A row of ``FUZZY_PARAMETERS`` for each. Zeros give a cautious first guess.
    """
    gain, lag, braking, lead, margin, *trends = candidates[:, :_SHAPING].T[:, :, None]
    # A long rope leaves less room between rest and top speed, which shifts the best settings.
    top_speed = rig.max_speed_m_s * swing_frequency(rope_m) / rig.max_acceleration_m_s2
    room = np.tanh(np.log(top_speed / 3.5))
    gain = 5 * np.exp(np.tanh(gain))
    lag = 1.8 * np.exp(lag + trends[0] * room)
    braking = 0.8 * np.exp(braking + trends[1] * room)
    lead, margin = 0.7 + lead, np.exp(margin + trends[2] * room)
    travel, sway = (_Tables(own) for own in zip(*map(rule_bases, candidates), strict=True))

    def law(now: Scaled) -> np.ndarray:
        to_go = now.to_go - lead * now.sway
        # The speed from which a trolley that brakes after a lag would just stop in time.
        stoppable = braking * (np.sqrt(lag**2 + 2 * np.abs(to_go) / braking) - lag)
        wanted = np.copysign(np.minimum(stoppable, now.top_speed + margin), to_go)
        return gain * (travel(wanted - now.speed, now.speed) + sway(now.sway, now.sway_rate))

    return _in_scaled_units(law, rig)


def rule_bases(parameters: np.ndarray) -> list[RuleBase]:
    """Return the travel and the sway rules. A move to the left mirrors one to the right."""
    bases = []
    for inputs, slopes, own in zip(
        _INPUTS, _FIRST_SLOPES, parameters[_SHAPING:].reshape(2, -1), strict=True
    ):
        first, second = (
            _signed(name, large, shape)
            for (name, large), shape in zip(inputs, own[:8].reshape(2, 4), strict=True)
        )
        linear = np.add.outer(
            slopes[0] * np.array(first.centres), slopes[1] * np.array(second.centres)
        )
        pushes = (linear.ravel() + np.concatenate([-own[8:][::-1], [0], own[8:]])).clip(
            -_MOST_PUSH, _MOST_PUSH
        )
        centres, consequents = np.unique(pushes, return_inverse=True)
        labels = tuple(f"about {centre:+.4g}" for centre in centres)
        reach = 1.1 * _MOST_PUSH
        push = Variable(
            "push", -reach, reach, labels, tuple(centres.tolist()), (0.1,) * len(labels)
        )
        bases.append(RuleBase(first, second, push, tuple(consequents.tolist())))
    return bases


def _signed(name: str, large: float, shape: np.ndarray) -> Variable:
    small = large / (1 + 1.5 * np.exp(shape[0]))
    zero, near, far = (
        np.exp(np.tanh(shape[1:])) * 0.45 * np.array([small, large / 2, large - small])
    )
    centres, widths = (-large, -small, 0.0, small, large), (far, near, zero, near, far)
    return Variable(name, -1.25 * large, 1.25 * large, SIGNED_ANGLES, centres, widths)


class _Tables:
    """Each candidate's rule base as a PLC would run it: tabulated once, then interpolated."""

    def __init__(self, bases: tuple[RuleBase, ...]) -> None:
        self.reaches = bases[0].first.high, bases[0].second.high
        self.values = np.concatenate([_tabulate(base) for base in bases])
        self.starts = TABLE_POINTS**2 * np.arange(len(bases))[:, None]

    def __call__(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        down, across = (
            ((value / reach + 1) * ((TABLE_POINTS - 1) / 2)).clip(0, TABLE_POINTS - 1.000001)
            for value, reach in zip((first, second), self.reaches, strict=True)
        )
        row, column = down.astype(int), across.astype(int)
        corner = self.starts + row * TABLE_POINTS + column
        upper, lower = (
            self.values[at] + (across - column) * (self.values[at + 1] - self.values[at])
            for at in (corner, corner + TABLE_POINTS)
        )
        return upper + (down - row) * (lower - upper)


@lru_cache(maxsize=128)
def _tabulate(base: RuleBase) -> np.ndarray:
    return base(base.first.grid(TABLE_POINTS)[:, None], base.second.grid(TABLE_POINTS)).ravel()


def lqr(candidates: np.ndarray, rope_m: np.ndarray, rig: Rig) -> Controller:
    """Regulate the linear model, with the distance capped so that a long move cannot overshoot.

    Args:
        candidates: For each, the logarithms of the four states' weights and of the cap's margin.
    """
    from scipy.linalg import solve_continuous_are

    motion = np.array([[0, -1, 0, 0], [0, 0, 0, 0], [0, 0, 0, 1], [0, 0, -1, 0]])
    drive = np.array([[0], [1], [0], [-1]])
    weights = [np.diag(np.exp(4 * np.tanh(own[:4]))) for own in candidates]
    gains = np.array([-solve_continuous_are(motion, drive, own, 1) @ drive for own in weights])
    for_distance, for_speed, for_sway, for_rate = gains.swapaxes(0, 1)
    margin = np.exp(candidates[:, 4:]) - 1

    def law(now: Scaled) -> np.ndarray:
        most = -for_speed * (now.top_speed + margin)
        pull = (for_distance * now.to_go).clip(-most, most)
        return pull + for_speed * now.speed + for_sway * now.sway + for_rate * now.sway_rate

    return _in_scaled_units(law, rig)
