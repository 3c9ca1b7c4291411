"""The chance that a box is not ashore and released before its train leaves.

The wait from discharge to release follows one Kaplan-Meier curve, in the hours that customs works.
Each owner's boxes run along it at a pace of their own, shrunk towards the port's (a gamma frailty).
Boxes are rows of `connection_features`; a booked one also has its train's minutes late as
``forecast``, ``p10`` and ``p90``, which are 0 where there is only the timetable.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from models.dwell import curves
from models.dwell.censored import Durations
from models.dwell.features import Place
from models.dwell.gate import GateClock
from models.dwell.owners import with_owners
from models.dwell.stays import HOUR, hours
from models.forecasting.chances import at_levels, even_levels
from models.forecasting.scales import Differences
from models.forecasting.splits import Split
from models.port.outlook import moments

FEWEST_RELEASES = 30
MEMORY = pd.Timedelta(days=180)
# An owner counts as having had this many more releases, at the port's pace.
PRIOR_RELEASES = 10
LEVELS = even_levels(9)
DAY = pd.Timedelta(days=1)
RANGE = ["forecast", "p10", "p90"]


@dataclass(frozen=True)
class Releases:
    """How long releases took, as known at one moment.

    Attributes:
        curve: The chance of still being held, for a box that was held at its discharge.
        held_share: The share of boxes that were.
        landings: Quantiles of the hours from a ship's berthing to a box's discharge.
    """

    clock: GateClock
    curve: np.ndarray
    paces: pd.Series
    held_share: float
    landings: np.ndarray

    @classmethod
    def fit(cls, boxes: pd.DataFrame, moment: pd.Timestamp, place: Place) -> Self | None:
        """Return None if there were too few releases."""
        boxes = boxes[boxes["in_at"].between(moment - MEMORY, moment) & ~boxes["is_empty"]]
        held = with_owners(boxes[~(boxes["released_at"] <= boxes["in_at"])])
        is_over = (held["released_at"] <= moment).to_numpy()
        if is_over.sum() < FEWEST_RELEASES:
            return None
        starts, ends = hours(held["in_at"]), hours(held["released_at"].where(is_over, moment))
        clock = GateClock.fit(ends[is_over], place.timezone, place.country)
        waits = clock.from_(starts).gate_hours((ends - starts)[:, None])[:, 0]
        done = Durations.of(waits, is_over)
        shares = np.append(0, done.shares)[np.searchsorted(done.values, curves.EDGES)]
        # No wait is impossible for being longer than any seen so far.
        curve = np.maximum(1 - shares, np.exp(-curves.EDGES / done.values[-1]) / len(held))
        expected = np.interp(waits, curves.EDGES, -np.log(curve))
        owners = pd.DataFrame({"seen": is_over, "expected": expected}, held["owner"].astype("str"))
        sums = owners.groupby(level=0).sum() + PRIOR_RELEASES
        landed = ((boxes["in_at"] - boxes["ship_due_at"]) / HOUR).dropna().clip(lower=0)
        landings = np.quantile(landed, LEVELS) if len(landed) else np.zeros(len(LEVELS))
        return cls(clock, curve, sums["seen"] / sums["expected"], len(held) / len(boxes), landings)

    def forecast(self, boxes: pd.DataFrame, cutoff_hours: float) -> pd.DataFrame:
        """Return ``chance`` and ``likely_release_at`` for boxes that wait at their ``made_at``."""
        now, landed = hours(boxes["made_at"])[:, None], hours(boxes["in_at"])[:, None]
        is_ashore, is_held = ~np.isnan(landed), boxes[["released_at"]].isna().to_numpy()
        awaited = np.fmax(hours(boxes["ship_due_at"])[:, None] + self.landings, now)
        landings = np.where(is_ashore, landed, awaited)
        closes = np.maximum(departures(boxes, LEVELS) - cutoff_hours, now)

        paces = self.paces.reindex(with_owners(boxes)["owner"].astype("str"), fill_value=1)
        own = self.curve ** paces.to_numpy()[:, None]
        start = np.median(landings, axis=1)
        watch = self.clock.from_(start)
        spent = watch.gate_hours(now - start[:, None])
        left = curves.given(own, spent)
        # A box that is still at sea may yet be released before it lands.
        share = np.where(is_ashore, 1, self.held_share) * is_held
        held = share * curves.chance_beyond(left, watch.gate_hours(closes - start[:, None]) - spent)
        afloat = (landings[:, None, :] > closes[:, :, None]).mean(axis=2)

        wait = watch.hours(spent + curves.quantiles(left, [0.5]))
        if self.held_share > 0.5:
            early = watch.hours(curves.quantiles(left, [max(1 - 0.5 / self.held_share, 1e-6)]))
            wait = np.where(is_ashore, wait, early)
        return pd.DataFrame(
            {
                "chance": (afloat + (1 - afloat) * held).mean(axis=1),
                "likely_release_at": moments(start + np.where(share > 0.5, wait, 0)[:, 0]),
            },
            boxes.index,
        )


def departures(boxes: pd.DataFrame, levels: np.ndarray) -> np.ndarray:
    """Return quantiles of each train's departure. A stop here takes up a late arrival."""
    arrives, leaves = (hours(boxes[name])[:, None] for name in ("arrives_at", "scheduled_at"))
    ready = arrives + at_levels(boxes, levels, Differences()) / 60
    return np.where(arrives < leaves, np.maximum(ready, leaves), ready)


