import pandas as pd
import pytest

from models.navigation.stops import cut_spells, find_stops, join_spells, period_of
from tests.models.navigation.voyages import anchor, at, moor, sail, silence, voyage


def spans(minutes):
    return list(find_stops(minutes)[["started_at", "ended_at"]].itertuples(index=False, name=None))


def test_a_stop_begins_below_a_fifth_of_a_knot_and_ends_above_half():
    minutes = voyage(sail(10), sail(5, 0.4), moor(60), sail(5, 0.4), sail(10))

    assert spans(minutes) == [(at(15), at(80))]
    assert (period_of(minutes, find_stops(minutes)) == 0).nonzero()[0].tolist() == [*range(15, 80)]


@pytest.mark.parametrize(
    ("between", "count"),
    [
        (sail(2, 1.5), 1),
        (silence(600), 1),
        (sail(10, 2), 2),
        (silence(60, 1), 2),
        (silence(1500), 2),
    ],
)
def test_a_stop_outlasts_a_stir_or_a_silence_but_not_a_shift(between, count):
    assert len(spans(voyage(moor(30), between, moor(30)))) == count


def test_a_bad_fix_that_throws_a_moored_ship_out_and_back_is_no_shift():
    assert len(spans(voyage(moor(30), sail(3, 3), sail(3, 3, course=180), moor(30)))) == 1


def test_a_pause_is_no_stop_and_no_tracks_have_none():
    minutes = voyage(sail(10), moor(9), sail(10))

    assert spans(minutes) == spans(minutes[:0]) == spans(minutes[:5]) == []


def test_a_ship_swings_at_anchor_and_not_at_berth_even_on_the_antimeridian():
    stops = find_stops(voyage(anchor(240), sail(30), moor(240), origin=(-17.0, 179.9995)))

    assert stops["spread_m"].round(-2).tolist() == [100, 0]
    assert (stops["swing_deg"] > 45).tolist() == [True, False]
    assert stops["longitude"].abs().min() > 179.99
    assert stops["is_start_seen"].tolist() == [False, True]
    assert stops["is_end_seen"].tolist() == [True, False]


def test_a_move_to_the_next_slip_is_no_swing():
    other_way = sail(200, 0, course=180)

    [stop] = find_stops(voyage(moor(200), sail(3, 1.5), other_way)).itertuples()

    assert (round(stop.spread_m), round(stop.swing_deg)) == (0, 0)


def test_spells_cut_day_by_day_give_the_same_stops():
    ships = [voyage(sail(30), anchor(600), sail(40), moor(2000), mmsi=mmsi) for mmsi in (1, 2)]
    minutes = pd.concat(ships, ignore_index=True)

    daily = [cut_spells(day) for _, day in minutes.groupby(minutes["minute_at"].dt.date)]

    pd.testing.assert_frame_equal(join_spells(pd.concat(daily)), find_stops(minutes), atol=0.01)
