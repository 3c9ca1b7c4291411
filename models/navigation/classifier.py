"""A small CatBoost classifier of numbered classes."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np

if TYPE_CHECKING:
    from catboost import CatBoostClassifier


@dataclass(frozen=True)
class Classifier:
    model: CatBoostClassifier

    @classmethod
    def fit(cls, features: np.ndarray, classes: np.ndarray, seed: int) -> Self | None:
        """Return nothing if there is no difference to learn."""
        from catboost import CatBoostClassifier

        if len(np.unique(classes)) < 2 or not np.ptp(features, axis=0).any():
            return None
        # Shallow trees: thousands of minutes are only a few dozen stops.
        model = CatBoostClassifier(
            loss_function="MultiClass",
            iterations=60,
            learning_rate=0.2,
            depth=3,
            border_count=32,
            random_seed=seed,
            allow_writing_files=False,
            logging_level="Silent",
        )
        return cls(model.fit(features, classes))

    def predict(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return each row's likeliest class, and its chance."""
        chances = self.model.predict_proba(features)
        return self.model.classes_[chances.argmax(axis=1)], chances.max(axis=1)

    def save(self, path: Path) -> None:
        self.model.save_model(str(path))

    @classmethod
    def load(cls, path: Path) -> Self | None:
        if not path.exists():
            return None
        from catboost import CatBoostClassifier

        return cls(CatBoostClassifier().load_model(blob=path.read_bytes()))
