"""The forecasts that need no learning, which a model must beat to be served."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import pandas as pd

from models.forecasting.storage import SavedAsJson


@dataclass(frozen=True)
class Median(SavedAsJson):
    hours: dict[str, float]

    @classmethod
    def fit(cls, rows: pd.DataFrame, targets: Sequence[str], seed: int) -> Self:
        return cls({target: float(rows[target].median()) for target in targets})

    def predict(self, rows: pd.DataFrame) -> pd.DataFrame:
        return pd.DataFrame(self.hours, rows.index)


@dataclass(frozen=True)
class Line(SavedAsJson):
    """Each terminal's straight line on moves, which the encoder has fitted."""

    targets: list[str]

    @classmethod
    def fit(cls, rows: pd.DataFrame, targets: Sequence[str], seed: int) -> Self:
        return cls(list(targets))

    def predict(self, rows: pd.DataFrame) -> pd.DataFrame:
        return pd.DataFrame({target: rows[f"line_{target}"] for target in self.targets})


@dataclass(frozen=True)
class Planner(SavedAsJson):
    """The hours from berthing to the planned departure, and the line where a call has no plan."""

    has_plans: bool

    @classmethod
    def fit(cls, rows: pd.DataFrame, targets: Sequence[str], seed: int) -> Self:
        return cls("berth_hours" in targets and bool(rows["planned_hours"].notna().mean() >= 0.1))

    def predict(self, rows: pd.DataFrame) -> pd.DataFrame:
        if not self.has_plans:
            return pd.DataFrame(index=rows.index)
        return rows["planned_hours"].fillna(rows["line_berth_hours"]).to_frame("berth_hours")
