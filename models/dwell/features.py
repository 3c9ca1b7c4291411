"""What the paper's regression and the survival model both know of a box at ``made_at``."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from models.dwell.gate import Calendar
from models.dwell.stays import NUMBERS, hours


@dataclass(frozen=True)
class Place:
    timezone: str
    country: str | None


def usual_free_hours(rows: pd.DataFrame, state: str) -> float | None:
    """Return the usual time from discharge to the due date, if a state may use due dates.

    As in the paper, IN may not: the date tends to arrive with the release, and a log does not say
    when it was first known.
    """
    free = hours(rows["due_at"]) - hours(rows["in_at"])
    return None if state == "IN" or np.isnan(free).all() else float(np.nanmedian(free))


def describe(rows: pd.DataFrame, place: Place, free_hours: float | None) -> dict[str, np.ndarray]:
    made_at, in_at = hours(rows["made_at"]), hours(rows["in_at"])
    calendar = Calendar.around(made_at, place.timezone, place.country)
    now = calendar.places(made_at)
    features = {name: rows[name].to_numpy(float, na_value=np.nan) for name in NUMBERS}
    features |= {
        "weekday": calendar.week_hour[now] // 24,
        "hour": calendar.week_hour[now] % 24,
        "holiday": calendar.is_holiday[now],
        "elapsed_hours": made_at - in_at,
    }
    for name, step in (("released", "customs_released_at"), ("advised", "pickup_advised_at")):
        since = made_at - hours(rows[step])
        # Past rows carry their whole story, of which a later step was not known yet.
        features[f"{name}_hours"] = np.where(since >= 0, since, np.nan)
    if free_hours is not None:
        due_at = hours(rows["due_at"])
        features["due_hours"] = np.where(np.isnan(due_at), in_at + free_hours, due_at) - made_at
    return features


def outcomes(rows: pd.DataFrame, until: pd.Timestamp) -> tuple[np.ndarray, np.ndarray]:
    """Return the hours that each box stayed on, up to ``until``, and whether it has left."""
    has_left = (rows["out_at"] <= until).to_numpy()
    return hours(rows["out_at"].where(has_left, until)) - hours(rows["made_at"]), has_left
