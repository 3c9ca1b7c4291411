"""Why a box's forecast differs from the usual one in its state, from SHAP values."""

import numpy as np
import pandas as pd

from models.dwell.survival import Survival

_REASONS = {
    "cargo": ("cargo",),
    "owner": ("owner",),
    "owner's recent pick-ups": ("owner_recent_stay", "owner_idle_hours", "owner_backlog_hours"),
    "kind of box": ("type", "size_ft", "is_reefer", "weight_kg"),
    "carrier and origin": ("route",),
    "day and hour": ("weekday", "hour", "holiday"),
    "time in the yard": ("elapsed_hours",),
    "customs release": ("released_hours",),
    "pick-up advice": ("advised_hours",),
    "due date": ("due_hours", "due_in_bins"),
}
MOST_REASONS = 3
_LEAST_HOURS = 0.1


def hours_added(model: Survival, rows: pd.DataFrame, history: pd.DataFrame) -> pd.DataFrame:
    """Return, for each reason, the forecast less what it would be without that SHAP value."""
    if model.trees is None:
        return pd.DataFrame(index=rows.index, dtype=float)
    from catboost import Pool

    watch, design = model.inputs(rows, history)
    names = model.trees.feature_names_
    shap = model.trees.get_feature_importance(Pool(design, feature_names=names), type="ShapValues")
    whole = shap.sum(axis=1)

    def median(shifts: np.ndarray) -> np.ndarray:
        return model.shifted(shifts, watch).quantiles((0.5,))[:, 0]

    forecast = median(whole)
    added = {
        reason: forecast - median(whole - shap[:, :-1] @ np.isin(names, features))
        for reason, features in _REASONS.items()
    }
    return pd.DataFrame(added, rows.index)


def reasons(model: Survival, rows: pd.DataFrame, history: pd.DataFrame) -> list[str | None]:
    """Return each row's largest reasons, as in "owner +31.0 h; cargo -9.5 h"."""
    added = hours_added(model, rows, history)
    texts = []
    for own in added.to_numpy():
        largest = [
            at for at in np.argsort(-abs(own))[:MOST_REASONS] if abs(own[at]) >= _LEAST_HOURS
        ]
        texts.append("; ".join(f"{added.columns[at]} {own[at]:+.1f} h" for at in largest) or None)
    return texts
