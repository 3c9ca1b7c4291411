"""Survival curves: a row per box, giving the chance that it is still here after each of ``edges``.

A curve starts at 1 and never rises. Between two edges the rate of leaving is constant, and the last
bin's rate goes on for ever, so a box that has outstayed every edge still has time left.
"""

from collections.abc import Sequence

import numpy as np

# Hours after the forecast. Fine at first, since an advised truck comes within hours.
EDGES = np.concatenate(
    [
        [0, 0.5, 1, 1.5, 2, 3, 4, 6, 8, 12, 16, 20],
        np.arange(24, 72, 6),
        np.arange(72, 192, 12),
        [192, 216, 240, 288, 336, 480, 720, 1080],
    ]
)
_SMALLEST_CHANCE = 1e-30


def _hazards(curves: np.ndarray, edges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the cumulative hazard at each edge, and the rate of leaving from there on."""
    total = -np.log(np.maximum(curves, _SMALLEST_CHANCE))
    rates = np.empty_like(total)
    rates[:, :-1] = np.diff(total, axis=1) / np.diff(edges).astype(total.dtype)
    # Even a curve that ends flat must come down some day.
    rates[:, -1] = np.maximum(rates[:, -2], 1 / edges[-1])
    return total, rates


def _hazard_by(curves: np.ndarray, hours: np.ndarray, edges: np.ndarray) -> np.ndarray:
    total, rates = _hazards(curves, edges)
    hours = np.maximum(hours, 0)
    bins = np.searchsorted(edges, hours, side="right") - 1
    rows = np.arange(len(curves))[:, None]
    return total[rows, bins] + rates[rows, bins] * (hours - edges[bins])


def chance_beyond(
    curves: np.ndarray, hours: np.ndarray | float, edges: np.ndarray = EDGES
) -> np.ndarray:
    """Return each box's chance of staying longer than ``hours``.

    ``hours`` is one number, one for each box, or a row of several for each box or for all.
    """
    limits = np.asarray(hours, float)
    if limits.ndim == 2:
        return np.exp(-_hazard_by(curves, limits, edges))
    return chance_beyond(curves, limits.reshape(-1, 1), edges)[:, 0]


def given(curves: np.ndarray, spent: np.ndarray | float, edges: np.ndarray = EDGES) -> np.ndarray:
    """Return the curves of the hours left, for boxes still here after ``spent`` more hours."""
    total = _hazard_by(curves, np.maximum(np.reshape(spent, (-1, 1)), 0) + edges, edges)
    return np.exp(total[:, :1] - total)


def quantiles(curves: np.ndarray, levels: Sequence[float], edges: np.ndarray = EDGES) -> np.ndarray:
    """Return the hours by which each box has left with each chance, a column per level."""
    total, rates = _hazards(curves, edges)
    rows = np.arange(len(curves))
    columns = []
    for wanted in -np.log1p(-np.asarray(levels)):
        bins = (total < wanted).sum(axis=1) - 1
        columns.append(edges[bins] + (wanted - total[rows, bins]) / rates[rows, bins])
    return np.column_stack(columns)
