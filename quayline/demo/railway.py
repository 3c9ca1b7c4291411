"""Freight trains on a simulated railway: three lines that meet short of the port's own station.

A train's delay builds up section by section from a late start, the day's state of each section,
incidents and chance, and a late train wins some of it back from the timetable's slack.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from quayline.demo.quay import FIRST_DAY, TIMEZONE

PORT_STATION = "PORT YARD"
CANCELLED_SHARE, UNREPORTED_SHARE, INCIDENT_CHANCE = 0.015, 0.03, 0.07

_COAST = (PORT_STATION, "SALTMARSH", "THREE WAYS")
_LINES = {
    "North": (*_COAST, "ALDER BRIDGE", "HIGH MOOR", "KILN END", "NORTH DEPOT"),
    "West": (*_COAST, "MILL RACE", "LONG CUTTING", "WEST DEPOT"),
    "Valley": (*_COAST, "REED FORD", "QUARRY SIDING", "ORCHARD", "TWO LOCKS", "VALLEY DEPOT"),
}
_REGIONS = {name: line for line, names in _LINES.items() for name in names} | dict.fromkeys(
    _COAST, "Coast"
)
# Train, route, local hour of departure and traction. The last one passes the port by.
_TRAINS = (
    ("F101", _LINES["North"][::-1], 1.5, "electric"),
    ("F103", _LINES["North"][::-1], 13.25, "electric"),
    ("F201", _LINES["West"][::-1], 6.0, "diesel"),
    ("F203", _LINES["West"][::-1], 17.5, "diesel"),
    ("F301", _LINES["Valley"][::-1], 9.75, "diesel"),
    ("F303", _LINES["Valley"][::-1], 21.0, "diesel"),
    ("F102", _LINES["North"], 10.0, "electric"),
    ("F202", _LINES["West"], 14.5, "diesel"),
    ("F302", _LINES["Valley"], 22.5, "diesel"),
    ("F401", (*_LINES["North"][:2:-1], *_LINES["West"][2:]), 4.0, "diesel"),
)
# Cause: its share of incidents, the chance that it delays the train, and then its median minutes.
_CAUSES = {
    "SIGNAL": (0.26, 0.8, 12),
    "CONFLICT": (0.28, 0.9, 7),
    "LOCOMOTIVE": (0.12, 0.85, 30),
    "WAGON": (0.12, 0.4, 20),
    "CREW": (0.08, 0.7, 15),
    "TRESPASS": (0.14, 0.25, 9),
}
_SHARES = [share for share, _, _ in _CAUSES.values()]
_STREAM = 6


def simulate_trains(
    starts: pd.Timestamp, ends: pd.Timestamp, seed: int = 0
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the stops and incidents of the runs that depart on these local days, future or not."""
    stops, incidents = [], []
    for day in _local_days(starts, ends):
        for stop, incident in _day(day, seed):
            stops.append(stop)
            incidents += [incident] if incident else []
    return _timed(pd.DataFrame(stops)), _timed(pd.DataFrame(incidents))


def departures(starts: pd.Timestamp, ends: pd.Timestamp) -> pd.Series:
    """Return the id of each run that the timetable has leaving the port, by its time."""
    runs = {
        day + pd.Timedelta(hours=hour): _run_id(train, day)
        for day in _local_days(starts, ends)
        for place, (train, route, hour, _) in enumerate(_TRAINS)
        if route[0] == PORT_STATION and _runs_on(day, place)
    }
    return pd.Series(runs).sort_index()


def _local_days(starts: pd.Timestamp, ends: pd.Timestamp) -> pd.DatetimeIndex:
    return pd.date_range(*(t.tz_convert(TIMEZONE).normalize() for t in (starts, ends)))


def _runs_on(day: pd.Timestamp, place: int) -> bool:
    return not (day.day_of_week == 6 and place % 2)


def _run_id(train: str, day: pd.Timestamp) -> str:
    return f"{train}-{day:%Y%m%d}"


def _timed(rows: pd.DataFrame) -> pd.DataFrame:
    minutes = rows.filter(regex="_at$").round()
    return rows.assign(**{n: pd.to_datetime(minutes[n], unit="m", utc=True) for n in minutes})


def _day(day: pd.Timestamp, seed: int) -> Iterator[tuple[dict, dict | None]]:
    """Yield each stop and any incident on the way to it, with times in minutes since 1970."""
    number = (day - FIRST_DAY).days + 1
    random, week = (
        np.random.default_rng([seed, _STREAM, *at]) for at in ((0, number), (1, number // 7))
    )
    # Works slow the way into a station for a week, and weather slows a region for a day.
    works = {name: (week.random() < 0.08) * week.uniform(4, 14) for name in _REGIONS}
    weather = {name: (random.random() < 0.1) * random.exponential(6) for name in ("Coast", *_LINES)}
    for place, (train, route, hour, traction) in enumerate(_TRAINS):
        if not _runs_on(day, place):
            continue
        habits = np.random.default_rng([seed, _STREAM, 2, place])
        is_cancelled = random.random() < CANCELLED_SHARE
        due = day.timestamp() / 60 + hour * 60
        late = random.gamma(1.2, habits.uniform(4, 12)) - 5
        for stop, station in enumerate(route, 1):
            about = {"train_id": train, "traction": traction, "station": station}
            about["region"] = _REGIONS[station]
            incident = None
            if stop > 1:
                due += habits.integers(35, 70)
                late += habits.normal(0, 2.5) + random.normal(0, 2.5) - np.clip(0.12 * late, -3, 5)
                late += works[station] + weather[_REGIONS[station]]
                if random.random() < INCIDENT_CHANCE and not is_cancelled:
                    code, minutes = _incident(random, traction)
                    incident = about | {"occurred_at": due + late - 10}
                    incident |= {"delay_code": code, "delay_minutes": minutes}
                    late += minutes
            is_reported = random.random() > UNREPORTED_SHARE and not is_cancelled
            run = {
                "run_id": _run_id(train, day),
                "stop_number": stop,
                "is_cancelled": is_cancelled,
            }
            times = {"scheduled_at": due, "actual_at": due + late if is_reported else np.nan}
            yield run | about | times, incident


def _incident(random: np.random.Generator, traction: str) -> tuple[str, int]:
    code = list(_CAUSES)[random.choice(len(_CAUSES), p=_SHARES)]
    _, chance, usual = _CAUSES[code]
    # An electric train is rescued sooner: its line has more locomotives.
    usual = usual // 2 if (code, traction) == ("LOCOMOTIVE", "electric") else usual
    return code, round((random.random() < chance) * usual * random.lognormal(0, 0.6))
