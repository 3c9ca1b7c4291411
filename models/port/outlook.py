"""The berth plan played forward: late ships, long stays, and the queue that they cause.

Calls are rows of `handling_features` with their berth's ``capacity``, and a ``forecast``, ``p10``
and ``p90`` of their hours at berth.
"""

import numpy as np
import pandas as pd

from models.dwell.stays import HOUR, hours
from models.forecasting.chances import at_levels, chance_of_passing, even_levels
from models.port.berths import BERTH, by_berth, successors
from models.port.calibration import calibrated_in_turn

DRAWS = 500
RECENT_ARRIVALS, FEWEST_ARRIVALS = 1_000, 20
# A plan this overdue, which a later ship has overtaken, was most likely dropped.
OVERTAKEN_AFTER_HOURS = 24
# A ship has most likely left unreported once its berth has been filled more times than this since.
MOST_TURNS_BESIDE = 2
# A ship further from its plan than this had its plan moved, and the log did not follow.
MOST_HOURS_OFF_PLAN = 72
# Leaving as the window opens is no overrun, whatever the rounding of hours.
_ON_THE_DOT = 1e-6


def moments(since_1970: np.ndarray) -> pd.DatetimeIndex:
    return pd.to_datetime(np.round(since_1970 * 60), unit="m", utc=True)


def _lateness(history: pd.DataFrame) -> np.ndarray:
    """Return evenly spaced quantiles of the hours by which recent ships missed their plan."""
    late = hours(history["berthed_at"]) - hours(history["planned_berthing_at"])
    late = late[np.abs(late) <= MOST_HOURS_OFF_PLAN][-RECENT_ARRIVALS:]
    return (
        np.quantile(late, even_levels(DRAWS)) if len(late) >= FEWEST_ARRIVALS else np.zeros(DRAWS)
    )


def _arrivals(
    calls: pd.DataFrame, history: pd.DataFrame, now: float, random: np.random.Generator
) -> np.ndarray:
    """Draw when each ship is ready to berth. One that has berthed is certain."""
    late = np.empty((len(calls), DRAWS))
    for terminal, own in calls.groupby(calls["terminal"].fillna("")):
        late[own.index] = _lateness(history[history["terminal"].fillna("") == terminal])
    ready = hours(calls["planned_berthing_at"])[:, None] + random.permuted(late, axis=1)
    berthed = hours(calls["berthed_at"])[:, None]
    return np.where(np.isnan(berthed), np.maximum(ready, now), berthed)


def _holds_a_place(calls: pd.DataFrame, history: pd.DataFrame, now: float) -> np.ndarray:
    """Tell the calls that need their berth from those that the log has forgotten to close."""
    past = {tuple(own[BERTH].fillna("").iloc[0]): own for own in by_berth(history)}
    holds = calls["berth"].notna().to_numpy(copy=True)
    for own in by_berth(calls):
        others = past.get(tuple(own[BERTH].fillna("").iloc[0]), history.head(0))
        planned, berthed = hours(own["planned_berthing_at"]), hours(own["berthed_at"])
        is_overtaken = (planned[:, None] < hours(others["planned_berthing_at"])).any(axis=1)
        is_dropped = np.isnan(berthed) & is_overtaken & (planned < now - OVERTAKEN_AFTER_HOURS)
        later = (berthed[:, None] < hours(others["berthed_at"])).sum(axis=1)
        holds[own.index] = ~is_dropped & (later <= MOST_TURNS_BESIDE * own["capacity"])
    return holds


def _next_ships(calls: pd.DataFrame, due: np.ndarray) -> np.ndarray:
    """Return the label of the call that needs the place of each of one berth's calls, or -1."""
    capacity, moored = calls["capacity"].iloc[0], calls["berthed_at"].count()
    stays = calls["forecast"].to_numpy()
    # If more lie there now than it usually takes, those that stay longest hold its places.
    crowd = np.argsort(-(due + stays)[:moored])
    queue = np.append(crowd[:capacity], np.arange(moored, len(calls)))
    after = successors(due[queue], stays[queue], capacity)
    following = np.full(len(calls), moored if moored < len(calls) else -1)
    following[queue] = np.where(after < 0, -1, queue[after])
    return np.append(calls.index, -1)[following]


