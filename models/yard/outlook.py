"""Gate-outs and boxes in the yard, for today and the six days after it.

The boxes that are here leave as their curves say, or by habit: as those did that were here at the
same hour of recent weeks. Those still to come do what the boxes that came after that hour did.
"""

import numpy as np
import pandas as pd

from models.dwell.curves import chance_beyond, given
from models.dwell.gate import WEEK_HOURS
from models.yard.clock import DAY, Clock
from models.yard.stays import Curves, as_usual, hours_of
from models.yard.traffic import visits_of_period

DAYS = 7
WEEKS_AVERAGED = 6
LOOKS_BACK = 7 * DAY * (WEEKS_AVERAGED + 1)
MEASURES = ("gate_outs", "boxes")
WARMING = 4 * DAY
FEWEST_ERRORS = 5
COVERAGE = 0.8


class Flows:
    """The visits as times, which are only ever asked about what lies before an origin."""

    def __init__(self, visits: pd.DataFrame, clock: Clock) -> None:
        self.clock = clock
        self.in_at = hours_of(visits["in_at"])
        self.out_at = np.maximum(hours_of(visits["out_at"]), self.in_at)

    def midnights(self, first_day: pd.Timestamp) -> np.ndarray:
        """Return the hours at which ``DAYS`` days begin, and at which the last one ends."""
        return hours_of(self.clock.moments(pd.date_range(first_day, periods=DAYS + 1)))

    def is_here(self, now: float) -> np.ndarray:
        return (self.in_at <= now) & (self.out_at > now)

    def actual(self, midnights: np.ndarray, among: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Return a row for each of ``MEASURES``: each day's gate-outs, and the boxes at its end."""
        came, went = (
            np.searchsorted(np.sort(own[among]), midnights) for own in (self.in_at, self.out_at)
        )
        return np.array([np.diff(went), (came - went)[1:]], float)

    def expected(self, origin: pd.Timestamp, survival: np.ndarray) -> pd.DataFrame:
        """Return a row per measure and day, given the curves of the boxes here at ``origin``.

        ``to_habit`` is what ``by_curves`` would gain if those boxes left by habit. ``moves``
        counts the arrivals and gate-outs that it rests on and that are yet to come.
        """
        today = self.clock.day_of(origin)
        midnights = self.midnights(today)
        now = hours_of(pd.DatetimeIndex([origin]))[0]
        staying = chance_beyond(survival, (midnights - now)[None]).sum(axis=0)
        by_curves = np.array([-np.diff(staying), staying[1:]])
        total, habit, stock = by_curves.copy(), np.zeros_like(by_curves), 0
        weeks = int(np.clip((now - self.in_at.min()) // WEEK_HOURS, 0, WEEKS_AVERAGED))
        for back in WEEK_HOURS * np.arange(1, weeks + 1):
            newcomers = (self.in_at > now - back) & (self.in_at <= now)
            total += self.actual(midnights - back, newcomers) / weeks
            were_here = self.is_here(now - back)
            habit += self.actual(midnights - back, were_here)
            stock += were_here.sum()
        by_habit = habit * len(survival) / stock if stock else by_curves
        leaving, growth = total[0], total[1] - len(survival)
        moves = np.append(leaving, 2 * leaving.cumsum() + growth)
        total += self.actual(midnights, self.out_at <= now)
        return pd.DataFrame(
            {
                "measure": np.repeat(MEASURES, DAYS),
                "days_ahead": np.tile(range(DAYS), len(MEASURES)),
                "day": np.tile(pd.date_range(today, periods=DAYS).date, len(MEASURES)),
                "by_curves": total.ravel() if weeks else np.nan,
                "to_habit": (by_habit - by_curves).ravel(),
                "moves": moves.clip(min=0),
                "last_week": self.actual(self.midnights(today - 7 * DAY)).ravel(),
                "made_at": origin,
            }
        ).dropna()


def backtest(
    visits: pd.DataFrame, validation: Curves, test: Curves, usual: pd.DataFrame, clock: Clock
) -> pd.DataFrame:
    """Return the outlook of each night of both periods, with the ``actual`` and the ``period``.

    The test period is calibrated on the errors that were known when it began.
    """
    first = visits_of_period(visits, validation)["in_at"].min()
    split, last = visits_of_period(visits, test)["in_at"].agg(["min", "max"])
    visits = visits[~(visits["out_at"] < first - LOOKS_BACK) & (visits["in_at"] <= last)]
    # A curve from a box's release does not know that no pick-up advice has come since. Counted
    # beside the boxes that have had one, it would promise too many gate-outs for the same day.
    curves = as_usual(visits, usual, visits["in_at"]).plus(validation).plus(test)
    curves = curves.at_arrival(visits).newest()
    # In the first days, most boxes in the yard came too early to have a forecast of their own.
    earlier = _replay(visits, curves, clock, first + WARMING, split).assign(period="validation")
    later = _replay(visits, curves, clock, split, last).assign(period="test")
    return pd.concat([earlier, calibrated(later, earlier)], ignore_index=True)


def _replay(
    visits: pd.DataFrame, curves: Curves, clock: Clock, start: pd.Timestamp, end: pd.Timestamp
) -> pd.DataFrame:
    flows, origins = Flows(visits, clock), clock.runs(start, end)
    survival = curves.survival_of(visits)
    until = hours_of(pd.DatetimeIndex([end]))[0]
    made = []
    for origin, now in zip(origins, hours_of(origins), strict=True):
        is_here = flows.is_here(now)
        rows = flows.expected(origin, given(survival[is_here], now - flows.in_at[is_here]))
        midnights = flows.midnights(clock.day_of(origin))
        actual = np.where(midnights[1:] <= until, flows.actual(midnights), np.nan)
        made.append(rows.assign(actual=actual.ravel()[rows.index]).dropna())
    return pd.concat(made, ignore_index=True) if made else pd.DataFrame()


def calibrated(rows: pd.DataFrame, past: pd.DataFrame) -> pd.DataFrame:
    """Add a ``forecast``, as near to habit as would have paid in the past, and p10 and p90.

    As with any count, errors are taken to grow with the root of what is yet to happen. So a run
    late in the day has a narrow range for that day.
    """
    if past.empty or rows.empty:
        return rows.assign(forecast=rows.get("by_curves"), p10=np.nan, p90=np.nan)
    keys, errors = ["measure", "days_ahead"], past["actual"] - past["by_curves"]
    pull = past["to_habit"].where(past["measure"] == "gate_outs", 0)
    share = np.clip(pull @ errors / (pull @ pull + 1), 0, 1)
    misses = (errors - share * past["to_habit"]).abs() / np.sqrt(past["moves"] + 1)
    groups = misses.groupby([past[key] for key in keys])
    usual = groups.quantile(COVERAGE, "higher").where(groups.size() >= FEWEST_ERRORS)
    reach = rows.join(usual.rename("miss"), on=keys)["miss"] * np.sqrt(rows["moves"] + 1)
    forecast = rows["by_curves"] + share * rows["to_habit"]
    gone = (rows["by_curves"] - rows["moves"]).where(rows["measure"] == "gate_outs", 0)
    return rows.assign(forecast=forecast, p10=(forecast - reach).clip(gone), p90=forecast + reach)
