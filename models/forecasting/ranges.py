"""p10 to p90, from errors that the fit did not see (split conformal prediction).

Errors are taken on the problem's scale. Ratios are divided by a spread that depends on the
forecast's size, since a short stay is missed by a larger share than a long one. For something
already under way, only the past cases that had lasted as long, for their forecast, are counted.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from models.forecasting.scales import RATIOS, Scale

LEVELS = (0.1, 0.5, 0.9)
# Quantiles of fewer errors than this are mostly noise.
FEWEST_ERRORS = 20
FEWEST_FOR_SLOPE = 200


def forecast_column(target: str) -> str:
    return f"{target}_forecast"


class _Errors:
    """One target's held-out errors, on a scale where all forecasts' errors are alike."""

    def __init__(self, held_out: pd.DataFrame, target: str, scale: Scale) -> None:
        self._scale = scale
        forecast, actual = held_out[forecast_column(target)].to_numpy(), held_out[target].to_numpy()
        is_known = ~np.isnan(actual)
        size = scale.size(forecast[is_known])
        self._slope, self._sizes = 0.0, (0.0, 0.0)
        if len(size) >= FEWEST_FOR_SLOPE and size.std() > 0.01:
            missed = np.log(np.abs(scale.size(actual[is_known]) - size) + 0.02)
            self._slope = float(np.clip(np.polyfit(size, missed, 1)[0], -1, 0.5))
            self._sizes = tuple(np.quantile(size, [0.01, 0.99]))
        self.values = self.of(forecast, actual)

    def spread(self, forecast: np.ndarray) -> np.ndarray:
        size = np.clip(self._scale.size(forecast), *self._sizes)
        return np.exp(self._slope * (size - self._sizes[0]))

    def of(self, forecast: np.ndarray, actual: np.ndarray) -> np.ndarray:
        return self._scale.error(forecast, actual) / self.spread(forecast)


def _quantiles(errors: np.ndarray) -> np.ndarray:
    # These plotting positions give a new error the stated chance, however few errors there are.
    return np.quantile(errors, LEVELS, method="weibull")


@dataclass(frozen=True)
class Ranges:
    """``held_out`` has ``situation`` and, for each target, its outcome and its forecast."""

    held_out: pd.DataFrame
    scale: Scale = RATIOS

    def around(
        self,
        forecasts: pd.DataFrame,
        target: str,
        situations: pd.Series,
        spent: Mapping[str, pd.Series] | None = None,
    ) -> pd.DataFrame:
        """Return ``forecast``, ``p10`` and ``p90`` for one target.

        Args:
            forecasts: A column for the target, and for each key of ``spent``.
            spent: How much of some targets has passed already. A row uses the first it has.
        """
        result = pd.DataFrame(np.nan, forecasts.index, ["p10", "forecast", "p90"])
        scored = self.held_out[self.held_out[target].notna()]
        for situation, own in forecasts.groupby(situations):
            alike = scored[scored["situation"] == situation]
            held_out = alike if len(alike) >= FEWEST_ERRORS else scored
            errors = _Errors(held_out, target, self.scale)
            low, _, high = _quantiles(errors.values)
            offsets = np.tile([min(low, 0), 0, max(high, 0)], (len(own), 1))
            for clock, passed in reversed(list((spent or {}).items())):
                under_way = np.flatnonzero(passed[own.index] > self.scale.least)
                if len(under_way) and held_out[clock].count() >= FEWEST_ERRORS:
                    lasted = _Errors(held_out, clock, self.scale)
                    rows = own.iloc[under_way]
                    reached = lasted.of(rows[clock].to_numpy(), passed[rows.index].to_numpy())
                    offsets[under_way] = _given(errors.values, lasted.values, reached)
            point = own[target].to_numpy()[:, None]
            result.loc[own.index] = self.scale.moved(point, offsets * errors.spread(point))
        return result[["forecast", "p10", "p90"]]


def _given(errors: np.ndarray, lasted: np.ndarray, reached: np.ndarray) -> np.ndarray:
    """Return the quantiles of ``errors`` among the cases that ``lasted`` past each threshold."""
    order = np.argsort(lasted)[: np.count_nonzero(~np.isnan(lasted))]
    errors, lasted = errors[order], lasted[order]
    bias = np.median(errors)
    offsets = []
    for threshold in reached:
        first = min(int(np.searchsorted(lasted, threshold)), len(lasted) - FEWEST_ERRORS)
        # Beyond nearly all past cases, the longest ones' tail is moved out to start here.
        low, middle, high = _quantiles(errors[first:]) + max(0, threshold - lasted[first])
        # At the start the forecast is the model's own; the median takes over as cases drop out.
        middle -= bias * (1 - first / len(lasted))
        offsets.append((low, min(max(middle, low), high), high))
    return np.array(offsets)
