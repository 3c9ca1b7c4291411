"""Quantiles of durations of which some are still running (Kaplan-Meier)."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import numpy.typing as npt


@dataclass(frozen=True)
class Durations:
    """Each finished duration in order, and the share of all that are over by then."""

    values: np.ndarray
    shares: np.ndarray

    @classmethod
    def of(cls, values: np.ndarray, is_over: np.ndarray) -> Self:
        order = np.lexsort((~is_over, values))
        ends = is_over[order]
        remaining = np.cumprod(1 - ends / np.arange(len(values), 0, -1))
        return cls(values[order][ends], 1 - remaining[ends])

    def quantiles(self, levels: npt.ArrayLike) -> np.ndarray:
        """Return the quantiles, or the longest finished duration where too many still run."""
        return self.values[np.minimum(np.searchsorted(self.shares, levels), len(self.values) - 1)]

    def completed(self, values: np.ndarray, is_over: np.ndarray) -> np.ndarray:
        """Put the median of those that lasted as long in place of each running duration."""
        reached = np.append(0, self.shares)[np.searchsorted(self.values, values, side="right")]
        return np.where(is_over, values, np.maximum(values, self.quantiles((1 + reached) / 2)))
