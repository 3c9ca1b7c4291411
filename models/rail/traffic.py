"""The railway as its reports show it: each train's habits, and how every section is running now.

A *section* lies between two neighbouring stops. A train's *gain* is the delay that it adds there,
and its *excess* is that gain less its own usual one, so fast and slow trains can be compared.
"""

from functools import cached_property

import numpy as np
import pandas as pd

from models.forecasting.history import gather, seconds, shrunk_mean
from models.rail.lookback import MINUTE, codes, count, latest, median, toward

SEPARATOR = " > "
SECTIONS_WATCHED = 12
# A train that is silent for longer than this has lost a report, and is not stuck.
LONGEST_OVERDUE_MINUTES = 360


class Traffic:
    """Arrays over the rows to forecast followed by their history, with times in seconds.

    ``asked`` and ``past`` pick out the two. The rows to forecast never count as history.
    """

    def __init__(self, rows: pd.DataFrame, history: pd.DataFrame, timezone: str) -> None:
        # A train under way is listed once more, as the row that waits for a forecast.
        history = history.drop_duplicates(["run_id", "last_station", "last_scheduled_at"])
        self.table = table = pd.concat([rows, history], ignore_index=True)
        self.asked, self.past = np.s_[: len(rows)], np.s_[len(rows) :]
        self.made, self.due = seconds(table["made_at"]), seconds(table["scheduled_at"])
        self.departs, self.passed = seconds(table["departs_at"]), seconds(table["last_actual_at"])
        self.is_planned = np.isnan(self.passed)
        self.starts = np.where(self.is_planned, self.departs, seconds(table["last_scheduled_at"]))
        self.now = np.nan_to_num((self.passed - self.starts) / MINUTE).astype("float32")
        self.minutes_left = ((self.due - self.starts) / MINUTE).clip(0).astype("float32")
        self.known = self.of_past(seconds(table["known_at"]))
        self.reported = self.of_past(np.where(self.is_planned, np.nan, self.made))
        self.outcome = self.of_past(table["minutes_late"].to_numpy("float32"))

        self.run = codes(table["run_id"])
        # Where trains have no numbers, the same departure time each day stands for one.
        local = table["departs_at"].dt.tz_convert(timezone).dt
        self.train = codes(
            table["train_id"], (local.hour * 60 + local.minute).where(table["train_id"].isna())
        )
        self._number_stations()
        self.section = self._section(self.last, self.next)
        self.own_section = codes(self.train, self.section)

    def of_past(self, values: np.ndarray) -> np.ndarray:
        hidden = values.copy()
        hidden[self.asked] = np.nan
        return hidden

    def _number_stations(self) -> None:
        """Number the stations from 1, leaving 0 for where a train is before it departs."""
        table = self.table
        self.route, routes = pd.factorize(table["route_ahead"].fillna(table["station"]))
        ahead = pd.Series(routes).str.split(SEPARATOR, regex=False)
        names = pd.concat([table["last_station"], table["station"], ahead.explode().astype("str")])
        numbers, distinct = pd.factorize(names)
        self.last, self.target, self._ahead = np.split(numbers + 1, [len(table), 2 * len(table)])
        self._stations = len(distinct) + 1
        self._lengths = ahead.str.len().to_numpy(int)
        self._firsts = np.cumsum(self._lengths) - self._lengths
        self.next, self.stops_left = (
            self._ahead[self._firsts][self.route],
            self._lengths[self.route],
        )

    def _section(self, start: np.ndarray, end: np.ndarray) -> np.ndarray:
        return start * self._stations + end

    @cached_property
    def _crossings(self) -> tuple[np.ndarray, np.ndarray]:
        """When each past row's train was next heard of and, if at the next stop, what it gained."""
        past = np.arange(len(self.table))[self.past]
        order = past[np.argsort(self.run[past], kind="stable")]
        following = np.full(len(self.table), -1)
        is_same = self.run[order[:-1]] == self.run[order[1:]]
        following[order[:-1][is_same]] = order[1:][is_same]
        goes_on = following >= 0
        left = np.where(goes_on, self.made[following], self.known)
        reached = np.where(goes_on, self.last[following], self.target)
        late = np.where(goes_on, self.now[following], self.outcome)
        return left, np.where(reached == self.next, late - self.now, np.float32("nan"))

    @cached_property
    def crossed(self) -> np.ndarray:
        left, gain = self._crossings
        return np.where(np.isnan(gain), np.nan, left)

    @cached_property
    def _habits(self) -> np.ndarray:
        return latest(self.own_section, self.made, self.own_section, self.crossed, 9)

    @cached_property
    def usual_gain(self) -> np.ndarray:
        gains = gather(self._crossings[1], self._habits)
        return toward(0, median(gains), count(gains), 0.3).astype("float32")

    @cached_property
    def usual_minutes(self) -> np.ndarray:
        return median(gather(self.crossed - self.passed, self._habits)) / MINUTE

    @cached_property
    def excess(self) -> np.ndarray:
        return self._crossings[1] - self.usual_gain

    def fading(
        self, found: np.ndarray, at: np.ndarray, known: np.ndarray, hours: float
    ) -> np.ndarray:
        """Return weights for past cases that halve every so many hours."""
        return np.exp2((gather(known, found) - at[:, None]).astype("float32") / (hours * 3600))

    def ahead(self) -> dict[str, np.ndarray]:
        """Return what other trains have lately lost on the way ahead, and how overdue some are."""
        row, section, is_first = self._sections_ahead()
        at, size = self.made[row], len(self.made[self.asked])

        def total(values: np.ndarray) -> np.ndarray:
            return np.bincount(row, np.nan_to_num(values), size)

        found = latest(section, at, self.section, self.crossed, 6)
        excess, gains = gather(self.excess, found), gather(self._crossings[1], found)
        fresh, stale = (self.fading(found, at, self.crossed, hours) for hours in (0.75, 6))
        lately = shrunk_mean(excess, fresh, 0.3)
        # Trouble at a junction holds up trains from every side.
        underway = np.where(self.is_planned, np.nan, self.crossed)
        came = latest(section % self._stations, at, self.next, underway, 6)
        coming_in, recent = gather(self.excess, came), self.fading(came, at, underway, 1.5)
        overdue = self._overdue(row, section)
        worst = np.zeros(size)
        np.maximum.at(worst, row, overdue[0])
        return {
            "ahead_lately": total(lately),
            "ahead_lately_mild": total(shrunk_mean(np.clip(excess, -5, 8), fresh, 0.5)),
            "ahead_today": total(shrunk_mean(np.clip(excess, -8, 30), stale)),
            "ahead_agreed": total(median(excess[:, :3]) * fresh[:, 0] ** 0.25),
            "ahead_persistent": total(median(excess)),
            "ahead_gain": total(median(gains)),
            "stations_lately": total(shrunk_mean(np.clip(coming_in, -8, 40), recent, 0.5)),
            "stations_agreed": total(median(coming_in) * recent[:, 2] ** 0.25),
            "next_lately": total(lately * is_first),
            "overdue_worst": worst,
            "overdue_total": total(overdue[0]),
            "overdue_second": total(overdue[1]),
            "overdue_next": total(overdue[0] * is_first),
        }

    def _sections_ahead(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return a row's number for each section ahead of it. A long route is sampled evenly."""
        lengths = self.stops_left[self.asked]
        watched = np.minimum(lengths, SECTIONS_WATCHED)
        row = np.repeat(np.arange(len(lengths)), watched)
        turn = np.arange(len(row)) - (np.cumsum(watched) - watched)[row]
        place = turn * (lengths[row] - 1) // np.maximum(watched[row] - 1, 1)
        end = self._firsts[self.route[row]] + place
        start = np.where(place == 0, self.last[row], self._ahead[end - 1])
        return row, self._section(start, self._ahead[end]), place == 0

    def _overdue(self, row: np.ndarray, section: np.ndarray) -> np.ndarray:
        """Return the minutes by which the two most overdue trains in each section are so."""
        left, at = self._crossings[0], self.made[row][:, None]
        found = latest(section, self.made[row], self.section, self.reported, 4)
        minutes = (at - gather(self.made + self.usual_minutes * MINUTE, found)) / MINUTE
        is_inside = ~(gather(left, found) <= at) & (self.run[found] != self.run[row][:, None])
        minutes = np.where(
            is_inside & (minutes > 0) & (minutes < LONGEST_OVERDUE_MINUTES), minutes, 0
        )
        return np.sort(minutes, axis=1)[:, ::-1].T[:2]
