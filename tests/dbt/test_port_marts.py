"""The joins' SQL, through real dbt, on one small port that is written by hand."""

from datetime import date

import pandas as pd
import pytest

from quayline.datasets import ISSUED_FORECASTS
from quayline.datasets.ais import AIS_DAYS
from quayline.datasets.coding import TEXT_CODES
from quayline.datasets.dwell import ISSUED_DWELL_FORECASTS
from quayline.datasets.navigation import EMISSIONS, FLEET, PORT_CALLS, PORT_STAYS
from quayline.datasets.port import ISSUED_BERTH_OUTLOOKS, ISSUED_RAIL_CONNECTIONS
from quayline.lake import Lake, moment_part
from quayline.port import berths, connections
from quayline.site import Site
from quayline.sql import query
from tests.support import HOUR, build, configure, drop, utc

AS_OF = utc("2026-03-20 00:00")
SETTINGS = """
[rail]
station = "Port"
[[yard.blocks]]
name = "A"
holds = "20ft"
rows = 2
bays = 5
tiers = 1
[[port.berths]]
name = "c1"
capacity = 2
[[port.berths]]
name = "Nowhere"
capacity = 2
"""

CALLS = """\
call_id,terminal,berth,vessel_name,imo,mmsi,planned_berthing_at,berthed_at,unberthed_at,moves
imo,N,B1,Alpha,IMO 9000001,,,03-10 10:00,03-10 20:00,100
mmsi,N,B1,Renamed,,200000002,,03-11 10:00,03-11 20:00,
name,N,B1,M/V São-Tomé Express of the Seas,,,,03-12 10:00,03-12 20:00,
namesake,N,B1,Delta,9000099,,,03-13 10:00,03-13 20:00,
twins,N,B1,Star,,,,03-14 10:00,03-14 20:00,
first,N,B1,Hopper,9000007,,,03-15 02:00,03-15 06:00,
second,S,B2,Hopper,9000007,,,03-15 09:00,03-15 12:00,
unheard,N,B1,Hopper,9000007,,,03-15 22:00,03-15 23:00,
slip,N,B2,Late,9000008,,,03-16 19:00,03-16 23:00,
moored,N,B1,Gone,9000009,,,03-19 10:00,03-20 06:00,
anchored,N,B1,Early,9000010,,03-20 06:00,,,
later,N,B1,Early,9000010,,03-22 06:00,,,
lifted,C,C1,,,,,03-01 08:00,03-01 14:00,
cut,C,C1,,,,,02-27 08:00,02-28 08:00,
short,C,C1,,,,,03-02 08:00,03-02 14:00,500
quiet,C,C2,,,,,03-17 08:00,,
working,C,C1,,,,,03-19 20:00,03-20 04:00,
"""
MOVES = """\
call_id,crane,moved_at,container_number,kind
cut,Q1,02-28 07:00,A,load
cut,Q1,02-28 07:30,B,load
lifted,Q1,01-01 09:00,Z,load
lifted,Q1,03-01 09:00,,Hatch cover
lifted,Q1,03-01 09:30,MSKU 1,discharge
lifted,Q1,03-01 09:30,msku1,discharge
lifted,Q1,03-01 09:30,MSKU2,discharge
lifted,Q1,03-01 10:30,C,load
lifted,Q1,03-01 12:30,D,load
lifted,Q1,03-01 13:00,E,load
lifted,Q2,03-01 10:00,F,load
lifted,Q2,03-01 11:00,G,load
short,Q1,03-02 09:00,H,load
short,Q1,03-02 09:30,I,load
quiet,Q1,03-17 09:00,J,load
quiet,Q1,03-17 10:00,K,load
working,Q1,03-19 21:00,L,load
working,Q1,03-19 22:00,M,load
working,Q1,03-20 03:00,N,load
"""
BOXES = """\
container_number,in_at,customs_released_at,out_at,due_at,owner_text,run_id
MADE,03-18 00:00,03-18 10:10,03-18 12:00,,,F1-18
MISSED,03-18 00:00,03-18 11:00,03-19 00:00,,,F1-18
REBOOKED,03-18 00:00,03-19 00:00,,03-19 00:00,ACME,F1-20
HELD,03-19 12:00,03-20 05:00,,03-21 00:00,ACME,F1
CALLED,03-19 00:00,,,03-25 00:00,ACME,F1-21
ARRIVING,03-19 00:00,,,03-25 00:00,TO ORDER,F2-20
"""
STOPS = """\
run_id,train_id,station,scheduled_at,actual_at,is_cancelled
F1-18,F1,Port,03-18 08:00,03-18 08:04,
F1-18,F1,Port,03-18 10:00,03-18 10:20,
F1-18,F1,Depot,03-18 14:00,03-18 15:00,
F1-20,F1,Port,03-20 10:00,03-20 10:20,
F1-20,F1,Depot,03-20 14:00,,
F1-21,F1,Port,03-21 10:00,,yes
F1-21,F1,Depot,03-21 14:00,,yes
F2-18,F2,Depot,03-18 10:00,03-18 10:00,
F2-18,F2,Port,03-18 14:00,03-18 14:30,
F2-20,F2,Depot,03-20 10:00,,
F2-20,F2,Port,03-20 14:00,,
"""
# For each ship in AIS: its IMO number, name, day, hours of arrival and leaving, and stays.
HEARD = [
    (9000001, "ALPHA", 10, 5, 21, [("anchorage", 6, 9), ("B1", 10, 14), ("B1", 15, 20)]),
    (None, "BRAVO", 11, 9, 21, [("B2", 10, 20)]),
    (9000003, "SAO TOME EXPRESS OF", 12, 9, 21, [("Quay 7", 10, 20)]),
    (9000004, "DELTA", 13, 9, 21, [("B1", 10, 20)]),
    (None, "STAR", 14, 9, 21, [("B1", 10, 20)]),
    (None, "STAR", 14, 9, 21, [("B2", 10, 20)]),
    (9000007, "HOPPER", 15, 1, 13, [("B1", 2, 6), ("anchorage", 7, 8), ("B2", 9, 12)]),
    (9000008, "LATE", 16, 9, 15, [("B2", 10, 14)]),
    (9000009, "GONE", 19, 9, 21, [("B1", 10, 20)]),
    (9000010, "EARLY", 19, 20, 24, [("anchorage", 21, 24)]),
]


