"""The as-of join behind every feature of recent history."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

# Room for any time until the year 2514, in seconds, below a group's number in one integer.
_GROUP_STRIDE = 2**34


def seconds(times: pd.Series) -> np.ndarray:
    """Return seconds since 1970, and NaN for no time."""
    return (times - pd.Timestamp(0, tz="UTC")).dt.total_seconds().to_numpy(float)


def latest_before(
    rows: pd.DataFrame,
    moments: np.ndarray,
    events: pd.DataFrame,
    event_moments: np.ndarray,
    *,
    by: Sequence[str],
    depth: int,
) -> np.ndarray:
    """Return, for each row, the positions of the last ``depth`` events up to its moment.

    They share the row's values of ``by`` and come newest first; -1 fills up where there are too
    few. A null matches nothing, and an event with no moment has not happened.
    """
    groups = np.zeros(len(rows) + len(events), np.int64)
    for column in by:
        codes, distinct = pd.factorize(pd.concat([rows[column], events[column]]))
        groups = np.where((groups < 0) | (codes < 0), -1, groups * len(distinct) + codes)
    groups = np.where(groups < 0, -1, pd.factorize(groups)[0])
    row_groups, event_groups = groups[: len(rows)], groups[len(rows) :]

    happened = np.flatnonzero((event_groups >= 0) & ~np.isnan(event_moments))
    if not len(happened):
        return np.full((len(rows), depth), -1)
    # Rounded apart, so that an event a split second after the moment stays after it.
    keys = event_groups[happened] * _GROUP_STRIDE + np.ceil(event_moments[happened]).astype(int)
    order = np.argsort(keys, kind="stable")
    firsts = np.searchsorted(keys[order], row_groups * _GROUP_STRIDE)
    wanted = row_groups * _GROUP_STRIDE + np.floor(moments).astype(int)
    places = np.searchsorted(keys[order], wanted, side="right")[:, None] - 1 - np.arange(depth)
    return np.where(places >= firsts[:, None], happened[order][np.maximum(places, 0)], -1)


def gather(values: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """Return the values at ``positions``, and NaN where a position is -1."""
    return np.append(values, np.array([np.nan], values.dtype))[positions]


def shrunk_mean(values: np.ndarray, weights: np.ndarray, prior: float = 1.0) -> np.ndarray:
    """Return each row's weighted mean, drawn to zero as if by ``prior`` more values there."""
    products = values * weights
    is_known = ~np.isnan(products)
    return products.sum(axis=1, where=is_known) / (weights.sum(axis=1, where=is_known) + prior)
