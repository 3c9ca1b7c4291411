"""The site's days and nightly runs, which follow its wall clock."""

from dataclasses import dataclass
from datetime import time

import numpy as np
import pandas as pd

DAY = pd.Timedelta(days=1)


@dataclass(frozen=True)
class Clock:
    timezone: str
    nightly_at: time

    def day_of(self, moment: pd.Timestamp) -> pd.Timestamp:
        return moment.tz_convert(self.timezone).tz_localize(None).normalize()

    def moments(self, wall_times: pd.DatetimeIndex) -> pd.DatetimeIndex:
        """Return wall-clock times as moments, even those that a clock change skips or repeats."""
        first = np.ones(len(wall_times), bool)
        zoned = wall_times.tz_localize(self.timezone, ambiguous=first, nonexistent="shift_forward")
        return zoned.tz_convert("UTC")

    def runs(self, start: pd.Timestamp, end: pd.Timestamp) -> pd.DatetimeIndex:
        """Return the nightly runs between two moments."""
        days = pd.date_range(self.day_of(start), self.day_of(end))
        runs = self.moments(days + pd.Timedelta(self.nightly_at.isoformat()))
        return runs[(runs >= start) & (runs <= end)]

    def next_run(self, moments: pd.Series) -> pd.Series:
        """Return the first nightly run at or after each moment."""
        if moments.empty:
            return moments
        runs = self.runs(moments.min(), moments.max() + 2 * DAY)
        return pd.Series(runs[runs.searchsorted(moments)], moments.index)