def look_ahead(
    boxes: pd.DataFrame, as_of: pd.Timestamp, place: Place, cutoff_hours: float
) -> pd.DataFrame:
    """Return a row for each booked box whose train has yet to leave."""
    ahead = boxes[boxes["state"].isin(["waiting", "released"])].assign(made_at=as_of)
    expected = np.maximum(departures(ahead, np.array([0.5]))[:, 0], hours(ahead["made_at"]))
    # A release after the cut-off comes too late, even if the train is still here.
    ready = np.maximum(hours(ahead["in_at"]), hours(ahead["released_at"]))[:, None]
    too_late = (ready > departures(ahead, LEVELS) - cutoff_hours).mean(axis=1) * (cutoff_hours > 0)
    issued = ahead[["visit_id", "run_id"]].assign(
        expected_departure_at=moments(expected),
        likely_release_at=moments(np.full(len(ahead), np.nan)),
        chance=np.where(ahead["state"] == "released", too_late, np.nan),
    )
    waiting = ahead[ahead["state"] == "waiting"]
    if len(waiting) and (releases := Releases.fit(boxes, as_of, place)):
        made = releases.forecast(waiting, cutoff_hours)
        issued.loc[made.index, list(made)] = made
    return issued


def backtest(boxes: pd.DataFrame, place: Place, cutoff_hours: float) -> pd.DataFrame:
    """Return the chances that the latest fifth of booked boxes would have had, and the outcomes.

    A box is forecast at its discharge and each day after, for as long as it waits and its train has
    not left. A train's forecast counts from its ``train_made_at``, and its timetable until then.
    """
    over = boxes[boxes["state"].isin(["made", "missed"]) & boxes["in_at"].notna()]
    if over.empty:
        return pd.DataFrame()
    test_starts = Split.of(over["in_at"]).test_starts
    tested = over[over["in_at"] >= test_starts]
    days = np.ceil((tested[["released_at", "closed_at"]].min(axis=1) - tested["in_at"]) / DAY)
    rows = tested.loc[tested.index.repeat(days.clip(lower=0).astype(int))]
    releases = Releases.fit(boxes, test_starts, place)
    if rows.empty or not releases:
        return pd.DataFrame()
    made_at = rows["in_at"] + rows.groupby(level=0).cumcount().to_numpy() * DAY
    rows = rows.assign(made_at=made_at, released_at=pd.NaT).reset_index(drop=True)
    rows.loc[~(rows["train_made_at"] <= rows["made_at"]), RANGE] = 0
    return (
        rows[["visit_id", "made_at"]]
        .set_axis(["entity_id", "made_at"], axis=1)
        .assign(
            chance=releases.forecast(rows, cutoff_hours)["chance"],
            happened=rows["state"] == "missed",
        )
    )
