"""One state's survival model: a CatBoost classifier of leaving in each bin of gate hours.

A box gives a training row for each bin that it reached, so one still in the yard teaches that it
did not leave so far, and no more. The chances of staying multiply into a curve.
"""

import json
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from models.dwell import curves
from models.dwell.censored import Durations
from models.dwell.effects import FROM_TEXT, GROUPS, Effects, from_other_periods
from models.dwell.features import Place, describe, outcomes, usual_free_hours
from models.dwell.gate import GateClock, Stopwatch
from models.dwell.owners import pickups, recent_pickups
from models.dwell.stays import entered_at, hours, on_entering, while_waiting
from models.dwell.trees import fit_trees, load_trees, save_trees

METHODS = ("median", "survival_no_text", "survival")
# The share of a state's boxes that has left by the end of each bin.
BIN_SHARES = (0.03, 0.09, 0.18, 0.3, 0.44, 0.58, 0.71, 0.82, 0.9, 0.955, 0.988)
# Rows made while waiting, for each row made as the state began.
WAITING_SHARE = 0.4
_MEDIAN_HAZARD = np.log(2)


def sharpened(hazard: np.ndarray, sharpness: float | np.ndarray) -> np.ndarray:
    """Draw a cumulative hazard in about its median, which stays where it is."""
    return _MEDIAN_HAZARD * (hazard / _MEDIAN_HAZARD) ** sharpness


@dataclass(frozen=True)
class Outlook:
    """Some boxes' curves over gate hours, which answer in ordinary hours."""

    survival: np.ndarray
    edges: np.ndarray
    watch: Stopwatch

    def quantiles(self, levels: tuple[float, ...]) -> np.ndarray:
        return self.watch.hours(curves.quantiles(self.survival, levels, self.edges))

    def chance_beyond(self, limits: np.ndarray) -> np.ndarray:
        """``limits`` has a row of hours for each box, or one for all."""
        return curves.chance_beyond(self.survival, self.watch.gate_hours(limits), self.edges)


