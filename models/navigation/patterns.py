"""Groups of like windows, named after how their ships move."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from models.navigation.stops import STILL_KNOTS
from models.navigation.windows import CHANNELS, unscaled

NAMES = ("still", "manoeuvring", "slow", "cruising", "fast", "turning")
MANOEUVRING_KNOTS = 5.0
_SPEED_BOUNDS = [STILL_KNOTS, MANOEUVRING_KNOTS, 10, 18]
TURNING_DEGREES = 10.0


def speed_bands(knots: np.ndarray) -> np.ndarray:
    """Return positions in ``NAMES``. This is the plain speed rule."""
    return np.searchsorted(_SPEED_BOUNDS, knots)


def last_knots(windows: np.ndarray) -> np.ndarray:
    return unscaled(windows[:, -CHANNELS:])[:, 0]


def name_of(windows: np.ndarray) -> str:
    """Name a group by fixed bounds, so that a name means the same after any training."""
    knots, turn = np.median(unscaled(windows[:, -CHANNELS:]), axis=0)
    is_turning = knots > MANOEUVRING_KNOTS and turn > TURNING_DEGREES
    return "turning" if is_turning else NAMES[speed_bands(knots)]


def nearest(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    return np.argmax(points @ centres.T - (centres**2).sum(axis=1) / 2, axis=1)


@dataclass(frozen=True)
class Patterns:
    """K-means on some code of the windows. Two groups that behave alike share a name."""

    centres: list[list[float]]
    names: list[str]

    @classmethod
    def fit(cls, codes: np.ndarray, windows: np.ndarray, count: int, seed: int) -> Self:
        from sklearn.cluster import KMeans

        count = min(count, len(np.unique(codes, axis=0)))
        fitted = KMeans(count, n_init=3, random_state=seed).fit(codes)
        found = np.unique(fitted.labels_)
        names = [name_of(windows[fitted.labels_ == group]) for group in found]
        return cls(fitted.cluster_centers_[found].tolist(), names)

    def groups(self, codes: np.ndarray) -> np.ndarray:
        return nearest(codes, np.array(self.centres, np.float32))

    def named(self, codes: np.ndarray) -> np.ndarray:
        """Return positions in ``NAMES``."""
        return np.array([NAMES.index(name) for name in self.names])[self.groups(codes)]
