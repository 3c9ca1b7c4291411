"""Features of a train on its way: its own run so far, its habits, and the line ahead of it.

A train's *drift* is the delay that it adds between a report and the station that is forecast.
"""

import numpy as np
import pandas as pd

from models.forecasting.history import gather, shrunk_mean
from models.rail.lookback import (
    MINUTE,
    LookingBack,
    calendar,
    codes,
    count,
    latest,
    median,
    quantiles,
    relevant,
    tamed,
    toward,
    weighted_median,
)
from models.rail.traffic import Traffic

Features = dict[str, np.ndarray]
HABIT_RUNS = 40
# Few of a train's runs were as late as this one, so those are sought further back.
LIKE_RUNS = 100
# Each row looks back on some hundreds of cases, so this bounds the memory.
ROWS_AT_ONCE = 100_000


class ArrivalEncoder(LookingBack):
    def encode(self, rows: pd.DataFrame, history: pd.DataFrame) -> pd.DataFrame:
        history, order = relevant(history, rows), rows["made_at"].argsort(kind="stable").to_numpy()
        pieces = np.array_split(order, len(rows) // ROWS_AT_ONCE + 1)
        encoded = pd.concat([self._encode(rows.iloc[piece], history) for piece in pieces])
        return encoded.iloc[np.argsort(order)]

    def _encode(self, rows: pd.DataFrame, history: pd.DataFrame) -> pd.DataFrame:
        so_far = history[history["made_at"] <= rows["made_at"].max()]
        traffic = Traffic(rows, so_far, self.timezone)
        asked = traffic.asked
        drift = traffic.outcome - traffic.now
        leg = codes(traffic.own_section, traffic.target)
        habit = latest(leg, traffic.made, leg, traffic.known, 15)
        drifts = gather(drift, habit)
        usual = toward(0, median(drifts), count(drifts), 0.3)
        usual_now = np.nan_to_num(median(gather(traffic.now, habit)))

        minutes = _habits(traffic, leg, drift) | _route(traffic, drift, drift - usual)
        minutes |= _run(traffic, traffic.now - usual_now) | traffic.ahead()
        minutes |= _when_as_late(traffic, leg, drift, usual[asked])
        minutes |= _network(traffic, traffic.now - usual_now)
        minutes |= _stations(traffic, traffic.outcome - usual - usual_now)
        runs = minutes["runs"]
        expected = toward(np.nan_to_num(minutes["route_drift"]), minutes["drift"], runs, 0.7)
        spread = toward(1 + np.sqrt(minutes["left"]) / 2, minutes["drift_spread"], runs, 4)
        spread += 0.5 + 0.1 * np.abs(minutes["unusual"]) + 0.1 * minutes["overdue_worst"]
        troubles = ("ahead_today", "overdue_total", "network_pace", "own_pace")
        spread += 0.15 * sum(np.nan_to_num(minutes[name]).clip(0) for name in troubles)
        # A silence may be a train held up or a report gone astray. The methods learn which.
        expected += minutes["overdue"] / 2
        spread += minutes["overdue"] / 2

        features = {name: tamed(values) for name, values in minutes.items()}
        features |= calendar(rows["scheduled_at"], self.timezone)
        features |= {"is_planned": traffic.is_planned[asked], "spread": np.log(spread)}
        encoded = pd.DataFrame(features, rows.index, dtype="float32").add_prefix("x_")
        band = np.clip(np.log2(spread) * 1.5, 0, 7).astype(int).astype(str)
        return encoded.assign(
            run_id=rows["run_id"],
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
    apart = tamed(nows) - tamed(traffic.now[asked])[:, None]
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


def _when_as_late(
    traffic: Traffic, leg: np.ndarray, drift: np.ndarray, usual: np.ndarray
) -> Features:
    """How much more than usual this train has drifted from here, when about as late as now."""
    asked = traffic.asked
    found = latest(leg[asked], traffic.made[asked], leg, traffic.known, LIKE_RUNS)
    more = gather(drift, found) - usual[:, None].astype("float32")
    nows, now = gather(traffic.now, found), traffic.now[asked, None]
    alike = np.exp(-4 * (tamed(nows) - tamed(now)) ** 2)
    near = np.exp(-np.abs(nows - now) / (1 + np.abs(now) / 8))
    return {
        "drift_usual": usual,
        "like_runs_median": weighted_median(more, alike, 0.5),
        "like_runs_mean": shrunk_mean(np.clip(more, -6, 6), near, 0.7),
    }


def _route(traffic: Traffic, drift: np.ndarray, surprise: np.ndarray) -> Features:
    """How the last trains of any number have fared between the same two stations."""
    asked, made = traffic.asked, traffic.made[traffic.asked]
    pair = codes(np.where(traffic.is_planned, -traffic.next, traffic.last), traffic.target)
    found = latest(pair[asked], made, pair, traffic.known, 30)
    left = traffic.minutes_left
    drifts, surprises = gather(drift, found), gather(surprise, found)
    apart = tamed(gather(traffic.now, found)) - tamed(traffic.now[asked])[:, None]
    fastest, usual = quantiles(drifts + gather(left, found), (0.1, 0.5))
    mild = np.clip(surprises, -10, 15)
    return {
        "left": left[asked],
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
    own = latest(traffic.run[asked], before, traffic.run, reported, 12)
    earlier = gather(unusual, own)
    first = np.take_along_axis(own, np.maximum(count(earlier) - 1, 0)[:, None], axis=1)[:, 0]
    since_first = (traffic.starts[asked] - gather(traffic.starts, first)).clip(0) / MINUTE
    pace = (unusual[asked] - gather(unusual, first)) / (20 + since_first)
    gains = -np.diff(np.column_stack([unusual[asked], earlier]))
    front = latest(traffic.section[asked], before, traffic.section, reported, 1)[:, 0]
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
        "above_own_median": unusual[asked] - median(earlier[:, :6]),
        "own_pace": pace * traffic.minutes_left[asked],
        "own_steady_gain": median(gains) * traffic.stops_left[asked],
        "elapsed": (traffic.starts - traffic.departs)[asked] / MINUTE,
        "lead": np.clip((next_due - made) / MINUTE, 0, 1_440),
        "stops_left": traffic.stops_left[asked],
        "headway": np.minimum((before - gather(traffic.made, front)) / MINUTE, 120),
        "front_unusual": gather(unusual, front),
        "front_pace": gather(traffic.usual_minutes, front) - traffic.usual_minutes[asked],
    }


def _network(traffic: Traffic, unusual: np.ndarray) -> Features:
    """How all trains are running, and what their pace would cost this one on its way."""
    made = traffic.made[traffic.asked]
    found = latest(np.zeros(len(made)), made, np.zeros(len(unusual)), traffic.crossed, 100)
    weights = traffic.fading(found, made, traffic.crossed, 2.5)
    excess = gather(traffic.excess, found)
    takes = gather(traffic.usual_minutes.astype("float32").clip(2), found)
    pace = shrunk_mean(np.clip(excess, -takes / 2, takes), weights)
    pace /= np.maximum(shrunk_mean(takes, weights), 1)
    return {
        "network": 10 * shrunk_mean(np.clip(excess, -5, 20), weights),
        "network_pace": pace * traffic.minutes_left[traffic.asked],
        "network_unusual": median(gather(unusual.astype("float32"), found)),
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
