"""Whether a ship is under way, at anchor or moored, from its motion alone."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np
import pandas as pd

from models.navigation.crbm import Crbm
from models.navigation.patterns import last_knots
from models.navigation.stops import (
    AT_ANCHOR,
    JITTER_KNOTS,
    MOORED,
    UNDER_WAY,
    numbers,
    period_of,
)
from models.navigation.windows import windows_of

STATUSES = np.array([UNDER_WAY, AT_ANCHOR, MOORED])
UNDER_SAIL = 8
# Lines hold a ship within a degree or two and a few metres. A chain lets it swing.
SWING_DEG, SWING_M = 6.0, 25.0
# A ship at anchor may lie steady for this long between two turns of the tide.
STEADY_MINUTES = 120
SURE = 0.9

RULES = ("swing_rule", "speed_rule")
LEARNERS = ("crbm_with_stops", "crbm", "raw_windows")


def anchor_odds(stops: pd.DataFrame) -> np.ndarray:
    """Return the log odds that each stop was at anchor and not at a berth."""
    swing, spread = numbers(stops, "swing_deg") / SWING_DEG, numbers(stops, "spread_m") / SWING_M
    # A heading that never changes while the position swings comes from a dead compass.
    # One that wanders while the antenna stays put comes from a poor compass.
    ratio = np.where(swing > 0.001, np.minimum(swing, 2 * spread), spread)
    odds = 2 * np.log(np.clip(ratio, 0.1, 10))
    watched = np.minimum(numbers(stops, "settled_minutes") / STEADY_MINUTES, 1)
    return np.where(odds > 0, odds, odds * watched)


@dataclass(frozen=True)
class Evidence:
    """What is known of some minutes. ``odds`` are those of the whole stop, for a minute in one."""

    windows: np.ndarray
    is_stopped: np.ndarray
    odds: np.ndarray

    @classmethod
    def of(
        cls,
        minutes: pd.DataFrame,
        stops: pd.DataFrame,
        history: int,
        rows: np.ndarray | slice = slice(None),
    ) -> Self:
        own = period_of(minutes, stops)[rows]
        # Position -1, for a minute in no stop, picks the odds that are added last.
        return cls(
            windows_of(minutes, history, rows), own >= 0, np.append(anchor_odds(stops), 0)[own]
        )

    def __getitem__(self, rows: np.ndarray) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))

    @property
    def knots(self) -> np.ndarray:
        return last_knots(self.windows)

    def features(self, learner: str, crbm: Crbm) -> np.ndarray:
        if learner == "raw_windows":
            return self.windows
        codes = crbm.encode(self.windows)
        if learner == "crbm":
            return codes
        # Further facts of a stop, such as its length, would let the trees learn stops by heart.
        return np.column_stack([codes, self.is_stopped, self.odds, self.knots]).astype(np.float32)

    def by_rule(self, rule: str) -> tuple[np.ndarray, np.ndarray]:
        """Return each minute's status, and a confidence that no labels have calibrated."""
        knots = self.knots
        if rule == "speed_rule":
            moving, anchored = _above(knots, 0.5), _above(knots, 0.1)
        else:
            moving = np.where(self.is_stopped, 0.02, _above(knots, 0.3))
            anchored = np.where(self.is_stopped, 1 / (1 + np.exp(-self.odds)), 0.4)
        status = np.select([moving > 0.5, anchored > 0.5], [UNDER_WAY, AT_ANCHOR], MOORED)
        at_rest = (1 - moving) * np.maximum(anchored, 1 - anchored)
        return status, np.where(status == UNDER_WAY, moving, at_rest)

    def rules_out(self, reported: np.ndarray) -> np.ndarray:
        """Flag "under way" during a stop, and "at anchor" or "moored" at speed."""
        is_sailing = ~self.is_stopped & (self.knots > JITTER_KNOTS)
        return (np.isin(reported, [UNDER_WAY, UNDER_SAIL]) & self.is_stopped) | (
            np.isin(reported, [AT_ANCHOR, MOORED]) & is_sailing
        )

    def contradicts(
        self, reported: np.ndarray, inferred: np.ndarray, confidence: np.ndarray
    ) -> np.ndarray:
        """Other statuses, such as fishing or aground, say more than motion can, and stand."""
        is_other_rest = np.isin(reported, [AT_ANCHOR, MOORED]) & self.is_stopped
        is_doubted = self.rules_out(reported) | (is_other_rest & (confidence >= SURE))
        return is_doubted & (inferred != np.where(reported == UNDER_SAIL, UNDER_WAY, reported))


def _above(knots: np.ndarray, bound: float) -> np.ndarray:
    return np.clip(knots**3 / (knots**3 + bound**3), 0.01, 0.99)