@dataclass(frozen=True)
class Survival:
    """Without ``trees``, every box gets its state's Kaplan-Meier curve: the method `median`.

    Attributes:
        log_odds: Of leaving in each bin, before anything is known of the box.
        sharpness: Below 1 it widens every curve about its median, and above 1 narrows it.
    """

    method: str
    state: str
    clock: GateClock
    edges: list[float]
    log_odds: list[float]
    free_hours: float | None = None
    sharpness: float = 1.0
    effects: Effects = field(default_factory=lambda: Effects({}))
    trees: Any = None

    @classmethod
    def fit(
        cls, visits: pd.DataFrame, state: str, until: pd.Timestamp, place: Place, method: str
    ) -> Self:
        """Learn from ``visits`` as they were known at ``until``, with their ``owner``."""
        rows = on_entering(visits, state)
        entering = len(rows)
        clock = GateClock.plain(place.timezone, place.country)
        if method != "median":
            waiting = while_waiting(visits, state, until, int(WAITING_SHARE * entering))
            rows = pd.concat([rows, waiting], ignore_index=True)
            # An advised truck is on its way, however quiet the hour.
            if state != "CP":
                gate_outs = hours(visits["out_at"].dropna())
                clock = GateClock.fit(gate_outs, place.timezone, place.country)
        left, has_left = outcomes(rows, until)
        watch = clock.from_(hours(rows["made_at"]))
        left = np.maximum(watch.gate_hours(left[:, None])[:, 0], 1e-3)
        durations = Durations.of(left, has_left)
        # Rounded up, so that equal stays share a bin whatever their last digits.
        edges = np.unique(np.append(0, np.ceil(durations.quantiles(BIN_SHARES) * 97) / 97))

        share_seen = np.clip((left[:, None] - edges[:-1]) / np.diff(edges), 0, 1)
        leaves = has_left[:, None] & (share_seen > 0) & (left[:, None] <= edges[1:])
        weights = np.where(leaves, 1, share_seen)
        log_odds = np.log((leaves.sum(axis=0) + 0.5) / ((weights * ~leaves).sum(axis=0) + 0.5))
        model = cls(method, state, clock, edges.tolist(), log_odds.tolist())
        if method == "median":
            return model

        from catboost import Pool

        groups = tuple(group for group in GROUPS if method == "survival" or group not in FROM_TEXT)
        is_taught = np.arange(len(rows)) < entering
        surplus = pd.Series(np.log1p(durations.completed(left, has_left)))
        is_released = (rows["customs_released_at"] <= rows["made_at"]).to_numpy()
        surplus = (surplus - surplus.groupby([is_taught, is_released]).transform("mean")).to_numpy()
        model = replace(
            model,
            free_hours=usual_free_hours(rows, state),
            effects=Effects.fit(rows[is_taught], surplus[is_taught], groups),
        )
        effects = from_other_periods(rows, is_taught, surplus, groups)
        names, design = model._design(rows, pickups(visits), watch, effects)
        seen = np.flatnonzero(weights.T)
        pool = Pool(
            np.take(design.T, seen, axis=1).T,
            leaves.T.ravel()[seen].astype(np.float32),
            weight=weights.T.ravel()[seen],
            baseline=log_odds[seen // len(rows)],
            feature_names=names,
        )
        return replace(model, trees=fit_trees(pool, entering, "Logloss"))

    def _design(
        self,
        rows: pd.DataFrame,
        history: pd.DataFrame,
        watch: Stopwatch,
        effects: dict[str, np.ndarray],
    ) -> tuple[list[str], np.ndarray]:
        """Return the trees' inputs: all boxes in the first bin, then all in the second."""
        place = Place(self.clock.timezone, self.clock.country)
        features = describe(rows, place, self.free_hours) | effects
        if self.method == "survival":
            features |= recent_pickups(rows, history)
        edges = np.array(self.edges, np.float32)[:, None]
        features["bin"] = edges[:-1]
        if "due_hours" in features:
            due = watch.gate_hours(features["due_hours"][:, None])[:, 0].astype(np.float32)
            features["due_in_bins"] = (due - edges[:-1]) / np.diff(edges, axis=0)
        design = np.empty((len(features), len(self.log_odds), len(rows)), np.float32)
        for column, values in zip(design, features.values(), strict=True):
            column[:] = values.astype(np.float32)
        # CatBoost reads a column at a time, and takes this layout without a copy.
        return list(features), design.reshape(len(features), -1).T

    def inputs(self, rows: pd.DataFrame, history: pd.DataFrame) -> tuple[Stopwatch, np.ndarray]:
        watch = self.clock.from_(hours(rows["made_at"]))
        return watch, self._design(rows, history, watch, self.effects.of(rows))[1]

    def outlook(self, rows: pd.DataFrame, history: pd.DataFrame) -> Outlook:
        """Forecast rows from their ``made_at``. ``history`` is what `pickups` returns."""
        if self.trees is not None:
            watch, design = self.inputs(rows, history)
            return self.shifted(self.trees.predict(design), watch)
        made_at = hours(rows["made_at"])
        plain = self.shifted(np.zeros(len(self.log_odds) * len(rows)), self.clock.from_(made_at))
        entered = entered_at(rows, self.state).fillna(rows["in_at"])
        return replace(
            plain, survival=curves.given(plain.survival, made_at - hours(entered), plain.edges)
        )

    def shifted(self, shifts: np.ndarray, watch: Stopwatch) -> Outlook:
        """Return the curves that follow from the trees' output for `inputs`."""
        log_odds = shifts.reshape(len(self.log_odds), -1) + np.array(self.log_odds)[:, None]
        hazard = np.zeros((len(self.edges), log_odds.shape[1]))
        np.cumsum(np.log1p(np.exp(log_odds)), axis=0, out=hazard[1:])
        return Outlook(np.exp(-sharpened(hazard, self.sharpness)).T, np.array(self.edges), watch)

    def save(self, folder: Path) -> None:
        state = {**vars(self), "clock": asdict(self.clock), "effects": None, "trees": None}
        (folder / "survival.json").write_text(json.dumps(state))
        self.effects.save(folder / "effects.parquet")
        save_trees(self.trees, folder)

    @classmethod
    def load(cls, folder: Path) -> Self:
        state = json.loads((folder / "survival.json").read_text())
        state["clock"] = GateClock(**state["clock"])
        state["effects"] = Effects.load(folder / "effects.parquet")
        return cls(**state | {"trees": load_trees(folder)})
