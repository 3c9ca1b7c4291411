"""Clean minute tracks, in a file for each of the site's days.

A day is made from its own reports and those just outside it, and from nothing else. So only days
that a change touches are made again, and the result is that of a rebuild.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pandas as pd
import pyarrow as pa

from models.tracks.cleaning import Verdict, count_findings, judge_reports
from models.tracks.limits import Limits
from models.tracks.minutes import number_tracks, resample
from models.tracks.particulars import latest_particulars
from quayline.datasets.ais import AIS_DAYS, AIS_MINUTES, AIS_SHIP_DAYS
from quayline.digests import digest
from quayline.files import locked
from quayline.lake import Lake
from quayline.ledger import Delivery
from quayline.positions import coverage, reports_by_ships
from quayline.site import Site

# Raise this when a change would clean some day differently: sites then clean theirs again.
CLEANING_REVISION = 1
_ALL = "all"


def track_days(site: Site) -> dict[date, str]:
    """Return the days that have tracks, in order. A day's digest changes whenever its rows may."""
    days = cleaning_findings(site)
    return dict(zip(days["day"], days["digest"], strict=True))


def day_bounds(site: Site, day: date) -> tuple[pd.Timestamp, pd.Timestamp]:
    """Return the first moment of one of the site's days, and that of the next, in UTC."""
    start, end = (
        pd.Timestamp(datetime.combine(own, time(), ZoneInfo(site.timezone)).timestamp(), unit="s")
        for own in (day, day + timedelta(days=1))
    )
    return start.tz_localize("UTC").as_unit("us"), end.tz_localize("UTC").as_unit("us")


def read_tracks(site: Site, first: date = date.min, last: date = date.max) -> pd.DataFrame:
    """Return the minute tracks of the days from ``first`` to ``last``, by ship and minute.

    The columns are those of ``minute_tracks``. A track keeps its id across the midnights within
    the range, but may have another in another range.
    """
    days = [str(day) for day in track_days(site) if first <= day <= last]
    minutes = Lake(site).read(AIS_MINUTES, days)
    if len(days) > 1:
        minutes = minutes.sort_values("mmsi", kind="stable", ignore_index=True)
    return number_tracks(minutes, _limits(site))


def read_particulars(site: Site, last: date = date.max) -> pd.DataFrame:
    """Return a row for each ship heard up to a day, with its latest particulars."""
    ship_days = Lake(site).read(AIS_SHIP_DAYS, [_ALL])
    return latest_particulars(ship_days[ship_days["day"] <= last])


def cleaning_findings(site: Site) -> pd.DataFrame:
    return Lake(site).read(AIS_DAYS, [_ALL])


def update_tracks(
    site: Site, as_of: pd.Timestamp, on_day: Callable[[int, int], object] = lambda *_: None
) -> list[date]:
    """Bring the day files in line with the reports loaded up to ``as_of``. Return the days made.

    Args:
        on_day: Is told how many days are made, and of how many.
    """
    lake = Lake(site)
    with locked(site.work / "tracks.lock"):
        plans, listed = _plan_days(site, as_of), cleaning_findings(site)
        findings = {
            row["day"]: row
            for row in listed.to_dict("records")
            if row["day"] in plans
            and plans[row["day"]].digest == row["digest"]
            and lake.path(AIS_MINUTES, str(row["day"])).exists()
            and lake.path(AIS_SHIP_DAYS, _ALL).exists()
        }
        due = sorted(plans.keys() - findings.keys())
        if not due and len(findings) == len(listed):
            return []

        def list_days() -> None:
            lake.write(AIS_DAYS, _ALL, pd.DataFrame([findings[day] for day in sorted(findings)]))

        # A day is unlisted before its file changes, so that a crash leaves none wrongly listed.
        list_days()
        for part in set(lake.parts(AIS_MINUTES)) - set(map(str, findings)):
            lake.remove(AIS_MINUTES, part)
        earlier = lake.read(AIS_SHIP_DAYS, [_ALL])
        ship_days = [earlier[earlier["day"].isin(findings)]]
        try:
            for done, day in enumerate(due, start=1):
                found, ships = _clean_day(site, day, plans[day], as_of)
                ship_days += ships
                findings[day] = {"day": day, "digest": plans[day].digest, **found}
                on_day(done, len(due))
        finally:
            lake.write(AIS_SHIP_DAYS, _ALL, pd.concat(ship_days).sort_values(["day", "mmsi"]))
            list_days()
        return due


@dataclass(frozen=True)
class _Plan:
    digest: str
    deliveries: list[Delivery]


def _limits(site: Site) -> Limits:
    return Limits(site.settings.ais.max_gap_minutes, site.settings.ais.max_speed_knots)


def _margin(site: Site) -> pd.Timedelta:
    """How far cleaning looks beyond a day: a step over midnight, and the one that tests it."""
    return pd.Timedelta(minutes=round(2 * site.settings.ais.max_gap_minutes + 2))


def _plan_days(site: Site, as_of: pd.Timestamp) -> dict[date, _Plan]:
    zone, margin, now = ZoneInfo(site.timezone), _margin(site).total_seconds(), as_of.timestamp()

    def days(first: float, last: float) -> list[date]:
        start, end = (datetime.fromtimestamp(second, zone).toordinal() for second in (first, last))
        return list(map(date.fromordinal, range(start, end + 1)))

    heard: set[date] = set()
    sources: dict[date, dict[tuple[str, float], Delivery]] = defaultdict(dict)
    cut: set[date] = set()
    for covered in coverage(site):
        for first, last in ((start / 1e6, end / 1e6) for start, end in covered.spans):
            if first > now:
                continue
            heard.update(days(first, min(last, now)))
            for day in days(first - margin, last + margin):
                sources[day][covered.delivery.version, first] = covered.delivery
            if last > now:
                cut.update(days(now - margin, now + margin))
    shared = (CLEANING_REVISION, site.timezone, _limits(site))
    return {
        day: _Plan(
            digest(*shared, list(sources[day]), now if day in cut else None),
            list({each.delivery: each for each in sources[day].values()}.values()),
        )
        for day in heard
    }


def _clean_day(
    site: Site, day: date, plan: _Plan, as_of: pd.Timestamp
) -> tuple[dict[str, int], list[pd.DataFrame]]:
    """Write a day's file. Return what cleaning found, and the particulars of the day's ships."""
    (start, end), margin = day_bounds(site, day), _margin(site)
    found = Counter(dict.fromkeys(AIS_DAYS.schema.names[2:], 0))
    ships = []

    def batches() -> Iterator[pa.Table]:
        window = start - margin, min(end + margin, as_of.floor("us"))
        for reports in reports_by_ships(site, plan.deliveries, *window):
            judged = judge_reports(reports, _limits(site))
            del reports
            minutes = resample(judged)
            minutes = minutes[minutes["minute_at"].between(start, end, "left")]
            own = judged[judged["reported_at"].between(start, end, "left")]
            found.update(count_findings(own), track_minutes=len(minutes))
            ships.append(latest_particulars(own[own["verdict"] == Verdict.KEPT]).assign(day=day))
            yield pa.Table.from_pandas(minutes, preserve_index=False)

    Lake(site).write_batches(AIS_MINUTES, str(day), batches())
    return found, ships
