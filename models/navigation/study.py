"""The minutes that a training learns from, and their split by vessel."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from models.navigation.crbm import Crbm
from models.navigation.status import Evidence
from models.navigation.stops import STILL_KNOTS, numbers, track_starts
from models.navigation.windows import CHANNELS, LONGEST_HISTORY, windows_of

MOST_ROWS, FITTED_ROWS = 60_000, 10_000
MINUTES_AHEAD = 10

# Target, method, metric, value and rows scored.
Score = tuple[str, str, str, float, int]


@dataclass(frozen=True)
class Options:
    history_minutes: int = LONGEST_HISTORY
    hidden_units: int = 20
    patterns: int = 5
    folds: int = 4
    seed: int = 0


class Study:
    """A sample of minutes, each in its ship's fold."""

    def __init__(self, minutes: pd.DataFrame, stops: pd.DataFrame, options: Options) -> None:
        self.options, self.seed = options, options.seed
        rows = self._draw(np.ones(len(minutes), bool), MOST_ROWS)
        self.evidence = Evidence.of(minutes, stops, options.history_minutes, rows)
        self.reported = numbers(minutes, "reported_status")[rows]
        self.future = windows_of(minutes, 0, rows, MINUTES_AHEAD)[:, CHANNELS:]
        # A track's second minute repeats the first one's speed, so neither can be foreseen.
        starts = track_starts(minutes)
        self.has_past = ~(starts | np.roll(starts, 1))[rows]
        ships = minutes["mmsi"].to_numpy()[rows]
        self.fold = self._deal(ships)
        self.folds = range(self.fold.max() + 1)

    def _deal(self, ships: np.ndarray) -> np.ndarray:
        """Deal ships to the folds in order of their rows, so that the folds are alike in size."""
        _, ship, counts = np.unique(ships, return_inverse=True, return_counts=True)
        return np.argsort(np.argsort(-counts, kind="stable"))[ship] % self.options.folds

    def _draw(self, among: np.ndarray, most: int) -> np.ndarray:
        rows = np.flatnonzero(among)
        return np.sort(np.random.default_rng(self.seed).permutation(rows)[:most])

    def draw(self, among: np.ndarray, most: int) -> np.ndarray:
        """Draw rows to fit on, still and moving alike, as most of a port's minutes are still."""
        is_still = self.evidence.knots <= STILL_KNOTS
        return np.concatenate([self._draw(among & own, most // 2) for own in (is_still, ~is_still)])

    def crbm_on(self, among: np.ndarray) -> Crbm:
        windows = self.evidence.windows[self.draw(among, MOST_ROWS)]
        return Crbm.fit(windows, CHANNELS, self.options.hidden_units, self.seed)

    @cached_property
    def crbms(self) -> list[Crbm]:
        """For each fold, a CRBM that has seen none of its ships."""
        return [self.crbm_on(self.fold != fold) for fold in self.folds]
