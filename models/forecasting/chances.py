"""From a forecast's p10, median and p90 to the chance of passing a limit, and back.

Each side of the median is half a logistic curve on the forecast's scale, through that side's
quantile. Its tails are heavier than a normal curve's, as those of breakdowns and delays are.
"""

import numpy as np
import pandas as pd

from models.forecasting.scales import RATIOS, Scale

_LOG_ODDS_OF_P90 = np.log(9)
# A range of no width is a certainty, which this keeps from dividing by zero.
_NARROWEST = 1e-9


def _sides(forecasts: pd.DataFrame, scale: Scale) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the median and the spreads below and above it, each as a column."""
    low, middle, high = (forecasts[[name]].to_numpy(float) for name in ("p10", "forecast", "p90"))
    below, above = (np.abs(scale.error(middle, end)) / _LOG_ODDS_OF_P90 for end in (low, high))
    return middle, np.maximum(below, _NARROWEST), np.maximum(above, _NARROWEST)


def chance_of_passing(
    forecasts: pd.DataFrame, limits: np.ndarray, scale: Scale = RATIOS
) -> np.ndarray:
    """Return the chance that each outcome exceeds each limit in its row of ``limits``."""
    middle, below, above = _sides(forecasts, scale)
    with np.errstate(divide="ignore"):
        error = scale.error(middle, np.maximum(limits, scale.least))
    return (1 - np.tanh(error / np.where(error < 0, below, above) / 2)) / 2


def at_levels(forecasts: pd.DataFrame, levels: np.ndarray, scale: Scale = RATIOS) -> np.ndarray:
    """Return each outcome's quantiles, at one row of ``levels`` for all or a row for each."""
    middle, below, above = _sides(forecasts, scale)
    log_odds = np.log(levels / (1 - levels))
    return scale.moved(middle, log_odds * np.where(log_odds < 0, below, above))


def even_levels(count: int) -> np.ndarray:
    """Return levels that each stand for an equal share of outcomes."""
    return (np.arange(count) + 0.5) / count
