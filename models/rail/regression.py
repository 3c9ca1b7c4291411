"""A median regression of a train's drift, from which the network and the trees start.

Neither can follow a day that is worse than any they were shown, and a straight line can.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from models.forecasting.problem import Fitted, Method
from models.forecasting.storage import SavedAsJson
from models.rail.learning import outcomes_in, varying
from models.rail.lookback import in_minutes, tamed

MOST_ROWS = 60_000
# Each slope is drawn to zero as if by so many runs, which keeps a short log safe.
RIDGE_RUNS = 150
PASSES = 6
# Errors within this many minutes count as squares, and beyond it as they are.
SMOOTH_MINUTES = 0.7
# A mistyped date must not set a slope.
LARGEST_MINUTES = 180


@dataclass(frozen=True)
class Regression(SavedAsJson):
    target: str
    columns: list[str]
    slopes: list[float]

    @classmethod
    def fit(cls, rows: pd.DataFrame, targets: Sequence[str], seed: int) -> Self:
        """Fit by iteratively reweighted least squares."""
        rows = rows.sample(min(len(rows), MOST_ROWS), random_state=seed)
        (target,), columns = targets, varying(rows)
        terms, missed = _terms(rows, columns), (rows[target] - rows["base"]).to_numpy("float32")
        slopes = np.zeros(terms.shape[1], "float32")
        share = RIDGE_RUNS / outcomes_in(rows)
        for _ in range(PASSES):
            weighted = terms / np.maximum(np.abs(missed - terms @ slopes), SMOOTH_MINUTES)[:, None]
            moments = (weighted.T @ terms).astype(float)
            penalty = np.diag(np.diag(moments) * share + 1e-6)
            slopes = np.linalg.solve(moments + penalty, weighted.T @ missed).astype("float32")
        return cls(target, columns, slopes.tolist())

    def corrected(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Return the rows with this forecast as their base."""
        change = _terms(rows, self.columns) @ np.array(self.slopes, "float32")
        return rows.assign(
            base=rows["base"] + change,
            spread=rows["spread"] + 0.3 * np.abs(change),
            x_correction=tamed(change),
        )

    def predict(self, rows: pd.DataFrame) -> pd.DataFrame:
        return self.corrected(rows)["base"].to_frame(self.target)


def _terms(rows: pd.DataFrame, columns: list[str]) -> np.ndarray:
    """Each feature counts twice, in minutes and tamed, so that its effect can bend."""
    features = np.nan_to_num(rows[columns].to_numpy("float32"))
    minutes = in_minutes(features).clip(-LARGEST_MINUTES, LARGEST_MINUTES)
    scaled = features * np.sqrt(rows[["spread"]].to_numpy("float32").clip(max=LARGEST_MINUTES))
    return np.hstack([minutes, scaled, np.ones((len(rows), 1), "float32")])


@dataclass(frozen=True)
class _Sequel:
    regression: Regression
    learner: Fitted

    def predict(self, rows: pd.DataFrame) -> pd.DataFrame:
        return self.learner.predict(self.regression.corrected(rows))

    def save(self, folder: Path) -> None:
        (folder / "regression").mkdir()
        self.regression.save(folder / "regression")
        self.learner.save(folder)


def after_regression(method: Method) -> Method:
    """Return the method as it learns what the regression leaves."""

    def fit(rows: pd.DataFrame, targets: Sequence[str], seed: int) -> _Sequel:
        regression = Regression.fit(rows, targets, seed)
        return _Sequel(regression, method.fit(regression.corrected(rows), targets, seed))

    return Method(
        fit,
        lambda folder: _Sequel(Regression.load(folder / "regression"), method.load(folder)),
        curves=lambda sequel: method.curves(sequel.learner),
    )
