import json

import numpy as np
import pandas as pd
import pytest
import shapely
from stdnum import imo

from quayline.demo import ais_files
from quayline.demo.timeline import Timeline
from quayline.feeds.declared.ais import AIS
from quayline.ingest import ingest
from quayline.site import Site
from quayline.sql import query
from quayline.tracks import read_particulars, read_tracks, update_tracks
from tests.support import simulated_calls, utc

NOW = utc("2010-05-10 12:00")
MINUTE = pd.Timedelta(minutes=1)


def timeline(now=NOW, days=3):
    return Timeline(simulated_calls(), now, days / 365.25, 0)


@pytest.fixture(scope="module")
def port(tmp_path_factory):
    site = Site.create(tmp_path_factory.mktemp("ais"))
    ais_files.write(site, timeline())
    done = ingest(site, AIS)
    assert done.refusals + done.warnings == []
    update_tracks(site, NOW)
    return site


def test_ships_lie_in_their_berths_for_just_the_time_of_their_calls(port):
    zones = json.loads((port.root / "zones.geojson").read_text())["features"]
    shapes = {
        zone["properties"]["name"]: shapely.geometry.shape(zone["geometry"]) for zone in zones
    }
    still = read_tracks(port).query("speed_knots < 0.5")
    calls, begins = simulated_calls(), still["minute_at"].min()
    sailed = [voyage.call_id for voyage in ais_files.logged_voyages(timeline())]
    is_heard = calls["unberthed_at"].between(begins + 5 * MINUTE, NOW - 5 * MINUTE)
    calls = calls[calls["call_id"].isin(sailed) & is_heard]

    assert len(calls) > 10
    for call in calls.itertuples():
        is_in = shapely.contains_xy(shapes[call.berth], still["longitude"], still["latitude"])
        minutes = still["minute_at"][is_in & (still["mmsi"] == call.mmsi)]
        assert minutes.min() <= max(call.berthed_at + 2 * MINUTE, begins + 7 * MINUTE)
        assert minutes.min() >= call.berthed_at - 2 * MINUTE
        assert abs(minutes.max() - call.unberthed_at) <= 2 * MINUTE


def test_a_ship_swings_at_anchor_and_cleaning_leaves_no_jump(port):
    tracks = read_tracks(port)
    waiting = tracks.query("reported_status == 1 and speed_knots < 0.5").dropna()

    assert waiting.groupby("mmsi")["heading_deg"].agg(np.ptp).median() > 60
    assert tracks["speed_knots"].max() < 20


def test_the_ships_say_the_valid_numbers_that_the_calls_give_them(port):
    ships = read_particulars(port).merge(simulated_calls(), on="mmsi").dropna(subset="imo_x")

    assert len(ships) > 10
    assert (ships["imo_x"] == ships["imo_y"]).all()
    assert all(imo.is_valid(str(number)) for number in simulated_calls()["imo"].unique())


def test_a_later_log_continues_an_earlier_one(port, tmp_path):
    ais_files.write_logs(timeline(NOW + pd.Timedelta(days=1)), tmp_path)

    for earlier in sorted((port.inbox / "ais").iterdir())[1:]:
        assert (tmp_path / earlier.name).read_text().startswith(earlier.read_text())


def test_the_demo_publishes_each_kind_of_fault_by_day(demo):
    days = query(demo, "from fct_ais_days").to_pandas()
    verdicts = days.filter(regex="_reports$")

    assert len(days) >= ais_files.DAYS_LOGGED
    assert verdicts.sum(axis=1).tolist() == days["reports"].tolist()
    assert days[["duplicate_reports", "jump_reports", "shared_mmsis", "gaps"]].any().all()
    assert days["is_simulated"].all()
