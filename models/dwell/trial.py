"""Judging one state's methods on boxes that came after their fit, some of which are still here."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from models.dwell.censored import Durations
from models.dwell.features import outcomes
from models.dwell.fit import LEVELS, Pair
from models.dwell.owners import pickups
from models.dwell.regression import Regression
from models.dwell.stays import HOUR, on_entering, while_waiting
from models.dwell.survival import Survival, sharpened
from models.forecasting.metrics import score

# A forecast is scored once it is so old that this share of its state's boxes would have left.
RESOLVED_SHARE = 0.99
# With more of the old forecasts still open, scores would describe only the quick boxes.
MOST_UNRESOLVED = 0.2
# The least change comes first, and so wins a tie.
_SHARPNESSES = np.array(sorted(np.linspace(0.5, 1.5, 201), key=lambda own: abs(own - 1)))
_THIRDS = ("short", "middle", "long")
_BACKTEST = ["entity_id", "made_at", "method", "forecast", "p10", "p90", "actual"]

# The method, the metric, its value, and the number of rows behind it.
Score = tuple[str, str, float, int]


@dataclass(frozen=True)
class Rivals:
    """Some methods for one state, fitted on what was known at ``cutoff``."""

    state: str
    cutoff: pd.Timestamp
    survivals: Mapping[str, Survival]
    regressions: Mapping[str, Regression]

    def pair(self, survival: str, regression: str) -> Pair:
        return Pair(self.survivals[survival], self.regressions[regression])

    def calibrated(self, trials: Sequence["Trial"]) -> Self:
        """Widen or narrow each method's curves by how its earlier fits fared."""
        has_left = np.concatenate([trial.has_left for trial in trials])
        survivals = {}
        for method, model in self.survivals.items():
            chances = np.concatenate([trial.chances(method) for trial in trials])
            survivals[method] = replace(model, sharpness=sharpness(chances, has_left))
        return replace(self, survivals=survivals)


def sharpness(chances: np.ndarray, has_left: np.ndarray) -> float:
    """Return the sharpness at which p10 to p90 would have held eight outcomes in ten.

    ``chances`` are what the curves gave to staying as long as each box did.
    """
    hazards = Durations.of(-np.log(chances.clip(1e-9, 1 - 1e-9)), has_left)
    # Where too many are still here to show the ninetieth, a shorter range stands in.
    levels = np.array([0.1, min(0.9, hazards.shares.max(initial=0))])
    if levels[1] <= levels[0]:
        return 1.0
    ends = sharpened(-np.log1p(-levels), 1 / _SHARPNESSES[:, None])
    held = np.diff(np.append(0, hazards.shares)[np.searchsorted(hazards.values, ends)])[:, 0]
    best = _SHARPNESSES[np.abs(held - np.diff(levels)).argmin()]
    # Few boxes say little about their own tenth and ninetieth.
    return float(best ** (has_left.sum() / (has_left.sum() + 200)))


