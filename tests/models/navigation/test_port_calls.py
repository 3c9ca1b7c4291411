import numpy as np
import pandas as pd
import pytest
import shapely

from models.navigation.port_calls import cut_sightings, find_calls, locate, place_stops
from models.navigation.routes import Routes, approach_periods, shapes_of, trace_approaches
from models.navigation.stops import find_stops
from models.navigation.zones import COLUMNS, port_area, propose_zones
from tests.models.navigation.voyages import (
    anchor,
    at,
    call,
    moor,
    sail,
    silence,
    together,
    voyage,
)

DRAWN = pd.DataFrame(
    [
        ("North quay", "berth", shapely.box(128.999, 34.999, 129.001, 35.001)),
        ("Roads", "anchorage", shapely.box(128.95, 34.9, 129.05, 34.95)),
        ("Limit", "port", shapely.box(128.9, 34.88, 129.1, 35.05)),
    ],
    columns=COLUMNS,
)


def calls_of(minutes, zones=None):
    stops = find_stops(minutes)
    zones = propose_zones(stops) if zones is None else zones
    area = port_area(zones)
    stops = place_stops(stops, zones, area)
    return find_calls(cut_sightings(locate(minutes, stops, area)), stops)


@pytest.mark.parametrize("zones", [DRAWN, DRAWN[:2], DRAWN[2:], None])
def test_a_call_waits_berths_and_leaves_whichever_zones_are_drawn(zones):
    [found] = calls_of(call(), zones)[0].itertuples()

    assert (found.anchored_at, found.berthed_at, found.unberthed_at) == (at(40), at(325), at(925))
    assert (found.anchor_hours, found.wait_hours, found.berth_hours, found.shifts) == (4, 4, 10, 0)
    assert at(0) < found.arrived_at < at(40) and at(925) < found.departed_at < at(1000)
    assert (found.state, found.warning_times_unseen) == ("departed", False)


def test_zones_are_proposed_where_ships_stop_even_on_the_antimeridian():
    minutes = voyage(anchor(240), sail(30), moor(300), origin=(-17.0, 179.9999))

    zones = propose_zones(find_stops(minutes))

    assert zones["name"].tolist()[:3] == ["berth 1", "anchorage 1", "port 1"]
    assert shapely.area(zones["geometry"]).max() < 0.1
    assert calls_of(minutes)[0][["anchorage", "berth"]].values.tolist() == [
        ["anchorage 1", "berth 1"]
    ]


@pytest.mark.parametrize(("status", "kinds"), [(0, []), (1, ["anchorage", "port"])])
def test_a_short_drift_makes_no_anchorage_unless_the_crew_says_that_it_anchored(status, kinds):
    minutes = voyage(sail(30), anchor(45) | {"status": status}, sail(30))

    assert propose_zones(find_stops(minutes))["kind"].tolist() == kinds


def test_a_shift_stays_within_its_call_and_a_return_is_another_call():
    shift, away = [moor(120), sail(10, 3), moor(60)], [sail(60), sail(60, course=180)]

    calls, stays = calls_of(voyage(*shift, *away, moor(90)), DRAWN)

    assert calls["shifts"].tolist() == [1, 0]
    assert calls["berth_hours"].tolist() == [3, 1.5]
    assert calls["state"].tolist() == ["departed", "in_port"]
    assert calls["unberthed_at"].isna().tolist() == [False, True]
    assert stays["is_open"].tolist() == [False, False, True]
    assert stays["zone"].fillna("").tolist() == ["North quay", "", ""]


def test_a_ship_that_falls_silent_at_its_berth_is_lost_and_one_that_sails_by_makes_no_call():
    passing = voyage(sail(20), moor(15) | {"status": 0}, sail(20), mmsi=2, start=at(3000))

    calls, _ = calls_of(together(voyage(moor(120), mmsi=1), passing), DRAWN[2:])

    assert calls[["mmsi", "state"]].values.tolist() == [[1, "lost"]]
    assert calls[["unberthed_at", "departed_at"]].isna().all(axis=None)


def test_a_silent_night_at_the_berth_counts_towards_the_stay():
    calls, _ = calls_of(voyage(moor(60), silence(600), moor(60), sail(60)), DRAWN)

    assert calls["berth_hours"].tolist() == [12]


@pytest.mark.parametrize("minutes", [voyage(sail(30)), voyage(sail(30))[:0]])
def test_tracks_without_stops_give_no_calls(minutes):
    calls, stays = calls_of(minutes)

    assert calls.empty and stays.empty
    assert trace_approaches(minutes, calls).empty


def test_approaches_are_grouped_by_their_way_in_however_long_they_waited():
    sides = [0, 1, 2, 3, 4, 5, 90, 91, 92, 93, 94, 200]
    minutes = together(
        *(call(n + 1, side=side, wait=30 + 20 * n, stay=70) for n, side in enumerate(sides))
    )
    shapes = shapes_of(trace_approaches(minutes, approach_periods(calls_of(minutes)[0])))

    routes = Routes.fit(shapes[:-1], seed=0)

    assert routes.assign(shapes) == ["from_south"] * 6 + ["from_west"] * 5 + [None]
    assert np.allclose(routes.lines[0][-1], (35, 129), atol=0.002)


def test_an_approach_begins_outside_the_limit_where_the_ship_turned_back():
    minutes = voyage(moor(90), sail(60, course=180), sail(60), moor(90))
    periods = approach_periods(calls_of(minutes, DRAWN)[0])

    [shape] = shapes_of(trace_approaches(minutes, periods))

    assert shape[[0, -1], 0].round(2).tolist() == [34.8, 35]
