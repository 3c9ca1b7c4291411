"""The gate's own clock, which runs fast when trucks come and nearly stops when they do not.

A box released on Saturday night waits longer than one released on Tuesday morning, yet the same
number of gate hours. Counting in those takes nights, weekends and holidays out of what the trees
must learn, also for a holiday that lies days ahead. An ordinary week has 168 of either kind.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np
import pandas as pd

WEEK_HOURS = 168
_YEAR_HOURS = 8_766
# Every hour of the week counts as having seen this many trucks more, so none is ever quite shut.
_PRIOR_TRUCKS = 2


@lru_cache(maxsize=8)
def _years(timezone: str, country: str | None, first: int, last: int) -> np.ndarray:
    import holidays

    hours = np.arange(first * _YEAR_HOURS, (last + 1) * _YEAR_HOURS)
    local = pd.to_datetime(hours, unit="h", utc=True).tz_convert(timezone).tz_localize(None)
    days_off = []
    if country in holidays.list_supported_countries():
        days_off = list(holidays.country_holidays(country, years=local.year.unique().tolist()))
    is_holiday = local.normalize().isin(pd.to_datetime(days_off))
    return np.array([local.day_of_week * 24 + local.hour, is_holiday])


@dataclass(frozen=True)
class Calendar:
    """The local hour of the week, and whether it is a holiday, for each hour from ``start`` on."""

    start: int
    week_hour: np.ndarray
    is_holiday: np.ndarray

    @classmethod
    def around(cls, hours: np.ndarray, timezone: str, country: str | None) -> Self:
        """Cover some moments, in hours since 1970, and at least a year after them."""
        first, last = int(hours.min() // _YEAR_HOURS), int(hours.max() // _YEAR_HOURS)
        return cls(first * _YEAR_HOURS, *_years(timezone, country, first, last + 1))

    def places(self, hours: np.ndarray) -> np.ndarray:
        return np.minimum((hours - self.start).astype(int), len(self.week_hour) - 1)


@dataclass(frozen=True)
class GateClock:
    """``pace`` is each hour of the week's trucks, against an average of 1."""

    timezone: str
    country: str | None
    pace: list[float]
    holiday_pace: float

    @classmethod
    def plain(cls, timezone: str, country: str | None) -> Self:
        return cls(timezone, country, [1.0] * WEEK_HOURS, 1.0)

    @classmethod
    def fit(cls, gate_outs: np.ndarray, timezone: str, country: str | None) -> Self:
        calendar = Calendar.around(gate_outs, timezone, country)
        places = calendar.places(gate_outs)
        # Only days with a truck count, or a gap in the log would pass for a closed gate.
        days = (np.arange(len(calendar.week_hour)) - calendar.week_hour % 24 + 24) // 24
        is_seen = np.isin(days, days[places])
        trucks = np.bincount(places, minlength=len(days))
        usual, off = is_seen & (calendar.is_holiday == 0), is_seen & (calendar.is_holiday == 1)
        counted = np.bincount(calendar.week_hour[usual], trucks[usual], WEEK_HOURS)
        weeks = np.bincount(calendar.week_hour[usual], minlength=WEEK_HOURS)
        pace = (counted + _PRIOR_TRUCKS) / (weeks + _PRIOR_TRUCKS / trucks[is_seen].mean())
        prior = 24 * _PRIOR_TRUCKS
        holiday_pace = (trucks[off].sum() + prior) / (pace[calendar.week_hour[off]].sum() + prior)
        return cls(timezone, country, (pace / pace.mean()).tolist(), float(holiday_pace))

    def from_(self, starts: np.ndarray) -> "Stopwatch":
        calendar = Calendar.around(starts, self.timezone, self.country)
        pace = np.take(self.pace, calendar.week_hour)
        pace[calendar.is_holiday == 1] *= self.holiday_pace
        return Stopwatch(calendar, pace, starts)


class Stopwatch:
    """Turns hours into gate hours and back, for a row of values after each of ``starts``."""

    def __init__(self, calendar: Calendar, pace: np.ndarray, starts: np.ndarray) -> None:
        self.calendar, self._pace, self._starts = calendar, pace, starts[:, None]
        self._readings = np.cumsum(pace) - pace
        self._zero = self._read(self._starts)

    def _read(self, moments: np.ndarray) -> np.ndarray:
        places = self.calendar.places(moments)
        within = moments - self.calendar.start - places
        return self._readings[places] + within * self._pace[places]

    def gate_hours(self, hours: np.ndarray) -> np.ndarray:
        return self._read(self._starts + np.maximum(hours, 0)) - self._zero

    def hours(self, gate_hours: np.ndarray) -> np.ndarray:
        moments = self.calendar.start + np.arange(len(self._readings))
        return np.interp(self._zero + gate_hours, self._readings, moments) - self._starts
