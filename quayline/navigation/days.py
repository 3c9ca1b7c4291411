"""A day's share of the tracks and of the stops."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta

import numpy as np
import pandas as pd
import pyarrow.compute as pc
import pyarrow.parquet as pq

from models.tracks.limits import Limits
from models.tracks.minutes import number_tracks
from quayline.datasets.ais import AIS_MINUTES
from quayline.digests import row_digests
from quayline.lake import Lake
from quayline.site import Site
from quayline.tracks import day_bounds

BATCH_ROWS = 500_000
DAY = timedelta(days=1)


def day_tracks(site: Site, day: date, lead_minutes: int = 0) -> Iterator[pd.DataFrame]:
    """Yield a day's tracks, some whole ships at a time, led by the day before's last minutes."""
    path, before = (Lake(site).path(AIS_MINUTES, str(own)) for own in (day, day - DAY))
    if not path.exists():
        return
    lead = None
    if lead_minutes and before.exists():
        since = day_bounds(site, day)[0] - pd.Timedelta(minutes=lead_minutes)
        lead = pq.read_table(before, filters=pc.field("minute_at") >= since).to_pandas()
    for minutes in _whole_ships(pq.ParquetFile(path)):
        if lead is not None:
            minutes = pd.concat([lead[lead["mmsi"].isin(minutes["mmsi"].unique())], minutes])
        yield as_tracks(site, minutes)


def ship_tracks(site: Site, day: date, ships: Sequence[int]) -> pd.DataFrame:
    path = Lake(site).path(AIS_MINUTES, str(day))
    return pq.read_table(path, filters=pc.field("mmsi").isin(ships)).to_pandas()


def as_tracks(site: Site, minutes: pd.DataFrame) -> pd.DataFrame:
    """Put rows that are in order of time within each ship in order of ship, and number them."""
    limits = Limits(max_speed_knots=site.settings.ais.max_speed_knots)
    return number_tracks(minutes.sort_values("mmsi", kind="stable", ignore_index=True), limits)


def _whole_ships(file: pq.ParquetFile) -> Iterator[pd.DataFrame]:
    held: list[pd.DataFrame] = []
    left = file.metadata.num_rows
    for batch in file.iter_batches(BATCH_ROWS):
        minutes, left = pd.concat([*held, batch.to_pandas()]), left - len(batch)
        may_go_on = (minutes["mmsi"] == minutes["mmsi"].iloc[-1]) & (left > 0)
        held = [minutes[may_go_on]]
        if not may_go_on.all():
            yield minutes[~may_go_on]


class StopsByDay:
    """The stops that touch each of the site's days."""

    def __init__(self, site: Site, stops: pd.DataFrame) -> None:
        self.site, self.stops = site, stops
        first, last = (
            times.dt.tz_convert(site.timezone).dt.tz_localize(None).to_numpy("datetime64[D]")
            for times in (stops["started_at"], stops["ended_at"] - pd.Timedelta(seconds=1))
        )
        counts = (last - first).astype(int) + 1
        stop = np.repeat(np.arange(len(stops)), counts)
        days = first[stop] + (np.arange(len(stop)) - (np.cumsum(counts) - counts)[stop])
        touches = pd.Series(stop).groupby(days.astype(object)).indices
        self.rows: dict[date, np.ndarray] = {day: stop[own] for day, own in touches.items()}

    def on(self, day: date) -> pd.DataFrame:
        return self.stops.iloc[self.rows.get(day, [])]

    def digests(self, columns: Sequence[str]) -> dict[date, int]:
        """Return what changes with a day's part of its stops, or with these columns of them."""
        facts = row_digests(self.stops[["mmsi", *columns]]).to_numpy()
        began, ended = (self.stops[end].to_numpy("M8[us]") for end in ("started_at", "ended_at"))
        digests = {}
        for day, rows in self.rows.items():
            start, end = (bound.to_datetime64() for bound in day_bounds(self.site, day))
            own = [facts[rows], began[rows].clip(min=start), ended[rows].clip(max=end)]
            digests[day] = int(row_digests(pd.DataFrame(dict(enumerate(own)))).sum())
        return digests