def write(site, dataset, rows, part="all"):
    table = [{name: row.get(name) for name in dataset.schema.names} for row in rows]
    Lake(site).write(dataset, part, pd.DataFrame(table, dtype=object))


def write_ais(site):
    ships, stays, hours = [], [], []
    for number, (imo, name, day, came, went, own) in enumerate(HEARD, 1):
        times = pd.date_range(utc(f"2026-03-{day}"), periods=25, freq="h")
        ship = {"mmsi": 200_000_000 + number, "port_call_id": f"P{number}"}
        berthed = [times[start] for zone, start, _ in own if zone != "anchorage"]
        ships.append(
            ship
            | {"imo": imo, "vessel_name": name, "state": "in_port" if went == 24 else "departed"}
            | {"arrived_at": times[came], "last_seen_at": times[went]}
            | {"berthed_at": min(berthed, default=None)}
        )
        stays += [
            ship
            | {"kind": zone if zone == "anchorage" else "berth", "zone": zone, "hours": end - start}
            | {"started_at": times[start], "ended_at": times[end]}
            | {"is_start_seen": True, "is_end_seen": end < 24, "is_open": end == 24}
            for zone, start, end in own
        ]
        hours += [
            ship
            | {"hour_at": times[hour], "phase": "berth", "is_in_port": hour < went, "co2_kg": 50.0}
            for hour in range(came, min(went + 1, 24))
        ]
    days = [{"day": date(2026, 3, day), "track_minutes": 9} for day in range(9, 20)]
    for dataset, rows in (
        (PORT_CALLS, ships),
        (FLEET, ships),
        (PORT_STAYS, stays),
        (EMISSIONS, hours),
        (AIS_DAYS, days),
    ):
        write(site, dataset, rows)


