"""Gate-outs and boxes in the yard, for today and the six days after it.

The boxes that are here leave as their curves say. Those still to come do what the boxes that
came after the same hour of the week did in recent weeks.
"""

import numpy as np
import pandas as pd

from models.dwell.curves import chance_beyond, given
from models.yard.stays import Curves, hours_of

DAYS = 7
WEEKS_AVERAGED = 6
WEEK_HOURS = 7 * 24
MEASURES = ("gate_outs", "boxes")
FEWEST_ERRORS = 7
# A normal error is within this many standard deviations four times in five.
P90 = 1.2816


class Flows:
    """The visits as times, which are only ever asked about what lies before an origin."""

    def __init__(self, visits: pd.DataFrame, timezone: str) -> None:
        self.timezone = timezone
        self.in_at = hours_of(visits["in_at"])
        self.out_at = np.maximum(hours_of(visits["out_at"]), self.in_at)

    def days_from(self, origin: pd.Timestamp) -> tuple[pd.DatetimeIndex, np.ndarray]:
        """Return the origin's day and those after it, and the hours of the midnights around them."""
        today = origin.tz_convert(self.timezone).tz_localize(None).normalize()
        days = pd.date_range(today, periods=DAYS + 1)
        return days[:-1], hours_of(on_the_clock(days, self.timezone))

    def actual(self, midnights: np.ndarray, among: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Return a row for each of ``MEASURES``: each day's gate-outs, and the boxes at its end."""
        came, went = (
            np.searchsorted(np.sort(own[among]), midnights) for own in (self.in_at, self.out_at)
        )
        return np.array([np.diff(went), (came - went)[1:]], float)

    def expected(self, origin: pd.Timestamp, survival: np.ndarray) -> pd.DataFrame:
        """Return a row per measure and day, given the curves of the boxes here at ``origin``."""
        days, midnights = self.days_from(origin)
        now = hours_of(pd.DatetimeIndex([origin]))[0]
        staying = chance_beyond(survival, (midnights - now)[None]).sum(axis=0)
        total = np.array([-np.diff(staying), staying[1:]])
        total += self.actual(midnights, self.out_at <= now)
        weeks = int(np.clip((now - self.in_at.min()) // WEEK_HOURS, 0, WEEKS_AVERAGED))
        for back in WEEK_HOURS * np.arange(1, weeks + 1):
            newcomers = (self.in_at > now - back) & (self.in_at <= now)
            total += self.actual(midnights - back, newcomers) / weeks
        _, week_ago = self.days_from(origin - pd.Timedelta(hours=WEEK_HOURS))
        return pd.DataFrame(
            {
                "measure": np.repeat(MEASURES, DAYS),
                "days_ahead": np.tile(range(DAYS), len(MEASURES)),
                "day": np.tile(days, len(MEASURES)),
                "forecast": total.ravel() if weeks else np.nan,
                "last_week": self.actual(week_ago).ravel(),
                "made_at": origin,
            }
        ).dropna()


def on_the_clock(times: pd.DatetimeIndex, timezone: str) -> pd.DatetimeIndex:
    """Return the site's wall-clock times as moments, even where the clocks change."""
    is_summer = np.ones(len(times), bool)
    return times.tz_localize(timezone, ambiguous=is_summer, nonexistent="shift_forward")


def backtest(
    visits: pd.DataFrame, curves: Curves, origins: pd.DatetimeIndex, until: pd.Timestamp, zone: str
) -> pd.DataFrame:
    """Return the outlook as it would have been at each origin, with each ``actual`` by ``until``.

    Args:
        curves: Out of sample, with at least one for every box that was here at any origin.
    """
    flows = Flows(visits, zone)
    box, made_at = curves.box_in(visits), hours_of(curves.rows["made_at"])
    end = hours_of(pd.DatetimeIndex([until]))[0]
    made = []
    for origin, now in zip(origins, hours_of(origins), strict=True):
        is_here = np.append((flows.in_at <= now) & (flows.out_at > now), False)
        known = curves.take(is_here[box] & (made_at <= now)).newest()
        rows = flows.expected(origin, given(known.survival, now - hours_of(known.rows["made_at"])))
        _, midnights = flows.days_from(origin)
        actual = np.where(midnights[1:] <= end, flows.actual(midnights), np.nan)
        made.append(rows.assign(actual=pd.Series(actual.ravel())).dropna())
    return pd.concat(made, ignore_index=True) if made else pd.DataFrame()


def with_ranges(rows: pd.DataFrame, past: pd.DataFrame) -> pd.DataFrame:
    """Add p10 and p90 from the past errors for each measure and day ahead, where there are enough.

    As with any count, errors are taken to grow with the root of the forecast.
    """
    if past.empty:
        return rows.assign(p10=np.nan, p90=np.nan)
    keys = ["measure", "days_ahead"]
    squares = (past["actual"] - past["forecast"]) ** 2 / (past["forecast"] + 1)
    errors = squares.groupby([past[key] for key in keys]).agg(["mean", "size"])
    variance = rows.join(errors[errors["size"] >= FEWEST_ERRORS], on=keys)["mean"]
    reach = P90 * np.sqrt(variance * (rows["forecast"] + 1))
    return rows.assign(p10=(rows["forecast"] - reach).clip(lower=0), p90=rows["forecast"] + reach)
