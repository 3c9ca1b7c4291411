"""Competition for cranes and berths: the work that earlier ships still have to do.

It is judged from their berthing times and expected hours alone, never from when they really
left. A ship that has berthed looks at actual berthings, and a planned one at the plan.
"""

import numpy as np
import pandas as pd

from models.forecasting.history import gather, latest_before
from models.handling.calls import DAY, HOUR


def _ahead(calls: pd.DataFrame, log: pd.DataFrame, by: list[str], depth: int) -> list[np.ndarray]:
    """Return the hours since each earlier ship berthed, its expected hours and its volume."""
    ahead = np.full((len(calls), depth), -1)
    since = np.full(ahead.shape, np.nan)
    own_places = pd.Index(log["entity_id"]).get_indexer(calls["entity_id"])
    for timeline, uses in (("berthed", ~calls["is_planned"]), ("planned", calls["is_planned"])):
        start, times = calls["start"][uses].to_numpy(), log[timeline].to_numpy()
        found = latest_before(calls[uses], start, log, times, by=by, depth=depth)
        found[found == own_places[uses, None]] = -1
        ahead[uses], since[uses] = found, (start[:, None] - gather(times, found)) / HOUR
    return [since, *(gather(log[name].to_numpy(), ahead) for name in ("expected_hours", "volume"))]


def congestion(calls: pd.DataFrame, log: pd.DataFrame) -> dict[str, np.ndarray]:
    """Return measures of the work ahead of each call, at its terminal and at its berth."""
    own_hours = calls["expected_hours"].to_numpy()
    since, hours, volume = _ahead(calls, log, ["terminal"], 24)
    left = np.maximum(hours - since, 0)
    # The others' moves an hour, averaged over this ship's stay.
    shared = np.nansum(np.minimum(left, own_hours[:, None]) * volume / hours, axis=1) / own_hours
    features = {
        "ships_working": (left > 0).sum(axis=1).astype(float),
        "work_ahead": np.log1p(np.nansum(left * volume / hours, axis=1)),
        "rate_of_others": np.log1p(shared),
        "volume_last_day": np.log1p(np.nansum(volume * (since < DAY / HOUR), axis=1)),
        "since_last_berthing": np.log1p(np.fmin.reduce(since, axis=1)),
    }
    since, hours, volume = _ahead(calls, log, ["terminal", "berth"], 5)
    return features | {
        "berth_work_ahead": np.log1p(np.nansum(np.maximum(hours - since, 0) * volume / hours, 1)),
        "berth_hours_ahead": np.arcsinh(np.fmax.reduce(hours - since, axis=1)),
    }
