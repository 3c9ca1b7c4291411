"""Features of a train on its way: its own run so far, its habits, and the line ahead of it.

A train's *drift* is the delay that it adds between a report and the station that is forecast.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from models.forecasting.history import gather, shrunk_mean
from models.forecasting.storage import SavedAsJson
from models.rail.lookback import (
    MINUTE,
    calendar,
    codes,
    count,
    latest,
    median,
    quantiles,
    relevant,
    toward,
)
from models.rail.traffic import Traffic

Features = dict[str, np.ndarray]
HABIT_RUNS = 40


@dataclass(frozen=True)
class ArrivalEncoder(SavedAsJson):
    timezone: str

    @classmethod
    def fit(cls, history: pd.DataFrame, targets: Sequence[str], *, timezone: str) -> Self:
        return cls(timezone)

    def encode(self, rows: pd.DataFrame, history: pd.DataFrame) -> pd.DataFrame:
        traffic = Traffic(rows, relevant(history, rows), self.timezone)
        asked = traffic.asked
        drift = traffic.outcome - traffic.now
        leg = codes(traffic.own_section, traffic.target)
        habit = latest(leg, traffic.made, leg, traffic.known, 15)
        drifts = gather(drift, habit)
        usual = toward(0, median(drifts), count(drifts), 0.3)
        usual_now = np.nan_to_num(median(gather(traffic.now, habit)))

        minutes = _habits(traffic, leg, drift) | _route(traffic, drift, drift - usual)
        minutes |= _run(traffic, traffic.now - usual_now) | traffic.ahead()
        minutes |= _stations(traffic, traffic.outcome - usual - usual_now)
        runs = minutes["runs"]
        expected = toward(np.nan_to_num(minutes["route_drift"]), minutes["drift"], runs, 0.7)
        spread = toward(1 + np.sqrt(minutes["left"]) / 2, minutes["drift_spread"], runs, 4)
        spread += 0.5 + 0.1 * np.abs(minutes["unusual"]) + 0.1 * minutes["overdue_worst"]
        # A silence may be a train held up or a report gone astray. The methods learn which.
        expected += minutes["overdue"] / 2
        spread += minutes["overdue"] / 2

        features = {name: np.arcsinh(values / 3) for name, values in minutes.items()}
        features |= calendar(rows["scheduled_at"], self.timezone)
        features |= {"is_planned": traffic.is_planned[asked], "spread": np.log(spread)}
        encoded = pd.DataFrame(features, rows.index, dtype="float32").add_prefix("x_")
        band = np.clip(np.log2(spread) * 1.5, 0, 7).astype(int).astype(str)
        return encoded.assign(
            persistence=minutes["now"].astype(float),
            persistence_drift=minutes["now"] + np.nan_to_num(minutes["drift"]),
            base=minutes["now"] + expected,
            spread=spread,
            situation=np.where(traffic.is_planned[asked], "planned ", "under way ") + band,
        )


def _habits(traffic: Traffic, leg: np.ndarray, drift: np.ndarray) -> Features:
    """How this train has fared from here on its last runs."""
    asked = traffic.asked
    found = latest(leg[asked], traffic.made[asked], leg, traffic.known, HABIT_RUNS)
    drifts, nows = gather(drift, found), gather(traffic.now, found)
    least, low, middle, high = quantiles(drifts, (0.1, 0.25, 0.5, 0.75))
    misses = np.clip(drifts - middle[:, None], -10, 10)
    apart = np.arcsinh(nows / 3) - np.arcsinh(traffic.now[asked] / 3)[:, None]
    days = np.round((traffic.due[asked, None] - gather(traffic.due, found)) / 86_400)
    recency = np.exp2(-np.arange(HABIT_RUNS, dtype="float32") / 3)
    return {
        "runs": count(drifts),
        "drift": middle,
        "drift_least": least - middle,
        "drift_low": low - middle,
        "drift_high": high - middle,
        "drift_spread": np.maximum(high - low, 0),
        "drift_last": misses[:, 0],
        "drift_lately": shrunk_mean(misses, np.broadcast_to(recency, misses.shape)),
        "drift_this_week": median(drifts[:, :7]) - middle,
        "drift_when_as_late": shrunk_mean(misses, np.exp(-4 * apart**2)),
        "drift_on_this_weekday": shrunk_mean(misses, days % 7 == 0),
        "usual_now": median(nows),
        "usual_outcome": median(drifts + nows),
        "usual_outcome_from_here": median(drifts + nows) - middle - traffic.now[asked],
        "usual_next_gain": traffic.usual_gain[asked],
    }


def _route(traffic: Traffic, drift: np.ndarray, surprise: np.ndarray) -> Features:
    """How the last trains of any number have fared between the same two stations."""
    asked, made = traffic.asked, traffic.made[traffic.asked]
    pair = codes(np.where(traffic.is_planned, -traffic.next, traffic.last), traffic.target)
    found = latest(pair[asked], made, pair, traffic.known, 30)
    left = ((traffic.due - traffic.starts) / MINUTE).astype("float32")
    drifts, surprises = gather(drift, found), gather(surprise, found)
    apart = np.arcsinh(gather(traffic.now, found) / 3) - np.arcsinh(traffic.now[asked] / 3)[:, None]
    fastest, usual = quantiles(drifts + gather(left, found), (0.1, 0.5))
    mild = np.clip(surprises, -10, 15)
    return {
        "left": np.maximum(left[asked], 0),
        "route_drift": median(drifts),
        "route_slack": left[asked] - usual,
        "route_most_slack": left[asked] - fastest,
        "route_when_as_late": shrunk_mean(mild, np.exp(-2 * apart**2)),
        "route_lately": shrunk_mean(surprises, traffic.fading(found, made, traffic.known, 1), 0.5),
        "route_today": shrunk_mean(mild, traffic.fading(found, made, traffic.known, 8)),
        "route_persistent": median(surprises),
    }


def _run(traffic: Traffic, unusual: np.ndarray) -> Features:
    """This run so far, and the train in front of it."""
    asked, made = traffic.asked, traffic.made[traffic.asked]
    now, reported = traffic.now[asked], traffic.reported
    before = np.where(traffic.is_planned[asked], made, traffic.passed[asked]) - 1
    own = latest(traffic.run[asked], before, traffic.run, reported, 6)
    earlier = gather(unusual, own)
    front = latest(traffic.section[asked], before, traffic.section, reported, 1)[:, 0]
    network = latest(np.zeros(len(made)), made, np.zeros(len(reported)), traffic.crossed, 60)
    next_due = np.where(
        traffic.is_planned, traffic.departs, traffic.passed + traffic.usual_minutes * MINUTE
    )[asked]
    return {
        "now": now,
        "overdue": np.nan_to_num((made - next_due) / MINUTE).clip(0),
        "unusual": unusual[asked],
        "gained_last": unusual[asked] - earlier[:, 0],
        "gained_before": earlier[:, 0] - earlier[:, 1],
        "gained_earlier": earlier[:, 1] - earlier[:, 3],
        "above_own_median": unusual[asked] - median(earlier),
        "elapsed": (traffic.starts - traffic.departs)[asked] / MINUTE,
        "lead": np.clip((next_due - made) / MINUTE, 0, 1_440),
        "stops_left": traffic.stops_left[asked],
        "headway": np.minimum((before - gather(traffic.made, front)) / MINUTE, 120),
        "front_unusual": gather(unusual, front),
        "front_pace": gather(traffic.usual_minutes, front) - traffic.usual_minutes[asked],
        "network": 10
        * shrunk_mean(
            np.clip(gather(traffic.excess, network), -5, 20),
            traffic.fading(network, made, traffic.crossed, 3),
        ),
    }


def _stations(traffic: Traffic, surprise: np.ndarray) -> Features:
    """How late the last trains came in, at the station forecast and where this one starts."""
    asked, made = traffic.asked, traffic.made[traffic.asked]
    arrived = np.where(traffic.stops_left == 1, traffic.known, np.nan)
    features = {}
    for name, station in (("target", traffic.target), ("next", traffic.next)):
        found = latest(station[asked], made, traffic.target, arrived, 8)
        weights = traffic.fading(found, made, arrived, 2)
        features[f"{name}_arrivals"] = shrunk_mean(
            np.clip(gather(surprise, found), -10, 90), weights
        )
    return features