def write_forecasts(site):
    made = {"made_at": AS_OF, "model_version": 1, "is_replay": True}
    stay = made | {
        "model": "handling",
        "target": "berth_hours",
        "p10": 16.0,
        "forecast": 20.0,
        "p90": 25.0,
    }
    stays = [stay | {"entity_id": call} for call in ("moored", "anchored", "later")]
    write(site, ISSUED_FORECASTS, stays, moment_part("handling", AS_OF))
    train = stay | {"model": "rail", "target": "minutes_late", "entity_id": '["F1-20","Port",0]'}
    write(site, ISSUED_FORECASTS, [train], moment_part("rail", AS_OF))

    boxes = Lake(site).features("connection_features").set_index("container_number", drop=False)
    dwell = [
        boxes.loc[box].to_dict() | stay | {"chance_past_free_time": chance}
        for box, chance in (("HELD", 0.75), ("CALLED", 0.25))
    ]
    write(site, ISSUED_DWELL_FORECASTS, dwell)
    night = {
        "run_id": "F1-18",
        "made_at": AS_OF - 47 * HOUR,
        "likely_release_at": AS_OF,
        "is_replay": False,
    }
    issued = [
        night | {"visit_id": boxes["visit_id"][box], "chance": chance}
        for box, chance in (("MADE", 0.2), ("REBOOKED", 0.6))
    ]
    write(site, ISSUED_RAIL_CONNECTIONS, issued)
    window = {"call_id": "imo", "next_window_at": utc("2026-03-10 21:00"), "is_replay": True}
    earlier = window | {"made_at": utc("2026-03-09"), "raw_chance": 0.5, "chance": 0.25}
    write(site, ISSUED_BERTH_OUTLOOKS, [earlier], moment_part("berths", earlier["made_at"]))


@pytest.fixture(scope="module")
def port(tmp_path_factory):
    site = configure(Site.create(tmp_path_factory.mktemp("joins") / "port"), SETTINGS)
    feeds = {"vessel_calls": CALLS, "crane_moves": MOVES, "containers": BOXES, "train_stops": STOPS}
    for feed, text in feeds.items():
        for month in ("01", "02", "03"):
            text = text.replace(f",{month}-", f",2026-{month}-")
        drop(site, "all.csv", text, feed)
    build(site, AS_OF, "handling_features", "connection_features")
    write_ais(site)
    write_forecasts(site)
    write(site, TEXT_CODES, [{"kind": "owner", "text": "TO ORDER", "flaw": "to_order"}])
    assert "No call names berth 'Nowhere'" in berths.look_ahead(site).summary
    assert "1 name a train" in connections.look_ahead(site).summary
    marts = """
        vessel_calls call_timelines port_calls berth_outlook rail_connections free_time_risk
        chance_scores kpis_daily kpis_monthly
    """
    build(site, AS_OF, *(f"fct_{mart}" for mart in marts.split()))
    return site


def keyed(site, sql):
    """Return the rest of each row by its first column."""
    rows = [tuple(row.values()) for row in query(site, sql).to_pylist()]
    return {key: rest[0] if len(rest) == 1 else tuple(rest) for key, *rest in rows}


def test_a_ship_is_known_by_its_numbers_and_else_by_a_name_that_no_other_has(port):
    found = keyed(
        port,
        "select call_id, port_call_id, matched_by from fct_call_timelines where terminal != 'C'",
    )
    assert found == {
        "imo": ("P1", "imo"),
        "mmsi": ("P2", "mmsi"),
        "name": ("P3", "name"),
        "first": ("P7", "imo"),
        "second": ("P7", "imo"),
        "slip": ("P8", "imo"),
        "moored": ("P9", "imo"),
        "anchored": ("P10", "imo"),
    } | dict.fromkeys(["namesake", "twins", "unheard", "later"], (None, None))
    assert keyed(port, "select port_call_id, call_id from fct_port_calls")["P7"] == "first"


def test_a_visit_is_shared_out_between_its_calls(port):
    columns = "wait_hours, berth_hours, port_hours, co2_kg, co2_kg_per_box"
    found = keyed(port, f"select call_id, {columns} from fct_call_timelines")
    assert found["imo"] == (3, 10, 16, 800, 8)
    assert (found["first"], found["second"]) == ((0, 4, 5, 250, None), (1, 3, 7, 350, None))
    assert found["anchored"] == (3, None, None, 200, None)


def test_the_timeline_says_how_the_sources_disagree(port):
    sql = "select call_id, disagreement from fct_call_timelines where warning_sources_disagree"
    assert keyed(port, f"{sql} and terminal != 'C'") == {
        "mmsi": "AIS has it at berth B2",
        "slip": "AIS has it berth -9.0 h from the log; AIS has it leave -9.0 h from the log",
        "moored": "AIS has it gone, and the log does not",
    } | dict.fromkeys(["namesake", "twins", "unheard"], "AIS has no such ship in port")


