"""The rail SQL, through real dbt. One site holds every case."""

import json
import re
from pathlib import Path

import pandas as pd
import pytest

from quayline.datasets import ISSUED_FORECASTS
from quayline.feeds import FEEDS
from quayline.ingest import ingest
from quayline.lake import Lake
from quayline.site import Site
from quayline.sql import query
from tests.support import build, configure, drop, utc

AS_OF = utc("2026-03-20 12:00")
MANUAL = (Path(__file__).parents[2] / "docs" / "rail.md").read_text(encoding="utf-8")
STOPS = "run_id,train_id,stop_number,station,scheduled_at,actual_at,is_cancelled\n"
ODD = 'it\'s "odd" | \\'


def stops(run, day, *calls, train="", cancelled=""):
    """Rows from calls such as "A 08:00 08:05", in which the second time is the actual one."""
    lines = []
    for number, call in enumerate(calls):
        station, *times = call.split()
        due, actual = [f"2026-03-{day} {time}" for time in times] + [""] * (2 - len(times))
        name = run.replace('"', '""')
        lines.append(f'"{name}",{train},{number},{station},{due},{actual},{cancelled}\n')
    return "".join(lines)


FIRST = "".join(
    [
        stops(
            "in",
            18,
            "A 08:00 08:02",
            "B 09:00 09:10",
            "C 09:30 09:36",
            "Port 10:00 10:04",
            "Z 11:00 11:30",
            train=1,
        ),
        stops("gap", 19, "A 08:00 08:20", "B 09:00", "C 09:30 09:56", "Port 10:00 10:30", train=1),
        stops("midnight", 17, "A 23:00 23:05", "B 23:55 00:10", "C 00:30 00:40"),
        stops(ODD, 20, "A 10:00 10:30", "B 11:00 11:40", "C 12:00 12:45", "Port 13:00 13:50"),
        stops("leaving", 21, "Port 08:00", "A 09:00"),
        stops("left", 20, "Port 11:00 11:10", "A 14:00"),
        stops("passing", 21, "A 08:00", "B 09:00"),
        stops("single", 21, "Q 08:00", train="7.0"),
        stops("far", 30, "A 08:00", "Port 09:00"),
        stops("off", 21, "A 08:00", "Port 09:00", cancelled="yes"),
        stops("silent", 10, "A 08:00 08:00", "Port 09:00"),
        stops("retimed", 22, "A 08:00", "Port 09:00"),
        stops("round", 15, "Port 06:00 06:01", "A 08:00 08:02", "Port 10:00 10:03"),
        *(stops("daily", day, "X 08:00 08:01", "Y 09:00 09:02") for day in (11, 12)),
    ]
)
INCIDENTS = "occurred_at,train_id,delay_code,delay_minutes\n"
INCIDENT_FILES = [
    "2026-03-01 08:00,1,TWICE,5\n" * 2
    + """2026-03-02 08:00,1,APART,5
2026-03-02 08:00,1,APART,7
2026-03-03 08:00,1,FILLED,
2026-03-04 08:00,1,FIXED,50
2026-03-05 08:00,,UNNAMED,3
2026-03-20 11:50,1,GOING,30
2026-03-21 08:00,1,LATER,1
""",
    """2026-03-01 08:00,1.0,TWICE,5
2026-03-03 08:00,1,FILLED,9
2026-03-04 08:00,1,FIXED,15
2026-03-05 08:00,,UNNAMED,4
""",
]
TORONTO = """Date,Time,Day,Station,Code,Min Delay,Min Gap,Bound,Line,Vehicle
2026-01-05,07:30,Monday,LAKE STATION,METRO,6,11,W,BD,4001
"""
DIGITRAFFIC = """cancelled,departureDate,trainNumber,timeTableRows_actualTime,\
timeTableRows_cancelled,timeTableRows_scheduledTime,timeTableRows_stationShortCode
False,2026-02-02,9,2026-02-02T10:01:00.000Z,False,2026-02-02T10:00:00.000Z,AAA
False,2026-02-02,9,2026-02-02T11:07:00.000Z,False,2026-02-02T11:00:00.000Z,BBB
False,2026-02-02,9,2026-02-02T11:15:00.000Z,False,2026-02-02T11:05:00.000Z,BBB
False,2026-02-02,9,,True,2026-02-02T12:00:00.000Z,CCC
"""


def stop_id(run, station, due):
    return json.dumps([run, station, int(utc(due).timestamp())], separators=(",", ":"))


@pytest.fixture(scope="module")
def port(tmp_path_factory):
    layouts = re.findall(r"```toml\n(\[\[feeds.*?)```", MANUAL, re.DOTALL)
    site = Site.create(tmp_path_factory.mktemp("rail") / "port", timezone="UTC")
    site = configure(site, "\n".join(['[rail]\nstation = "PORT"', *layouts]))
    retimed = stops("retimed", 22, "A 08:00", "Port 09:45")
    for stop_rows, incident_rows in zip((FIRST, retimed), INCIDENT_FILES, strict=True):
        drop(site, "stops.csv", STOPS + stop_rows, "train_stops")
        drop(site, "incidents.csv", INCIDENTS + incident_rows, "train_incidents")
        for feed in ("train_stops", "train_incidents"):
            ingest(site, FEEDS[feed])
    drop(site, "toronto.csv", TORONTO, "train_incidents")
    drop(site, "digitraffic.csv", DIGITRAFFIC, "train_stops")
    issued = pd.DataFrame(
        [
            (stop_id("in", "Port", "2026-03-18 10:00"), utc("2026-03-18 09:15"), 7.0),
            (stop_id(ODD, "Port", "2026-03-20 13:00"), utc("2026-03-20 09:00"), -2.0),
            (stop_id(ODD, "Port", "2026-03-20 13:00"), AS_OF, 42.0),
            (stop_id(ODD, "Port", "2026-03-20 13:00"), utc("2026-03-20 13:00"), 50.0),
        ],
        columns=["entity_id", "made_at", "forecast"],
    ).assign(model="rail", target="minutes_late", method="ga_mlp", state="under_way")
    issued = issued.assign(p10=-5.0, p90=60.0, model_version=1, is_replay=False)
    Lake(site).write(ISSUED_FORECASTS, "issued", issued)
    marts = (
        "runs",
        "stops",
        "forecasts",
        "incidents",
        "punctuality",
        "delay_gains",
        "delay_causes",
    )
    build(site, AS_OF, *(f"fct_train_{name}" for name in marts))
    return site