def look_ahead(
    calls: pd.DataFrame, history: pd.DataFrame, as_of: pd.Timestamp, seed: int = 0
) -> pd.DataFrame:
    """Return each open call's likely times, its next window, and the chance of overrunning it.

    Args:
        history: The calls that have berthed, oldest first.
    """
    calls = calls.sort_values(["berthed_at", "planned_berthing_at", "entity_id"], ignore_index=True)
    now, random = as_of.timestamp() / 3600, np.random.default_rng(seed)
    starts = _arrivals(calls, history, now, random)
    stays = at_levels(calls, random.permuted(np.tile(even_levels(DRAWS), (len(calls), 1)), axis=1))
    due = hours(calls["berthed_at"].fillna(calls["planned_berthing_at"].clip(lower=as_of)))

    following, is_queued = np.full(len(calls), -1), _holds_a_place(calls, history, now)
    for own in by_berth(calls[is_queued]):
        following[own.index] = _next_ships(own, due[own.index])
        moored, planned = np.split(own.index.to_numpy(), [own["berthed_at"].count()])
        _wait_for_room(starts, stays, moored, planned, own["capacity"].iloc[0])

    next_calls = calls.reindex(following).reset_index(drop=True)
    window = hours(next_calls["planned_berthing_at"])
    chance = chance_of_passing(calls, window[:, None] - starts).mean(axis=1)
    chance = np.select([window <= now, ~np.isnan(window), is_queued], [1, chance, 0], np.nan)
    low, middle, high = np.quantile(np.maximum(starts + stays, now), [0.1, 0.5, 0.9], axis=1)
    return pd.DataFrame(
        {
            "call_id": calls["entity_id"],
            "likely_berthing_at": moments(np.median(starts, axis=1)),
            "likely_departure_at": moments(middle),
            "departure_p10_at": moments(low),
            "departure_p90_at": moments(high),
            "next_call_id": next_calls["entity_id"],
            "next_window_at": next_calls["planned_berthing_at"],
            "raw_chance": chance,
        }
    )


def _wait_for_room(
    starts: np.ndarray, stays: np.ndarray, moored: np.ndarray, planned: np.ndarray, capacity: int
) -> None:
    """Hold back each planned ship's start, in every draw, until its berth has a free place."""
    ends = np.vstack([np.full((capacity, DRAWS), -np.inf), starts[moored] + stays[moored]])
    free_at, draws = np.sort(ends, axis=0)[-capacity:], np.arange(DRAWS)
    for ship in planned:
        place = free_at.argmin(axis=0)
        starts[ship] = np.maximum(starts[ship], free_at[place, draws])
        free_at[place, draws] = starts[ship] + stays[ship]


def backtest(calls: pd.DataFrame) -> pd.DataFrame:
    """Return the chance that each past call would have been given as it berthed, and its outcome.

    ``rough_hours`` stands for the stays of the ships around it, and must need nothing that was
    unknown then. A window that had begun already is left out: that needs no forecast.
    """
    calls = calls.sort_values(["berthed_at", "entity_id"], ignore_index=True)
    starts, planned = hours(calls["berthed_at"]), hours(calls["planned_berthing_at"])
    limits = np.full(len(calls), np.nan)
    for own in by_berth(calls):
        ships = own.index.to_numpy()
        after = successors(starts[ships], own["rough_hours"].to_numpy(), own["capacity"].iloc[0])
        limits[ships] = np.where(after < 0, np.nan, planned[ships[after]] - starts[ships])
    tested = calls[["entity_id", "made_at"]].assign(
        raw_chance=chance_of_passing(calls, limits[:, None])[:, 0],
        known_at=moments(starts + limits),
        happened=calls["berth_hours"] > limits + _ON_THE_DOT,
    )[(limits > 0) & calls["berth_hours"].notna() & calls["forecast"].notna()]
    return tested.assign(chance=calibrated_in_turn(tested))


def outcomes(issued: pd.DataFrame, calls: pd.DataFrame, as_of: pd.Timestamp) -> pd.DataFrame:
    """Set issued chances beside what came of them, by the windows as they stood then."""
    renamed = calls.set_index("entity_id")["former_call_ids"].dropna().explode()
    current = issued["call_id"].map(dict(zip(renamed, renamed.index, strict=True)))
    rows = issued.assign(entity_id=current.astype("str").fillna(issued["call_id"]))
    rows = rows[(rows["next_window_at"] > rows["made_at"]) & (rows["next_window_at"] <= as_of)]
    rows = rows.merge(calls[["entity_id", "berthed_at", "berth_hours", "berth_hours_spent"]])
    limits = (rows["next_window_at"] - rows["berthed_at"]) / HOUR + _ON_THE_DOT
    happened = rows["berth_hours"].fillna(rows["berth_hours_spent"]) > limits
    return rows.assign(happened=happened)[happened | rows["berth_hours"].notna()]
