import shutil
from datetime import date

import numpy as np
import pandas as pd
import pytest

from models.tracks.minutes import minute_tracks
from quayline import positions, tracks
from quayline.feeds.declared.ais import AIS
from quayline.ingest import ingest
from quayline.tracks import (
    cleaning_findings,
    day_bounds,
    read_particulars,
    read_tracks,
    track_days,
    update_tracks,
)
from tests.support import configure, drop, utc

LATER = utc("2027-01-01")
MARCH = [None, *(date(2026, 3, day) for day in range(1, 10))]


def sailing(start, end, mmsi=440000001, **columns):
    """A ship that reports every 200 seconds and makes 0.6 knots north. Times are Seoul's."""
    times = pd.date_range(f"2026-03-{start}", f"2026-03-{end}", freq="200s", tz="Asia/Seoul")
    hours = (times - utc("2026-03-01")) / pd.Timedelta(hours=1)
    place = {"latitude": np.round(35 + hours / 100, 6), "longitude": 129.5}
    return pd.DataFrame({"mmsi": mmsi, "reported_at": times.tz_convert("UTC"), **place, **columns})


def deliver(site, name, *reports, as_of=LATER):
    drop(site, name, pd.concat(reports).to_csv(index=False), "ais")
    assert not ingest(site, AIS).refusals
    return update_tracks(site, as_of)


def everything(site):
    return read_tracks(site), read_particulars(site), cleaning_findings(site)


def assert_equals_a_rebuild(site, as_of=LATER):
    kept = everything(site)
    shutil.rmtree(site.work)
    assert update_tracks(site, as_of) == list(kept[2]["day"])
    for before, after in zip(kept, everything(site), strict=True):
        pd.testing.assert_frame_equal(before, after)


def test_a_site_without_reports_has_no_days_and_empty_tracks(site):
    assert update_tracks(site, LATER) == []
    assert [len(table) for table in everything(site)] == [0, 0, 0]
    assert "track_id" in read_tracks(site)


def test_only_the_days_that_a_file_touches_are_cleaned_again_and_that_equals_a_rebuild(site):
    first = sailing("01 12:00", "03 10:00", vessel_name="OLD", length_m=200.0)
    assert deliver(site, "a.csv", first, sailing("03 14:00", "04 23:55")) == MARCH[1:5]
    digests = track_days(site)

    assert update_tracks(site, LATER) == []
    assert deliver(site, "late.csv", sailing("03 10:00", "03 14:00")) == [MARCH[3]]
    assert [day for day, own in track_days(site).items() if own != digests[day]] == [MARCH[3]]
    # The minutes up to midnight need the next day's first report.
    assert deliver(site, "b.csv", sailing("05 00:05", "05 09:00", vessel_name="NEW")) == MARCH[4:6]

    assert read_tracks(site)["track_id"].nunique() == 1
    assert read_particulars(site)[["vessel_name", "length_m"]].values.tolist() == [["NEW", 200]]
    assert read_particulars(site, MARCH[4])["vessel_name"].tolist() == ["OLD"]
    assert_equals_a_rebuild(site)


def test_days_and_batches_of_ships_join_into_the_tracks_of_the_whole(site, monkeypatch):
    monkeypatch.setattr(positions, "MOST_ROWS_AT_ONCE", 1_000)
    ships = [sailing("01 20:01", "03 02:00", mmsi) for mmsi in (440000003, 440000001, 440000002)]
    deliver(site, "a.csv", *ships)

    pd.testing.assert_frame_equal(read_tracks(site), minute_tracks(pd.concat(ships)))
    assert len(read_tracks(site, MARCH[2], MARCH[2])) == 3 * 1440
    assert cleaning_findings(site)["ships"].tolist() == [3, 3, 3]


def test_a_withdrawn_delivery_leaves_the_tracks_and_comes_back(site):
    deliver(site, "a.csv", sailing("01 12:00", "01 14:00"))
    deliver(site, "b.csv", sailing("01 12:00", "03 14:00", 440000002))
    whole = read_tracks(site)

    for withdrawn, ships, days in (("[2]", 1, 1), ("[1, 2]", 0, 0), ("[]", 2, 3)):
        site = configure(site, f"[withdrawn]\nais = {withdrawn}")
        ingest(site, AIS)
        update_tracks(site, LATER)
        assert read_tracks(site)["mmsi"].nunique() == len(read_particulars(site)) == ships
        assert len(track_days(site)) == len(list(site.work.glob("lake/ais_minutes/2*"))) == days
    pd.testing.assert_frame_equal(read_tracks(site), whole)


def test_a_replay_sees_no_later_report(site):
    later = sailing("02 12:01", "04 01:00", vessel_name="LATER")
    deliver(site, "a.csv", sailing("01 00:00", "02 11:58"), later)
    moment = utc("2026-03-02 03:00")

    assert update_tracks(site, moment) == [MARCH[2]]

    assert read_tracks(site)["minute_at"].max() == utc("2026-03-02 02:56")
    assert read_particulars(site)["vessel_name"].isna().all()
    assert_equals_a_rebuild(site, moment)
    assert update_tracks(site, LATER) == MARCH[2:5]


def test_reports_that_were_still_to_come_enter_when_their_time_has_passed(site):
    reports = sailing("01 06:00", "01 08:00"), sailing("01 11:00", "01 12:00")
    deliver(site, "a.csv", *reports, as_of=utc("2026-03-01 00:00"))

    assert update_tracks(site, LATER) == [MARCH[1]]
    assert read_tracks(site)["track_id"].nunique() == 2


def test_a_correction_replaces_a_report_unless_it_says_that_it_is_older(site):
    def draughts(name, **columns):
        deliver(site, name, sailing("01 12:00", "01 13:00", **columns))
        return set(read_tracks(site)["draught_m"])

    assert draughts("a.csv", draught_m=8.0) == {8}
    assert draughts("b.csv", draught_m=9.0) == {9}
    assert draughts("c.csv", draught_m=7.0, updated_at="2026-03-02") == {9}
    assert cleaning_findings(site)["duplicate_reports"].tolist() == [2 * 19]


def test_other_settings_clean_every_day_again(site):
    deliver(site, "a.csv", sailing("01 12:00", "01 13:00"), sailing("01 13:20", "01 14:00"))
    site = configure(site, "[ais]\nmax_gap_minutes = 10")

    assert update_tracks(site, LATER) == [MARCH[1]]
    assert read_tracks(site)["track_id"].nunique() == 2


def test_a_failed_run_keeps_the_days_that_it_finished(site, monkeypatch):
    clean_day = tracks._clean_day
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(tracks, "_clean_day", lambda *a: clean_day(*a) if a[1] < MARCH[3] else 1 / 0)
        deliver(site, "a.csv", sailing("01 12:00", "04 12:00"))

    assert update_tracks(site, LATER) == MARCH[3:5]
    assert_equals_a_rebuild(site)


def test_a_day_whose_midnight_the_clocks_skip_has_23_hours(tmp_path):
    site = tracks.Site.create(tmp_path, timezone="America/Santiago")

    assert day_bounds(site, date(2026, 9, 6)) == (utc("2026-09-06 04:00"), utc("2026-09-07 03:00"))