def rows(site, sql):
    return [tuple(row.values()) for row in query(site, sql).to_pylist()]


@pytest.fixture(scope="module")
def features(port):
    return Lake(port).features("rail_features")


def test_each_run_has_its_state_and_a_reused_id_is_told_apart(port):
    assert dict(rows(port, "select run_id, state from fct_train_runs")) == {
        **dict.fromkeys(["in", "gap", "midnight", "round", "2026-02-02_9"], "arrived"),
        **dict.fromkeys(["daily", "daily@2026-03-12T08:00"], "arrived"),
        **dict.fromkeys([ODD, "left"], "under_way"),
        **dict.fromkeys(["leaving", "passing", "single", "far", "retimed"], "planned"),
        "off": "cancelled",
        "silent": "lost",
    }


def test_a_run_dated_by_its_start_is_carried_over_midnight(port):
    found = rows(
        port, "select station, minutes_late, weekday from fct_train_stops where run_id = 'midnight'"
    )
    assert found == [("A", 5, "Tuesday"), ("B", 15, "Tuesday"), ("C", 10, "Wednesday")]


def test_delay_is_gained_from_the_last_report_that_came(port):
    found = rows(
        port,
        "select state, previous_station, minutes_gained from fct_train_stops where run_id = 'gap'",
    )
    assert found[1:3] == [("unreported", "A", None), ("reported", "A", 6)]
    gains = "select passages, minutes_lost, minutes_recovered from fct_train_delay_gains"
    assert rows(port, f"{gains} where from_station = 'C' and to_station = 'Port'") == [(2, 4, 2)]


def test_punctuality_counts_reported_stops(port):
    figures = "select reported_stops, unreported_stops, on_time_share from fct_train_punctuality"
    assert rows(port, f"{figures} where dimension = 'train' and name = '1'") == [(8, 1, 0.25)]


def test_trains_are_awaited_at_the_own_station_or_else_their_last_stop(features):
    waiting = features[features["is_open"]].set_index("run_id")
    assert waiting["station"].to_dict() == {
        ODD: "Port",
        "leaving": "Port",
        "passing": "B",
        "single": "Q",
        "retimed": "Port",
    }
    assert waiting.loc["single", "train_id"] == "7"
    assert waiting.loc["retimed", "scheduled_at"] == utc("2026-03-22 09:45")
    # Its report at C is yet to come, and the feed was last heard from at 11:40.
    under_way = waiting.loc[ODD, ["last_station", "route_ahead", "minutes_late_spent"]]
    assert under_way.tolist() == ["B", "C > Port", -80]
    assert features.loc[features["run_id"] == ODD, "minutes_late"].isna().all()


def test_a_past_run_is_seen_before_departure_and_at_each_report(features):
    own = features[features["run_id"] == "in"]
    assert own["last_station"].fillna("").tolist() == ["", "A", "B", "C"]
    assert own["is_midway"].tolist() == [False, False, True, False]
    assert own["made_at"].iloc[0] < utc("2026-03-18 08:00")
    assert set(own["minutes_late"]) == {4}
    assert features.loc[features["run_id"] == "round", "minutes_late"].tolist() == [1, 3, 3]


def test_of_an_arrival_and_a_departure_the_arrival_is_forecast(features):
    own = features[features["run_id"] == "2026-02-02_9"]
    assert set(zip(own["station"], own["minutes_late"], strict=True)) == {("BBB", 7)}


def test_forecasts_are_kept_as_issued_and_meet_their_outcome(port):
    assert rows(
        port, "select run_id, is_latest, is_current, actual, expected_at from fct_train_forecasts"
    ) == [
        ("in", True, False, 4, utc("2026-03-18 10:07")),
        (ODD, False, False, None, utc("2026-03-20 12:58")),
        (ODD, True, True, None, utc("2026-03-20 13:42")),
    ]


def test_incidents_are_counted_once_with_their_newest_minutes(port):
    found = rows(port, "select delay_code, incidents, total_minutes from fct_train_delay_causes")
    assert {code: tuple(figures) for code, *figures in found} == {
        "TWICE": (1, 5),
        "APART": (2, 12),
        "FILLED": (1, 9),
        "FIXED": (1, 15),
        "UNNAMED": (2, 7),
        "GOING": (1, None),
        "METRO": (1, 6),
    }
    metro = (
        "select occurred_at, train_id, region from fct_train_incidents where delay_code = 'METRO'"
    )
    assert rows(port, metro) == [(utc("2026-01-05 12:30"), "4001", "BD")]
