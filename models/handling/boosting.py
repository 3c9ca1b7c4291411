"""CatBoost on how far each call is from its base, a model for each target."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd

from models.handling.learning import log_ratios, to_hours, varying

if TYPE_CHECKING:
    from catboost import CatBoostRegressor


@dataclass(frozen=True)
class Boosting:
    models: dict[str, CatBoostRegressor]

    @classmethod
    def fit(cls, rows: pd.DataFrame, targets: Sequence[str], seed: int) -> Self:
        from catboost import CatBoostRegressor

        names = varying(rows, "c_")
        features = rows[varying(rows, "x_") + names]
        ratios, weights = log_ratios(rows, targets)
        models = {}
        for column, target in enumerate(targets):
            is_known = ~np.isnan(ratios[:, column])
            count = is_known.sum()
            model = CatBoostRegressor(
                loss_function="Huber:delta=0.1",
                # More trees for more calls: a short log is soon learned by heart.
                iterations=int(np.clip(6 * np.sqrt(count), 50, 1_200)),
                learning_rate=0.04,
                depth=6 if count > 3_000 else 4,
                border_count=64,
                cat_features=names,
                one_hot_max_size=12,
                max_ctr_complexity=1,
                random_seed=seed,
                allow_const_label=True,
                allow_writing_files=False,
                logging_level="Silent",
            )
            models[target] = model.fit(
                features[is_known],
                ratios[is_known, column],
                sample_weight=weights[is_known, column],
            )
        return cls(models)

    def predict(self, rows: pd.DataFrame) -> pd.DataFrame:
        ratios = [model.predict(rows[model.feature_names_]) for model in self.models.values()]
        return to_hours(rows, list(self.models), np.column_stack(ratios))

    def save(self, folder: Path) -> None:
        for target, model in self.models.items():
            model.save_model(str(folder / f"{target}.cbm"))

    @classmethod
    def load(cls, folder: Path) -> Self:
        from catboost import CatBoostRegressor

        paths = sorted(folder.glob("*.cbm"))
        return cls(
            {path.stem: CatBoostRegressor().load_model(blob=path.read_bytes()) for path in paths}
        )