def test_moves_give_a_calls_work_once_it_is_over_and_all_there(port):
    columns = "hour(work_started_at), handling_hours, crane_hours, crane_intensity, cranes_used"
    assert keyed(
        port, f"select call_id, {columns}, moves from fct_vessel_calls where terminal = 'C'"
    ) == {
        "lifted": (9, 4, 3, 0.75, 2, 7),
        "quiet": (9, 1, 1, 1, 1, 2),
        "working": (21, None, None, None, None, None),
        "cut": (None,) * 6,
        "short": (None,) * 5 + (500,),
    }
    assert keyed(port, "select call_id, idle_hours from fct_call_timelines")["lifted"] == 2


def test_the_handling_model_learns_from_moves_no_sooner_than_it_could_have(port):
    rows = Lake(port).features("handling_features").set_index("entity_id")
    assert rows.loc["lifted", ["handling_hours", "crane_hours"]].tolist() == [4, 3]
    assert rows["known_at"]["lifted"] == utc("2026-03-01 14:00")
    assert rows["known_at"]["quiet"] == utc("2026-03-18 10:00")
    assert pd.isna(rows["moves"]["lifted"])


def test_the_outlook_lists_every_open_call(port):
    columns = "capacity, next_call_id, slack_hours, round(chance_of_overrun, 1)"
    found = keyed(port, f"select call_id, {columns} from fct_berth_outlook")
    assert found["moored"] == (1, "anchored", 0, 0.5)
    assert found["later"] == (1, None, None, 0)
    assert found["working"] == (2, None, None, None)


def test_a_box_makes_its_train_if_it_is_released_before_that_really_leaves(port):
    columns = "run_id, state, minute(expected_departure_at), chance_of_missing"
    assert keyed(port, f"select container_number, {columns} from fct_rail_connections") == {
        "MADE": ("F1-18", "made", None, 0.2),
        "MISSED": ("F1-18", "missed", None, None),
        "REBOOKED": ("F1-20", "released", 20, 0),
        "HELD": ("F1-20", "waiting", 20, None),
        "CALLED": ("F1-21", "cancelled", None, None),
        "ARRIVING": ("F2-20", "no_train", None, None),
    }


def test_a_miss_counts_even_if_the_box_was_then_booked_on_another_train(port):
    found = keyed(port, "select event, n, brier, base_rate_brier, skill from fct_chance_scores")
    assert found["missed_train"] == pytest.approx((2, 0.1, 0.25, 0.6))


def test_an_earlier_nights_chance_of_an_overrun_is_scored(port):
    sql = "select event, source, n, brier, uncalibrated_brier from fct_chance_scores"
    assert keyed(port, sql)["berth_overrun"] == ("issued", 1, 1 / 16, 1 / 4)


def test_an_owners_boxes_are_counted_against_their_free_time(port):
    found = keyed(port, "select * exclude (owner_size, is_simulated) from fct_free_time_risk")
    assert found["ACME"] == (3, 1, 1, 0, 2, 1, utc("2026-03-21"), "HELD")
    assert found[None] == (1, 0, 0, 1, None, 0, None, None)


def test_a_days_figures(port):
    days = query(port, "from fct_kpis_daily").to_pandas().set_index("day")
    first, second = days.loc[date(2026, 3, 1)], days.loc[date(2026, 3, 18)]
    rates = ["berth_moves_per_hour", "vessel_moves_per_hour", "gross_crane_moves_per_hour"]
    assert first[[*rates, "crane_intensity"]].tolist() == pytest.approx([7 / 6, 7 / 4, 7 / 3, 0.75])
    # Only C1 is in service yet, with its two places.
    assert first["berth_occupancy"] == 6 / 48
    assert pd.isna(first["boxes_in"]) and days["calls"][date(2026, 3, 5)] == 0
    yard = ["boxes_in", "boxes_out", "yard_occupancy", "dwell_p50_hours"]
    assert second[yard].tolist() == [3, 1, 2.5 / 10, 12]
    assert second[["trains", "train_on_time_share"]].tolist() == [2, 0.5]


def test_a_months_rate_is_of_the_calls_that_have_both_its_parts(port):
    columns = "is_complete, calls, berth_moves_per_hour, dwell_p50_hours, co2_kg_per_box"
    assert keyed(port, f"select month, {columns} from fct_kpis_monthly") == {
        date(2026, 2, 1): (True, 1, None, None, None),
        date(2026, 3, 1): (False, 11, pytest.approx(607 / 22), 18, 8),
    }
