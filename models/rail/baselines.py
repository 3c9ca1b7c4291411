"""The forecasts that need no learning, which a model must beat to be served."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import pandas as pd

from models.forecasting.storage import SavedAsJson


@dataclass(frozen=True)
class Encoded(SavedAsJson):
    """A forecast that the encoder has worked out already, such as persistence."""

    target: str
    column: str

    @classmethod
    def fit(cls, rows: pd.DataFrame, targets: Sequence[str], seed: int, *, column: str) -> Self:
        return cls(targets[0], column)

    def predict(self, rows: pd.DataFrame) -> pd.DataFrame:
        return rows[self.column].to_frame(self.target)


@dataclass(frozen=True)
class GroupMedian(SavedAsJson):
    """The median of the rows that share a column's value, or of all rows for a new value."""

    target: str
    column: str
    medians: dict[str, float]
    overall: float

    @classmethod
    def fit(cls, rows: pd.DataFrame, targets: Sequence[str], seed: int, *, column: str) -> Self:
        minutes = rows[targets[0]]
        medians = minutes.groupby(rows[column]).median().to_dict()
        return cls(targets[0], column, medians, float(minutes.median()))

    def predict(self, rows: pd.DataFrame) -> pd.DataFrame:
        found = rows[self.column].map(self.medians).astype(float)
        return found.fillna(self.overall).to_frame(self.target)
