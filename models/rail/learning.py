"""The scale on which the network and the trees learn.

Both learn how far an outcome lies from the encoder's ``base``, in ``spread``s and through arcsinh.
That tames a day of snow and, being monotone, leaves the median where it is. Rows weigh as much as
their spread, so that the loss still counts minutes.
"""

import numpy as np
import pandas as pd

# A few thousand spreads. Whatever a method makes of strange inputs, its minutes stay finite.
FURTHEST = 8.0


def on_scale(rows: pd.DataFrame, minutes: pd.Series | float) -> np.ndarray:
    return np.arcsinh((minutes - rows["base"]) / rows["spread"]).to_numpy("float32")


def to_learn(rows: pd.DataFrame, target: str) -> tuple[np.ndarray, np.ndarray]:
    """Return the outcomes and their weights."""
    weights = rows["spread"] / rows["spread"].mean()
    return on_scale(rows, rows[target]), weights.to_numpy("float32")


def to_minutes(rows: pd.DataFrame, target: str, learned: np.ndarray) -> pd.DataFrame:
    distance = np.sinh(np.clip(learned.astype(float), -FURTHEST, FURTHEST))
    return (rows["base"] + rows["spread"] * distance).to_frame(target)


def outcomes_in(rows: pd.DataFrame) -> int:
    """Count the outcomes that the rows can teach. All rows of one run have the same."""
    return rows["run_id"].nunique() if "run_id" in rows else len(rows)


def varying(rows: pd.DataFrame) -> list[str]:
    """Name the features that there is something to learn from, or else any one."""
    features = rows.filter(regex="^x_")
    return list(features.columns[features.max() > features.min()]) or [features.columns[0]]
