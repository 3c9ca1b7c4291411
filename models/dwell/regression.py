"""The paper's model: a CatBoost regression of the hours left, on the boxes that have left.

It learns their logarithm. On plain hours it would aim at the mean, and lose on absolute error for
that reason alone.
"""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from models.dwell.features import Place, describe, outcomes, usual_free_hours
from models.dwell.stays import BOX, CARGO_CODES, OWNER_CODES, on_entering
from models.dwell.trees import fit_trees, load_trees, save_trees

# The ablation: what each rival is told of the cargo and its owner.
TEXT_INPUTS: dict[str, tuple[str, ...]] = {
    "no_text": (),
    "raw_text": ("cargo_text", "owner_text"),
    **{
        f"codes_level_{level}": (*CARGO_CODES[:level], *OWNER_CODES[:level], "owner_size")
        for level in (1, 2, 3)
    },
}
_NUMBERS = ("size_ft", "is_reefer", "weekday", "holiday", "elapsed_hours", "due_hours")


@dataclass(frozen=True)
class Regression:
    place: Place
    classes: Sequence[str]
    free_hours: float | None
    typical: float
    trees: Any = None

    @classmethod
    def fit(
        cls, visits: pd.DataFrame, state: str, until: pd.Timestamp, place: Place, method: str
    ) -> Self:
        from catboost import Pool

        rows = on_entering(visits[visits["out_at"] <= until], state)
        left = np.log1p(outcomes(rows, until)[0])
        classes = [name for name in (*BOX, *TEXT_INPUTS[method]) if rows[name].nunique() > 1]
        known = (place, classes, usual_free_hours(rows, state), float(left.mean()))
        inputs = cls(*known).inputs(rows)
        if not classes and (inputs.nunique() < 2).all():
            return cls(*known)
        pool = Pool(inputs, left, cat_features=classes)
        # The rows are in order of time, so CatBoost need not try several orders for its classes.
        options = {"one_hot_max_size": 64, "max_ctr_complexity": 1, "has_time": True}
        return cls(*known, fit_trees(pool, len(rows), "RMSE", **options))

    def inputs(self, rows: pd.DataFrame) -> pd.DataFrame:
        numbers = pd.DataFrame(describe(rows, self.place, self.free_hours), rows.index)
        classes = {name: rows[name].astype("str").fillna("") for name in self.classes}
        return numbers.filter(_NUMBERS).assign(**classes).astype(dict.fromkeys(classes, "category"))

    def predict(self, rows: pd.DataFrame) -> np.ndarray:
        """Return the hours left, for rows made as their state began."""
        logs = self.typical if self.trees is None else self.trees.predict(self.inputs(rows))
        return np.broadcast_to(np.maximum(np.expm1(logs), 0), len(rows))

    def save(self, folder: Path) -> None:
        state = {**vars(self), "place": asdict(self.place), "trees": None}
        (folder / "regression.json").write_text(json.dumps(state))
        save_trees(self.trees, folder)

    @classmethod
    def load(cls, folder: Path) -> Self:
        state = json.loads((folder / "regression.json").read_text())
        return cls(**state | {"place": Place(**state["place"]), "trees": load_trees(folder)})
