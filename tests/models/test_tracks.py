import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.tracks import chains
from models.tracks.cleaning import Verdict, count_findings, judge_reports
from models.tracks.limits import Limits
from models.tracks.minutes import minute_tracks
from tests.support import utc

NOON = utc("2026-03-01 12:00")
MILE = 1852 / 111_195


def reports(seconds, latitude, longitude=0.0, mmsi=440000001, **columns):
    times = NOON + pd.to_timedelta(seconds, unit="s")
    place = {"latitude": latitude, "longitude": longitude}
    return pd.DataFrame({"mmsi": mmsi, "reported_at": times, **place, **columns})


def northbound(minutes, step=10, start=0, **columns):
    """A ship at 12 knots."""
    seconds = np.arange(start, start + minutes * 60 + 1, step)
    return reports(seconds, seconds / 300 * MILE, **columns)


def findings(rows):
    return count_findings(judge_reports(rows, Limits()))


def test_minutes_lie_between_reports_and_speed_comes_from_the_positions():
    track = minute_tracks(reports([30, 210], [0, 0.6 * MILE], speed_knots=[3.0, 4.0]))

    assert track["minute_at"].dt.strftime("%H:%M").tolist() == ["12:01", "12:02", "12:03"]
    assert track["latitude"].tolist() == pytest.approx([0.1 * MILE, 0.3 * MILE, 0.5 * MILE])
    assert track["speed_knots"].tolist() == pytest.approx([12] * 3)
    assert track["reported_speed_knots"].tolist() == [3] * 3


def test_a_turn_to_starboard_is_positive_and_a_wandering_fix_is_no_turn():
    minutes = np.arange(5) * 60
    turning = reports(minutes, np.array([0, 1, 2, 2, 3]) / 500, np.array([0, 0, 0, 1, 1]) / 500)
    moored = reports(minutes, np.array([0, 1, 0, 1, 0]) / 50_000)

    assert minute_tracks(turning)["rotation"].tolist() == [0, 0, 0, 90, -90]
    assert minute_tracks(moored)["rotation"].tolist() == [0] * 5


def test_a_long_gap_is_never_bridged():
    rows = pd.concat([northbound(5, nav_status=0), northbound(5, start=36 * 60)])

    track = minute_tracks(rows)

    assert track.groupby("track_id").size().tolist() == [6, 6]
    assert track["reported_status"].isna().tolist() == [False] * 6 + [True] * 6
    assert findings(rows)["gaps"] == 1
    assert len(minute_tracks(rows, Limits(max_gap_minutes=31))) == 42


def test_a_track_crosses_the_antimeridian():
    track = minute_tracks(reports([0, 240], 0.0, [179.995, -179.993]))

    assert track["longitude"].tolist() == pytest.approx(
        [179.995, 179.998, -179.999, -179.996, -179.993]
    )
    assert track["speed_knots"].max() < 11


@pytest.mark.parametrize("strays", [[0], [17], [17, 18], [5, 30, 59], [60]])
def test_impossible_jumps_are_dropped_and_the_track_goes_on(strays):
    rows = northbound(10)
    rows.loc[strays, "longitude"] = 1 + np.array(strays) // 10

    judged = judge_reports(rows, Limits())

    assert judged.index[judged["verdict"] == Verdict.JUMP].tolist() == strays
    assert minute_tracks(rows)[["track_id", "longitude"]].nunique().tolist() == [1, 1]


def test_a_moored_ship_does_not_dart_a_mile_and_back_but_a_ferry_may():
    darting = reports(np.arange(5) * 180, [0, 0, MILE, 0, 0])

    assert findings(darting.assign(speed_knots=0.0))["jump_reports"] == 1
    assert findings(darting.assign(speed_knots=[0, 0, 20, 0, 0]))["jump_reports"] == 0


@pytest.mark.parametrize("worth_compiling", [0, 10**6])
def test_of_two_ships_on_one_mmsi_the_one_heard_more_is_kept(worth_compiling, monkeypatch):
    monkeypatch.setattr(chains, "WORTH_COMPILING", worth_compiling)
    other = reports(np.arange(5, 1800, 30), 0.0, 0.2)
    rows = pd.concat([other, northbound(30)])

    pd.testing.assert_frame_equal(minute_tracks(rows), minute_tracks(northbound(30)))
    assert [findings(rows)[name] for name in ("second_ship_reports", "shared_mmsis")] == [60, 1]


def test_an_mmsi_that_moves_to_another_ship_gives_two_tracks():
    track = minute_tracks(pd.concat([northbound(5), northbound(9, start=420, longitude=2.0)]))

    assert track.groupby("track_id")["longitude"].agg(list).tolist() == [[0] * 6, [2] * 10]


def test_the_later_of_two_rows_counts_and_a_coast_station_is_no_ship():
    rows = pd.concat(
        [northbound(2, draught_m=8), northbound(2, draught_m=9), northbound(2, mmsi=2190064)]
    )

    assert minute_tracks(rows)["draught_m"].tolist() == [9] * 3
    assert [findings(rows)[name] for name in ("duplicate_reports", "non_ship_reports")] == [13, 13]


@given(
    st.lists(
        st.tuples(
            st.integers(0, 4_000),
            st.sampled_from([0, 0.001, 0.01, 0.1, 60]),
            st.sampled_from([0, 0.002, 179.999, -179.999]),
            st.integers(1, 2),
        ),
        max_size=60,
    )
)
def test_whatever_is_reported_no_ship_is_in_two_places_or_sails_impossibly_fast(fixes):
    rows = reports(*np.array(fixes, float).reshape(-1, 4).T)

    track, found = minute_tracks(rows), findings(rows)

    assert not track.duplicated(["mmsi", "minute_at"]).any()
    assert (track["speed_knots"] < 90).all()
    assert track.groupby("track_id")["minute_at"].diff().dropna().eq(pd.Timedelta("1min")).all()
    assert sum(count for name, count in found.items() if name.endswith("_reports")) == len(rows)
