"""CatBoost on the network's features and scale."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd

from models.rail.learning import outcomes_in, to_learn, to_minutes, varying

if TYPE_CHECKING:
    from catboost import CatBoostRegressor


@dataclass(frozen=True)
class Boosting:
    target: str
    model: CatBoostRegressor

    @classmethod
    def fit(cls, rows: pd.DataFrame, targets: Sequence[str], seed: int) -> Self:
        from catboost import CatBoostRegressor

        (target,) = targets
        outcomes, weights = to_learn(rows, target)
        size = min(len(rows), 8 * outcomes_in(rows))
        model = CatBoostRegressor(
            # Nearly the absolute loss, which itself stalls where most incidents tie at no delay.
            loss_function="Huber:delta=0.1",
            leaf_estimation_method="Gradient",
            leaf_estimation_iterations=1,
            # More trees for more rows: a short log is soon learned by heart.
            iterations=int(np.clip(2 * np.sqrt(size), 50, 900)),
            learning_rate=0.35,
            depth=6 if size > 20_000 else 4,
            rsm=0.5,
            bootstrap_type="Bernoulli",
            subsample=0.5,
            allow_const_label=True,
            border_count=32,
            random_seed=seed,
            allow_writing_files=False,
            logging_level="Silent",
        )
        return cls(target, model.fit(rows[varying(rows)], outcomes, sample_weight=weights))

    def predict(self, rows: pd.DataFrame) -> pd.DataFrame:
        return to_minutes(rows, self.target, self.model.predict(rows[self.model.feature_names_]))

    def save(self, folder: Path) -> None:
        self.model.save_model(str(folder / f"{self.target}.cbm"))

    @classmethod
    def load(cls, folder: Path) -> Self:
        from catboost import CatBoostRegressor

        (path,) = folder.glob("*.cbm")
        return cls(path.stem, CatBoostRegressor().load_model(blob=path.read_bytes()))
