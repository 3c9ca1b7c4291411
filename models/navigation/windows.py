"""Each minute's recent motion as a row of numbers: speed and turn, minute by minute."""

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from models.navigation.stops import STILL_KNOTS, numbers, speeds, track_starts

CHANNELS = 2
LONGEST_HISTORY = 20
# One scale for every ship and site keeps absolute speed, and needs no fitting.
_CENTRE, _GAIN = np.array([1.2, 0.4], np.float32), np.array([2.0, 1.0], np.float32)


def motion(minutes: pd.DataFrame) -> np.ndarray:
    """Return knots and degrees of turn a minute, to either side, on a logarithmic scale."""
    speed = np.nan_to_num(speeds(minutes))
    # The direction of a ship at rest is the noise of its position.
    turn = np.where(speed > STILL_KNOTS, np.abs(np.nan_to_num(numbers(minutes, "rotation"))), 0)
    return (np.log1p(np.column_stack([speed, turn]).astype(np.float32)) - _CENTRE) * _GAIN


def unscaled(scaled: np.ndarray) -> np.ndarray:
    """Undo the scale of `motion`."""
    return np.maximum(np.expm1(scaled / _GAIN + _CENTRE), 0)


def windows_of(
    minutes: pd.DataFrame, history: int, rows: np.ndarray | slice = slice(None), ahead: int = 0
) -> np.ndarray:
    """Return a window for each of the rows. A track's first and last minutes extend it."""
    if minutes.empty:
        return np.empty((0, (history + 1 + ahead) * CHANNELS), np.float32)
    starts = track_starts(minutes)
    copies = 1 + history * starts + ahead * np.roll(starts, -1)
    padded = np.repeat(motion(minutes), copies, axis=0).ravel()
    first = np.arange(len(starts)) + (history + ahead) * (np.cumsum(starts) - 1)
    return sliding_window_view(padded, (history + 1 + ahead) * CHANNELS)[first[rows] * CHANNELS]
