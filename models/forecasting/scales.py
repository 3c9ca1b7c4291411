"""How a target's errors are measured, and so how its forecasts are blended and ranged."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Ratios:
    """For what is always positive and is missed by a share of its size, such as hours at berth."""

    least = 0.0

    def error(self, forecast: np.ndarray, actual: np.ndarray) -> np.ndarray:
        return np.log(actual / forecast)

    def moved(self, forecast: np.ndarray, error: np.ndarray) -> np.ndarray:
        return forecast * np.exp(error)

    def size(self, forecast: np.ndarray) -> np.ndarray:
        """Return what the spread of errors may follow."""
        return np.log(forecast)

    def mean(self, forecasts: Sequence[pd.DataFrame]) -> pd.DataFrame:
        first, *others = forecasts
        return np.exp(sum(map(np.log, others), np.log(first)) / len(forecasts)) if others else first


@dataclass(frozen=True)
class Differences:
    """For what may be zero or negative, such as minutes late. Nothing goes below ``least``."""

    least: float = -np.inf

    def error(self, forecast: np.ndarray, actual: np.ndarray) -> np.ndarray:
        return actual - forecast

    def moved(self, forecast: np.ndarray, error: np.ndarray) -> np.ndarray:
        return np.maximum(forecast + error, self.least)

    def size(self, forecast: np.ndarray) -> np.ndarray:
        """A forecast of "on time" may be sure or wild, so only the situation sets the spread."""
        return np.zeros_like(forecast)

    def mean(self, forecasts: Sequence[pd.DataFrame]) -> pd.DataFrame:
        return sum(each.clip(lower=self.least) for each in forecasts) / len(forecasts)


Scale = Ratios | Differences
RATIOS = Ratios()
