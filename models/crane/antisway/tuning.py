"""Tunes both feedback controllers in one way, on moves and ropes that the trials do not use."""

from collections.abc import Callable, Sequence
from itertools import product

import numpy as np
import pandas as pd

from models.crane.antisway.feedback import FUZZY_PARAMETERS, LQR_PARAMETERS, fuzzy, lqr
from models.crane.antisway.optimal import optimal_times
from models.crane.antisway.pendulum import STEP_SECONDS
from models.crane.antisway.simulation import (
    SETTLED_M,
    Controller,
    Rig,
    Trace,
    last_outside,
    simulate,
    stated_rope,
)

MOVES_M = (9, 16, 24, 33, 46, 53, 67)
ROPES_M = (8.5, 11.5, 14, 17, 23, 26, 34, 39)
# As multiples of the time-optimal. Each stage starts from the one before.
DEADLINES = (1.25, 1.18, 1.14, 1.12, 1.1, 1.08, 1.1)
STEPS = 25

Design = Callable[[np.ndarray, np.ndarray, Rig], Controller]
DESIGNS: dict[str, tuple[Design, int]] = {
    "lqr": (lqr, LQR_PARAMETERS),
    "fuzzy": (fuzzy, FUZZY_PARAMETERS),
}

_SEED = 1
_WATCHED_SECONDS = np.arange(0, 8, 0.5)
_HARMLESS_M = 0.02
_DISTURBED_ALLOWANCE = 1.15
_NUDGE = 0.003


def tuning_moves() -> pd.DataFrame:
    """Return every move on every rope in calm, and a third of them disturbed as well."""
    random = np.random.default_rng(_SEED)
    calm = pd.DataFrame(product(MOVES_M, ROPES_M), columns=["move_m", "rope_m"])
    some = calm[::3]
    disturbed = some.assign(
        start_swing_deg=random.uniform(-3, 3, len(some)),
        gust_m_s=random.uniform(-18, 18, len(some)),
        gust_at_seconds=random.uniform(0, 8, len(some)),
    )
    moves = pd.concat([calm, disturbed], ignore_index=True).fillna(0)
    return moves.assign(rope_error=random.uniform(-0.15, 0.15, len(moves)))


def tune(
    name: str,
    moves: pd.DataFrame,
    deadlines: Sequence[float] = DEADLINES,
    steps: int = STEPS,
    report: Callable[[str], object] = lambda line: None,
) -> np.ndarray:
    """Return the parameters of the stage that settles soonest, on average.

    Time to settle jumps by half a swing at a small change, which misleads a search. What is left
    of the error after a deadline changes smoothly, so least squares shrinks that instead.
    """
    from scipy.optimize import least_squares

    (design, size), rig = DESIGNS[name], Rig()
    is_calm = (moves["start_swing_deg"] == 0) & (moves["gust_m_s"] == 0)
    par = optimal_times(moves, rig) * np.where(is_calm, 1, _DISTURBED_ALLOWANCE)

    def drive(candidates: np.ndarray, deadline: float) -> Trace:
        seconds = deadline * par.max() + _WATCHED_SECONDS[-1] + 1
        return simulate(design(candidates, stated_rope(moves), rig), moves, rig, seconds, _SEED)

    def misses(candidates: np.ndarray, deadline: float) -> np.ndarray:
        # The parameters count too, which keeps rules that seldom fire near their first guess.
        return np.hstack([_left_over(drive(candidates, deadline), deadline * par), candidates])

    def slopes(parameters: np.ndarray, deadline: float) -> np.ndarray:
        rows = misses(parameters + _NUDGE * np.eye(size + 1, size, -1), deadline)
        return (rows[1:] - rows[0]).T / _NUDGE

    parameters, stages = np.zeros(size), []
    for deadline in deadlines:
        parameters = least_squares(
            lambda own, by: misses(own[None], by)[0],
            parameters,
            slopes,
            loss="soft_l1",
            x_scale=0.3,
            max_nfev=steps,
            args=(deadline,),
        ).x.round(4)
        ratios = last_outside(drive(parameters[None], 2).error_m()) / par
        stages.append((ratios.mean(), parameters))
        report(f"{name}, deadline {deadline}: mean {ratios.mean():.3f}, worst {ratios.max():.3f}")
    return min(stages, key=lambda stage: stage[0])[1]


def _left_over(trace: Trace, due_seconds: np.ndarray) -> np.ndarray:
    """Return a row for each candidate: its errors and its effort after each move is due."""
    steps = ((due_seconds + _WATCHED_SECONDS[:, None]) / STEP_SECONDS).astype(int)
    to_go, sway, effort = (np.take_along_axis(own, steps[:, None], axis=0) for own in trace)
    errors = np.stack([to_go, sway, to_go - sway])
    harmful = errors - _HARMLESS_M * np.tanh(errors / _HARMLESS_M)
    lateness = 1 + _WATCHED_SECONDS[:, None, None] / 2
    terms = np.concatenate([*(harmful * lateness / SETTLED_M), 0.6 * effort])
    return terms.swapaxes(0, 1).reshape(terms.shape[1], -1)
