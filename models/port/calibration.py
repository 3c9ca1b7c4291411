"""Bending chances towards what came of earlier ones (Platt scaling).

A planner who books the next ship close behind knows something that the forecast does not, so tight
windows are overrun less often than the forecast alone would say.
"""

import numpy as np
import pandas as pd

# With no outcomes a chance stays as it is. These say how far the shift and the slope may stray.
UNCHANGED, PRIOR_SDS = np.array([0.0, 1.0]), np.array([2.0, 0.5])
MOST_LOG_ODDS = 9
ROWS_BETWEEN_FITS = 50
_MOST_STEPS, _LONGEST_STEP = 50, 1


def _terms(chances: pd.Series) -> np.ndarray:
    with np.errstate(divide="ignore"):
        log_odds = np.log(chances / (1 - chances)).clip(-MOST_LOG_ODDS, MOST_LOG_ODDS)
    return np.column_stack([np.ones(len(chances)), log_odds])


def _chances(terms: np.ndarray, line: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(terms @ line / 2)) / 2


def _fit(terms: np.ndarray, happened: np.ndarray, weights: np.ndarray | float = 1) -> np.ndarray:
    line = UNCHANGED
    for _ in range(_MOST_STEPS):
        made = _chances(terms, line)
        slope = terms.T @ (weights * (happened - made)) - (line - UNCHANGED) / PRIOR_SDS**2
        bend = (terms.T * (weights * made * (1 - made))) @ terms + np.diag(PRIOR_SDS**-2)
        step = np.linalg.solve(bend, slope)
        line = line + step / max(1, np.abs(step).max() / _LONGEST_STEP)
        if np.abs(step).max() < 1e-4:
            break
    return line


def calibrated(chances: pd.Series, outcomes: pd.DataFrame) -> pd.Series:
    """Correct chances by ``outcomes``: ``entity_id``, ``raw_chance`` and ``happened``.

    A certainty stays one, and an entity counts once however often it was forecast.
    """
    if outcomes.empty:
        return chances
    weights = 1 / outcomes.groupby("entity_id")["entity_id"].transform("size").to_numpy()
    line = _fit(_terms(outcomes["raw_chance"]), outcomes["happened"].to_numpy(float), weights)
    return chances.where(chances.isin([0, 1]), _chances(_terms(chances), line))


def calibrated_in_turn(outcomes: pd.DataFrame) -> np.ndarray:
    """Correct each row, in order of ``made_at``, by those whose ``known_at`` had come by then."""
    terms, happened = _terms(outcomes["raw_chance"]), outcomes["happened"].to_numpy(float)
    made_at, known_at = (outcomes[n].to_numpy("datetime64[us]") for n in ("made_at", "known_at"))
    chances = np.empty(len(outcomes))
    for first in range(0, len(outcomes), ROWS_BETWEEN_FITS):
        is_known, block = known_at <= made_at[first], slice(first, first + ROWS_BETWEEN_FITS)
        chances[block] = _chances(terms[block], _fit(terms[is_known], happened[is_known]))
    return chances
