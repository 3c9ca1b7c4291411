"""A straight line for each terminal: hours against the size of the exchange."""

import numpy as np
import pandas as pd

FEWEST_FOR_OWN_LINE = 30
# The key of the line through all terminals, which serves small and unseen ones.
POOLED = "*"

# Intercept, slope, and the fewest hours that the line may give.
Lines = dict[str, list[float]]


def _least_absolute_line(volume: np.ndarray, hours: np.ndarray) -> list[float]:
    """Fit by reweighted least squares, so that a ship laid up for a week does not bend it."""
    floor = float(np.quantile(hours, 0.01))
    level = [float(np.median(hours)), 0.0, floor]
    if np.ptp(volume) < 1e-6 * volume.max():
        return level
    # A slip of the keyboard in one volume would otherwise hold the whole line down.
    weights = usable = (volume <= 3 * np.quantile(volume, 0.99)).astype(float)
    design = np.column_stack([np.ones(len(volume)), volume])
    for _ in range(25):
        line = np.linalg.lstsq(design * weights[:, None], hours * weights)[0]
        weights = usable / np.sqrt(np.maximum(np.abs(hours - design @ line), 0.1))
    return [*map(float, line), floor] if line[1] > 0 else level


def fit_lines(terminal: pd.Series, volume: pd.Series, hours: pd.Series) -> Lines:
    calls = pd.DataFrame({"terminal": terminal, "volume": volume, "hours": hours}).dropna()
    groups = {
        name: own for name, own in calls.groupby("terminal") if len(own) >= FEWEST_FOR_OWN_LINE
    }
    return {
        name: _least_absolute_line(own["volume"].to_numpy(), own["hours"].to_numpy())
        for name, own in (groups | {POOLED: calls}).items()
    }


def line_hours(lines: Lines, terminal: pd.Series, volume: pd.Series) -> np.ndarray:
    codes, names = pd.factorize(terminal)
    table = np.array([lines.get(name, lines[POOLED]) for name in names]).reshape(-1, 3)
    intercept, slope, floor = table[codes].T
    return np.maximum(intercept + slope * volume.to_numpy(), floor)