class Trial:
    """The boxes discharged from the rivals' cutoff on, with ``visits`` as known at ``until``."""

    def __init__(self, rivals: Rivals, visits: pd.DataFrame, until: pd.Timestamp) -> None:
        self.rivals, self.until = rivals, until
        self.visits = visits[visits["in_at"] >= rivals.cutoff]
        self.history = pickups(visits, rivals.cutoff)
        self.rows = on_entering(self.visits, rivals.state)
        self.stayed, self.has_left = outcomes(self.rows, until)
        self.seen = ((until - self.rows["made_at"]) / HOUR).to_numpy()

    def _ranges(self, method: str, rows: pd.DataFrame) -> pd.DataFrame:
        outlook = self.rivals.survivals[method].outlook(rows, self.history)
        return pd.DataFrame(outlook.quantiles(tuple(LEVELS.values())), columns=list(LEVELS))

    @cached_property
    def forecasts(self) -> dict[str, pd.DataFrame]:
        return {name: self._ranges(name, self.rows) for name in self.rivals.survivals} | {
            name: pd.DataFrame({"forecast": model.predict(self.rows)})
            for name, model in self.rivals.regressions.items()
        }

    def chances(self, method: str) -> np.ndarray:
        if self.rows.empty:
            return np.empty(0)
        outlook = self.rivals.survivals[method].outlook(self.rows, self.history)
        return outlook.chance_beyond(self.stayed[:, None])[:, 0]

    def winner(self) -> str:
        """Return the curve with the least error or, with no boxes to go by, the richest."""
        methods = list(self.rivals.survivals)[::-1]
        if self.rows.empty:
            return methods[0]
        if self.has_left.mean() >= 0.5:
            return min(methods, key=self.errors().__getitem__)

        # So short a period ends before most medians. It can still show who knew which would leave.
        def brier(method: str) -> float:
            outlook = self.rivals.survivals[method].outlook(self.rows, self.history)
            return np.mean((outlook.chance_beyond(self.seen[:, None])[:, 0] - ~self.has_left) ** 2)

        return min(methods, key=brier)

    def errors(self) -> dict[str, float]:
        """Return each method's mean absolute error, counting no hour past the period's end.

        Leaving out the boxes that are still here would favour whichever method forecasts least.
        """
        if self.rows.empty:
            return {}
        return {
            method: float(np.abs(np.minimum(made["forecast"], self.seen) - self.stayed).mean())
            for method, made in self.forecasts.items()
        }

    def judge(self) -> tuple[list[Score], pd.DataFrame | None]:
        """Return the scores and the backtest, of the forecasts old enough to have resolved."""
        is_old = self._is_old(self.rows)
        is_scored = is_old & self.has_left
        count, unresolved = is_scored.sum(), 1 - is_scored.sum() / max(is_old.sum(), 1)
        if unresolved > MOST_UNRESOLVED:
            return [], None
        known = {
            "entity_id": self.rows["visit_id"].array,
            "made_at": self.rows["made_at"].array,
            "actual": self.stayed,
        }
        tested = {name: made.assign(**known)[is_scored] for name, made in self.forecasts.items()}
        plain = {name: score(own)["mae"] for name, own in tested.items() if "no_text" in name}
        scores: list[Score] = []
        for method, own in tested.items():
            values = score(own) | {"unresolved_share": unresolved}
            without = plain.get("survival_no_text" if method == "survival" else "no_text")
            if without and method not in ("median", *plain):
                values["gain_from_text"] = 1 - values["mae"] / without
            scores += [(method, metric, value, count) for metric, value in values.items()]
            if method in self.rivals.survivals:
                scores += _by_third(method, own) + self._while_waiting(method)
        backtest = pd.concat(own.assign(method=method) for method, own in tested.items())
        # To the minute or so, which also makes the stored backtest several times smaller.
        return scores, backtest[_BACKTEST].round(dict.fromkeys([*LEVELS, "actual"], 2))

    def _is_old(self, rows: pd.DataFrame) -> np.ndarray:
        if not self.has_left.any():
            return np.zeros(len(rows), bool)
        needed = Durations.of(self.stayed, self.has_left).quantiles(RESOLVED_SHARE) * HOUR
        # On a short log that would leave nothing to score. `unresolved_share` shows the cost.
        needed = min(needed, (self.until - self.rows["made_at"].min()) / 2)
        return (self.until - rows["made_at"] >= needed).to_numpy()

    def _while_waiting(self, method: str) -> list[Score]:
        rows = while_waiting(self.visits, self.rivals.state, self.until, len(self.rows))
        stayed, has_left = outcomes(rows, self.until)
        is_scored = self._is_old(rows) & has_left
        if not is_scored.any():
            return []
        values = score(self._ranges(method, rows[is_scored]).assign(actual=stayed[is_scored]))
        return [(method, f"{m}_waiting", values[m], is_scored.sum()) for m in ("mae", "coverage")]


def _by_third(method: str, tested: pd.DataFrame) -> list[Score]:
    is_covered = tested["actual"].between(tested["p10"], tested["p90"]).to_numpy()
    thirds = np.array_split(is_covered[np.argsort(tested["forecast"].to_numpy(), kind="stable")], 3)
    return [
        (method, f"coverage_{name}_third", own.mean(), len(own))
        for name, own in zip(_THIRDS, thirds, strict=True)
        if len(own)
    ]
