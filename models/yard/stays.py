"""Boxes' stays and the dwell forecasts about them, as the yard's models take them."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from models.dwell.curves import EDGES
from models.dwell.stays import HOUR
from models.yard.ground import AREAS
from models.yard.terms import Forecasts

USUAL_HOURS = 72
_ORIGIN = pd.Timestamp("1970-01-01", tz="UTC")


def hours_of(times: pd.Series | pd.DatetimeIndex) -> np.ndarray:
    """Return times as the engine's hours. What has not happened is at infinity."""
    return np.nan_to_num(np.array((times - _ORIGIN) / HOUR, float), nan=np.inf)


@dataclass(frozen=True)
class Curves:
    """Dwell forecasts.

    Attributes:
        rows: ``visit_id``, ``made_at``, and ``point_hours``, the paper's regression.
        survival: Each row's curve of hours left, on ``EDGES``.
    """

    rows: pd.DataFrame
    survival: np.ndarray

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, which: np.ndarray | pd.Series | pd.Index) -> Self:
        """Return some of the forecasts, by position or by mask."""
        which = np.asarray(which)
        return type(self)(self.rows.iloc[which].reset_index(drop=True), self.survival[which])

    def box_in(self, visits: pd.DataFrame) -> np.ndarray:
        """Return the position of each forecast's visit, or -1."""
        return pd.Index(visits["visit_id"]).get_indexer(self.rows["visit_id"])

    def at_arrival(self, visits: pd.DataFrame) -> Self:
        """Keep what was forecast by the time that its box came in."""
        in_at = np.append(hours_of(visits["in_at"]), -np.inf)
        return self.take(hours_of(self.rows["made_at"]) <= in_at[self.box_in(visits)])

    def newest(self) -> Self:
        """Keep each visit's last forecast."""
        ordered = self.rows.reset_index(drop=True).sort_values("made_at", kind="stable")
        return self.take(ordered.drop_duplicates("visit_id", keep="last").index)

    def survival_of(self, visits: pd.DataFrame) -> np.ndarray:
        """Return each visit's one curve, or the mean curve for a visit that has none."""
        own = pd.Index(self.rows["visit_id"]).get_indexer(visits["visit_id"])
        mean = self.survival.mean(axis=0) if len(self) else np.exp(-EDGES / USUAL_HOURS)
        return np.vstack([self.survival, mean])[own]

    def plus(self, other: Self) -> Self:
        rows = pd.concat([self.rows, other.rows], ignore_index=True)
        return type(self)(rows, np.vstack([self.survival, other.survival]))

    def for_engine(self, visits: pd.DataFrame) -> Forecasts:
        made_at = hours_of(self.rows["made_at"])
        leaves_at = made_at + self.rows["point_hours"].to_numpy(float)
        survival = np.array(self.survival, np.float32, order="C")
        return Forecasts(self.box_in(visits), made_at, leaves_at, survival, EDGES.astype(float))


def usual_stays(visits: pd.DataFrame, curves: Curves) -> pd.DataFrame:
    """Return each area's mean forecast at arrival: a row of its point and then its curve.

    It stands in for a box's own forecast until that is known.
    """
    first = curves.at_arrival(visits)
    first = first if len(first) else curves.take(curves.box_in(visits) >= 0)
    values = pd.DataFrame(np.column_stack([first.rows["point_hours"], first.survival]))
    means = values.groupby(visits["area"].to_numpy()[first.box_in(visits)]).mean()
    return means.reindex(AREAS).fillna(values.mean())


def as_usual(visits: pd.DataFrame, usual: pd.DataFrame, made_at: pd.Series) -> Curves:
    """Return the usual stay of each visit's area as a forecast about it."""
    values = usual.loc[visits["area"]].to_numpy()
    rows = visits[["visit_id"]].assign(made_at=made_at, point_hours=values[:, 0])
    return Curves(rows.reset_index(drop=True), values[:, 1:])
