"""The race: every controller on the same moves, in calm, from a swing and through a gust."""

import json
from collections.abc import Sequence
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from models.crane.antisway.feedback import fuzzy, lqr
from models.crane.antisway.optimal import optimal_times
from models.crane.antisway.pendulum import STEP_SECONDS, swing_frequency
from models.crane.antisway.shaping import SHAPERS, shaped
from models.crane.antisway.simulation import (
    Controller,
    Rig,
    last_outside,
    simulate,
    stated_rope,
    true_rope,
)

# Raise this when a change would make some trial end differently: sites then run theirs again.
REVISION = 1
# Written by `python -m benchmarks.crane_tuning --write`.
TUNED = Path(__file__).with_name("tuned.json")
GUST_AT_SECONDS = 5.0


def tuned(name: str) -> np.ndarray:
    return np.array(json.loads(TUNED.read_text())[name])


def trial_moves(
    moves_m: Sequence[float],
    ropes_m: Sequence[float],
    rope_errors: Sequence[float],
    swing_deg: float,
    gust_m_s: float,
) -> pd.DataFrame:
    scenarios = [("calm", 0.0, 0.0), ("swing", swing_deg, 0.0), ("gust", 0.0, gust_m_s)]
    rows = [
        (*scenario, *move, GUST_AT_SECONDS)
        for scenario in scenarios
        for move in sorted(set(product(moves_m, ropes_m, rope_errors)))
    ]
    columns = ["scenario", "start_swing_deg", "gust_m_s", "move_m", "rope_m", "rope_error"]
    return pd.DataFrame(rows, columns=[*columns, "gust_at_seconds"])


def run_trials(moves: pd.DataFrame, rig: Rig, seconds: float, seed: int = 0) -> pd.DataFrame:
    """Return the moves once for each ``controller``, with how it did."""
    told, distances = stated_rope(moves), moves["move_m"].to_numpy(float)
    controllers = {
        **{name: shaped(shares, distances, told, rig) for name, shares in SHAPERS.items()},
        "lqr": lqr(tuned("lqr")[None], told, rig),
        "fuzzy": fuzzy(tuned("fuzzy")[None], told, rig),
    }
    moves = moves.assign(optimal_seconds=optimal_times(moves, rig))
    return pd.concat(
        [
            moves.assign(controller=name, **measure(controller, moves, rig, seconds, seed))
            for name, controller in controllers.items()
        ],
        ignore_index=True,
    )


def measure(
    controller: Controller, moves: pd.DataFrame, rig: Rig, seconds: float, seed: int = 0
) -> dict[str, np.ndarray]:
    trace = simulate(controller, moves, rig, seconds, seed)
    sway, [settled] = np.abs(trace.sway_m[:, 0]), last_outside(trace.error_m())
    last_swing = seconds - 2 * np.pi / swing_frequency(true_rope(moves))
    is_late = STEP_SECONDS * np.arange(1, len(sway) + 1)[:, None] >= last_swing
    return {
        # A load that swings through the target as the trial ends has not settled.
        "settle_seconds": np.where(settled <= last_swing, settled.round(2), np.nan),
        "residual_sway_m": sway.max(axis=0, where=is_late, initial=0),
        "peak_sway_m": sway.max(axis=0),
    }
