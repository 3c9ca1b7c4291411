"""CatBoost as both kinds of dwell model use it."""

from pathlib import Path
from typing import Any

import numpy as np

TREES_FILE = "trees.cbm"


def fit_trees(pool: Any, boxes: int, loss: str, **options: Any) -> Any:
    from catboost import CatBoost

    settings = {
        "loss_function": loss,
        # Fewer and smaller trees for fewer boxes: a short log is soon learned by heart.
        "iterations": int(np.clip(np.sqrt(boxes) / 2, 10, 100)),
        "depth": int(np.clip(np.log10(boxes) * 2 - 3, 2, 6)),
        "learning_rate": 0.16,
        "l2_leaf_reg": 20,
        "border_count": 32,
        "leaf_estimation_iterations": 1,
        "bootstrap_type": "No",
        "random_strength": 0,
        "allow_const_label": True,
        "allow_writing_files": False,
        "logging_level": "Silent",
    }
    return CatBoost(settings | options).fit(pool)


def save_trees(trees: Any, folder: Path) -> None:
    if trees is not None:
        trees.save_model(str(folder / TREES_FILE))


def load_trees(folder: Path) -> Any:
    from catboost import CatBoost

    path = folder / TREES_FILE
    return CatBoost().load_model(blob=path.read_bytes()) if path.exists() else None
