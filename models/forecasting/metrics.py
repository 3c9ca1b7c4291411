"""Scores of forecasts against outcomes."""

from collections.abc import Iterable

import numpy as np
import pandas as pd


def score(rows: pd.DataFrame, tolerances: Iterable[float] = ()) -> dict[str, float]:
    """Score ``forecast``, and ``p10`` to ``p90`` if given, against ``actual``."""
    actual = rows["actual"].to_numpy(float)
    error = rows["forecast"].to_numpy(float) - actual
    variance = actual.var() or np.nan
    scores = {
        "mae": np.abs(error).mean(),
        "rmse": np.sqrt((error**2).mean()),
        "bias": error.mean(),
        "r2": 1 - (error**2).mean() / variance,
        "explained_variance": 1 - error.var() / variance,
    }
    scores |= {f"within_{limit:g}h": (np.abs(error) <= limit).mean() for limit in tolerances}
    if "p10" in rows:
        scores["coverage"] = rows["actual"].between(rows["p10"], rows["p90"]).mean()
        scores["range_width"] = (rows["p90"] - rows["p10"]).mean()
    return {name: float(value) for name, value in scores.items()}
