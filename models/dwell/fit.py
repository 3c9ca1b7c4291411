"""The models of all states together, as they were fitted at one moment."""

from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from models.dwell.curves import EDGES
from models.dwell.owners import with_owners
from models.dwell.reasons import reasons
from models.dwell.regression import Regression
from models.dwell.stays import NUMBERS, STATES, TEXTS, TIMES, entered_at, hours
from models.dwell.survival import Survival

LEVELS = {"p10": 0.1, "forecast": 0.5, "p90": 0.9}
# Rows forecast at once. Each takes a kilobyte while it is.
_BATCH = 50_000


def _as_classes(texts: pd.Series) -> pd.Categorical:
    return pd.Categorical.from_codes(*pd.factorize(texts))


class Pair(NamedTuple):
    survival: Survival
    regression: Regression


@dataclass(frozen=True)
class Fit:
    """Both kinds of model for each state that had enough boxes, which IN always has.

    Rows have a ``state`` and a ``made_at``; ``history`` is what `owners.pickups` returns.
    """

    pairs: Mapping[str, Pair]

    def _by_state(
        self, rows: pd.DataFrame, work: Callable[[Pair, pd.DataFrame], Any], into: np.ndarray
    ) -> np.ndarray:
        """Fill ``into`` with what ``work`` makes of the rows that each state's models serve."""
        batches = []
        for state, pair in self._serving().items():
            places = np.flatnonzero(rows["state"] == state)
            batches += [(pair, places[at : at + _BATCH]) for at in range(0, len(places), _BATCH)]

        def fill(pair: Pair, places: np.ndarray) -> None:
            into[places] = work(pair, inputs.iloc[places])

        # While CatBoost walks one batch's trees, the next one's features are worked out.
        with ThreadPoolExecutor(len(STATES)) as pool:
            classes = {name: pool.submit(_as_classes, rows[name]) for name in TEXTS}
            inputs = rows.filter([*TIMES, *NUMBERS, "made_at", "free_until"])
            inputs = with_owners(inputs.assign(**{n: own.result() for n, own in classes.items()}))
            for done in [pool.submit(fill, *batch) for batch in batches]:
                done.result()
        return into

    def _serving(self) -> dict[str, Pair]:
        # An announced box is about to be IN, and that model knows of early releases.
        serving = {"announced": (pair := self.pairs["IN"])}
        for state in STATES:
            # A state that the site seldom reports is served by the one before it.
            serving[state] = pair = self.pairs.get(state, pair)
        return serving

    def forecast(self, rows: pd.DataFrame, history: pd.DataFrame) -> pd.DataFrame:
        """Return the hours left with their range, and the chance of passing ``free_until``."""

        def work(pair: Pair, own: pd.DataFrame) -> np.ndarray:
            outlook = pair.survival.outlook(own, history)
            free = (hours(own["free_until"]) - hours(own["made_at"]))[:, None]
            chance = np.where(np.isnan(free), np.nan, outlook.chance_beyond(np.nan_to_num(free)))
            return np.hstack([outlook.quantiles(tuple(LEVELS.values())), chance])

        values = self._by_state(rows, work, np.empty((len(rows), len(LEVELS) + 1)))
        return pd.DataFrame(values, rows.index, [*LEVELS, "chance_past_free_time"])

    def explain(self, rows: pd.DataFrame, history: pd.DataFrame) -> pd.DataFrame:
        """Return the ``method`` behind each row's forecast, and its ``reasons``."""
        texts = self._by_state(
            rows,
            lambda pair, own: reasons(pair.survival, own, history),
            np.empty(len(rows), object),
        )
        methods = {state: pair.survival.method for state, pair in self._serving().items()}
        return pd.DataFrame({"method": rows["state"].map(methods), "reasons": texts}, dtype="str")

    def curves(self, rows: pd.DataFrame, history: pd.DataFrame) -> np.ndarray:
        """Return each row's chance of still being here at each of `curves.EDGES`."""
        return self._by_state(
            rows,
            lambda pair, own: pair.survival.outlook(own, history).chance_beyond(EDGES[None]),
            np.empty((len(rows), len(EDGES)), np.float32),
        )

    def points(self, rows: pd.DataFrame) -> np.ndarray:
        """Return the paper's forecast: made as the state began, then counted down to zero."""

        def work(pair: Pair, own: pd.DataFrame) -> np.ndarray:
            entered = entered_at(own, pair.survival.state).fillna(own["in_at"])
            since = hours(own["made_at"]) - hours(entered)
            return np.maximum(pair.regression.predict(own.assign(made_at=entered)) - since, 0)

        return self._by_state(rows, work, np.empty(len(rows)))

    def save(self, folder: Path) -> None:
        for state, pair in self.pairs.items():
            for kind, model in pair._asdict().items():
                (folder / state / kind).mkdir(parents=True)
                model.save(folder / state / kind)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(
            {
                home.name: Pair(
                    Survival.load(home / "survival"), Regression.load(home / "regression")
                )
                for home in (folder / state for state in STATES)
                if home.exists()
            }
        )
