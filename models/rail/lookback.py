"""Summaries of the latest like cases, from which both rail forecasts take their features."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from models.forecasting.history import latest_before
from models.forecasting.storage import SavedAsJson

MINUTE = 60.0
# Older cases say little of today's railway, and leaving them out bounds the cost of a forecast.
LOOKBACK = pd.Timedelta(days=365)


@dataclass(frozen=True)
class LookingBack(SavedAsJson):
    """An encoder that has nothing to fit, since each row takes its features from history."""

    timezone: str

    @classmethod
    def fit(cls, history: pd.DataFrame, targets: Sequence[str], *, timezone: str) -> Self:
        return cls(timezone)


def relevant(history: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    """Return the history that any of the rows can look back on, in order of time."""
    first, last = rows["made_at"].min(), rows["made_at"].max()
    near = history[history["made_at"].between(first - LOOKBACK, last)]
    return near.sort_values("made_at", kind="stable")


def codes(*columns: pd.Series | np.ndarray) -> np.ndarray:
    """Number each combination of values. Unlike in a join, a null is a value."""
    combined = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        numbers, distinct = pd.factorize(column, use_na_sentinel=False)
        combined = pd.factorize(combined * len(distinct) + numbers)[0]
    return combined


def latest(
    keys: np.ndarray, moments: np.ndarray, case_keys: np.ndarray, known: np.ndarray, depth: int
) -> np.ndarray:
    """Return the positions of the last cases of each key that were known by each moment."""
    rows, cases = pd.DataFrame({"key": keys}), pd.DataFrame({"key": case_keys})
    return latest_before(rows, moments, cases, known, by=["key"], depth=depth)


def quantiles(values: np.ndarray, levels: Sequence[float]) -> list[np.ndarray]:
    """Return each row's quantiles, leaving out NaN, many times faster than `np.nanquantile`."""
    ordered, rows = np.sort(values, axis=1), np.arange(len(values))
    last = np.maximum(count(values) - 1, 0)
    found = []
    for level in levels:
        below, share = np.divmod(level * last, 1)
        low = ordered[rows, below.astype(int)]
        found.append(low + share * (ordered[rows, np.ceil(level * last).astype(int)] - low))
    return found


def median(values: np.ndarray) -> np.ndarray:
    return quantiles(values, [0.5])[0]


def weighted_median(values: np.ndarray, weights: np.ndarray, prior: float) -> np.ndarray:
    """Return each row's median, counting a zero of weight ``prior`` among its values."""
    values = np.pad(values, [(0, 0), (0, 1)])
    weights = np.pad(np.nan_to_num(weights), [(0, 0), (0, 1)], constant_values=prior)
    order, rows = np.argsort(values, axis=1), np.arange(len(values))
    passed = np.take_along_axis(weights * ~np.isnan(values), order, axis=1).cumsum(axis=1)
    return values[rows, order[rows, (passed < passed[:, -1:] / 2).sum(axis=1)]]


def count(values: np.ndarray) -> np.ndarray:
    return np.count_nonzero(~np.isnan(values), axis=1)


def toward(prior: np.ndarray | float, value: np.ndarray, cases: np.ndarray, k: float) -> np.ndarray:
    """Return ``value``, drawn to ``prior`` as if by ``k`` more cases there."""
    return prior + np.nan_to_num(value - prior) * cases / (cases + k)


def tamed(minutes: np.ndarray) -> np.ndarray:
    """Return minutes on a scale that is straight for a few and logarithmic for many."""
    return np.arcsinh(minutes / 3)


def in_minutes(tamed: np.ndarray) -> np.ndarray:
    return 3 * np.sinh(tamed)


def calendar(times: pd.Series, timezone: str) -> dict[str, np.ndarray]:
    local = times.dt.tz_convert(timezone).dt
    turn = (local.hour + local.minute / 60).to_numpy(float) * np.pi / 12
    weekday = local.day_of_week.to_numpy()
    return {
        "hour_sin": np.sin(turn),
        "hour_cos": np.cos(turn),
        "half_day_sin": np.sin(2 * turn),
        "half_day_cos": np.cos(2 * turn),
        **{f"weekday_{day}": weekday == day for day in range(7)},
    }
