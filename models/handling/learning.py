"""What the learned methods share: the thing to learn, and encoded columns as a matrix."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

FEWEST_FOR_OWN_COLUMN = 20
MOST_LEVELS = 100


def _base(rows: pd.DataFrame, targets: Sequence[str]) -> np.ndarray:
    return rows[[f"base_{target}" for target in targets]].to_numpy()


def log_ratios(rows: pd.DataFrame, targets: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """Return each outcome as a log ratio to its base, and its weight.

    Weighting by the base makes an error in the ratio count as it would in hours.
    """
    base = _base(rows, targets)
    ratios = np.log(rows[list(targets)].to_numpy(float) / base).clip(-2, 2)
    return ratios, np.minimum(base / np.median(base, axis=0), 8)


def to_hours(rows: pd.DataFrame, targets: Sequence[str], ratios: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(
        _base(rows, targets) * np.exp(ratios.clip(-2, 2)), rows.index, list(targets)
    )


def varying(rows: pd.DataFrame, prefix: str) -> list[str]:
    """Return the columns of one kind that say something on this site."""
    return [name for name in rows if name.startswith(prefix) and rows[name].nunique() > 1]


@dataclass(frozen=True)
class Scaler:
    """Standardises numbers, with the mean for a missing one, and gives common names a column."""

    numbers: dict[str, list[float]]
    levels: dict[str, list[str]]

    @classmethod
    def fit(cls, rows: pd.DataFrame, numbers: Sequence[str], names: Sequence[str]) -> Self:
        counts = {name: rows[name].value_counts().head(MOST_LEVELS) for name in names}
        return cls(
            {name: [float(rows[name].mean()), float(rows[name].std()) + 1e-6] for name in numbers},
            {name: sorted(n.index[n >= FEWEST_FOR_OWN_COLUMN]) for name, n in counts.items()},
        )

    def matrix(self, rows: pd.DataFrame) -> np.ndarray:
        mean, spread = np.array(list(self.numbers.values())).T
        blocks = [np.nan_to_num((rows[list(self.numbers)].to_numpy() - mean) / spread).clip(-5, 5)]
        for name, levels in self.levels.items():
            blocks.append(
                pd.Index(levels).get_indexer(rows[name])[:, None] == np.arange(len(levels))
            )
        return np.hstack(blocks, dtype=np.float32)
