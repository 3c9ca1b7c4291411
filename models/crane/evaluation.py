"""Fits one crane, and scores each method on samples that its fit did not see."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from models.crane import reference
from models.crane.controller import COLUMNS, NETWORKS, Controller, fit_controllers

# Raise this when a change would fit some samples differently: sites then fit theirs again.
REVISION = 1
SERVED = "fuzzy"
FEWEST_SAMPLES = 8
LEAVE_ONE_OUT_UP_TO = 30
FOLDS = 5
_CHECKED_POINTS = 5
# A value this many spans beyond the middle 96% of its column is a sensor's fault, such as 65535.
_WILD_SPANS = 3


@dataclass(frozen=True)
class Fit:
    """``scores`` has ``method``, ``metric``, ``value`` and ``n``. ``digest`` marks the samples."""

    controller: Controller
    scores: pd.DataFrame
    digest: str

    def score(self, metric: str, method: str = SERVED) -> float:
        return float(self.scores.set_index(["method", "metric"])["value"][method, metric])


def digest(samples: pd.DataFrame) -> str:
    """Return a mark that changes with the samples or the method, but not with their order."""
    rows = pd.util.hash_pandas_object(samples, index=False)
    return f"{REVISION}-{rows.sum():x}"


def shortage(samples: pd.DataFrame) -> str | None:
    """Say why nothing can be learned from a crane's samples, if that is so."""
    if len(samples) < FEWEST_SAMPLES:
        return f"it has {len(samples)} of the {FEWEST_SAMPLES} different samples that a fit needs"
    for column in COLUMNS:
        if samples[column].min() == samples[column].max():
            return f"its {column} never varies"
    return None


def fit_and_score(samples: pd.DataFrame, seed: int = 0) -> Fit:
    table = _tame(samples[COLUMNS].sort_values(COLUMNS).to_numpy(float))
    count = len(table) if len(table) <= LEAVE_ONE_OUT_UP_TO else FOLDS
    fold_of = np.random.default_rng(seed).permutation(len(table)) % count
    seen = [table, *(table[fold_of != fold] for fold in range(count))]
    asked = [table, *(table[fold_of == fold] for fold in range(count))]
    controllers = fit_controllers(seen, seed)
    fitted, *held_out = map(_misses, controllers, seen, asked)

    unseen = pd.concat(held_out)
    scores = {"mae": unseen.abs().mean(), "rmse": (unseen**2).mean() ** 0.5}
    if count == len(table):
        scores["leave_one_out_mae"] = scores["mae"]
    scores["fit_mae"] = fitted.abs().mean()
    rows = [
        (method, metric, value, len(table))
        for metric, own in scores.items()
        for method, value in own.items()
    ]
    rows.append((SERVED, "scikit_fuzzy_gap", _gap(controllers[0], table), _CHECKED_POINTS))
    rows.append((SERVED, "wild_samples", len(samples) - len(table), len(samples)))
    listed = pd.DataFrame(rows, columns=["method", "metric", "value", "n"])
    return Fit(controllers[0], listed, digest(samples))


def _tame(table: np.ndarray) -> np.ndarray:
    """Drop wild rows, which would stretch the ranges until all real samples share one cell."""
    low, high = np.quantile(table, [0.02, 0.98], axis=0, method="nearest")
    reach = np.where(low < high, _WILD_SPANS * (high - low), np.inf)
    return table[((low - reach <= table) & (table <= high + reach)).all(axis=1)]


def _misses(controller: Controller, seen: np.ndarray, asked: np.ndarray) -> pd.DataFrame:
    answers = controller.predict(*asked.T[:2])
    methods = {
        SERVED: answers["power"],
        **{method: answers[f"{method}_power"] for method in NETWORKS},
        "mean": seen[:, 2].mean(),
    }
    return pd.DataFrame(methods).sub(asked[:, 2], axis=0)


def _gap(controller: Controller, table: np.ndarray) -> float:
    """Return how far scikit-fuzzy's answers lie from ours, as a share of the power's range."""
    points = table[np.linspace(0, len(table) - 1, _CHECKED_POINTS, dtype=int), :2]
    rules = controller.rules
    theirs = reference.compute(reference.control_system(rules), rules, points)
    return float(np.abs(theirs - rules(*points.T)).max() / np.ptp(controller.powers))
