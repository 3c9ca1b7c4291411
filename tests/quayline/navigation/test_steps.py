import shutil

import pandas as pd
import pytest

from quayline.datasets import navigation as datasets
from quayline.dbt_project import DbtProject
from quayline.feeds import FEEDS
from quayline.ingest import ingest
from quayline.lake import Lake
from quayline.navigation import days
from quayline.navigation.calls import update_calls, update_stops
from quayline.navigation.emissions import update_emissions
from quayline.navigation.parts import read
from quayline.navigation.states import update_states
from quayline.navigation.training import train
from quayline.sql import query
from quayline.tracks import update_tracks
from tests.models.navigation.voyages import (
    REGISTERED_SHIP,
    as_reports,
    at,
    call,
    moor,
    sail,
    together,
    voyage,
)
from tests.support import configure, drop, utc

LATER = utc("2027-01-01")
# Seoul's days begin at these minutes of the voyages, whose first day is 2 March.
MIDNIGHTS = [1140 + 1440 * day for day in range(4)]
TRAFFIC = together(
    call(440000001, stay=1440), call(440000002, at(2400), stay=2000), call(440000003, at(5000))
)
FOUND_CALLS = """
select
    count(*) as calls,
    count(*) filter (
        abs(epoch(heard.berthed_at - logged.berthed_at)) <= 300
        and abs(epoch(heard.unberthed_at - logged.unberthed_at)) <= 300
    ) as within_5_minutes
from fct_vessel_calls as logged
left join fct_port_calls as heard using (call_id)
where logged.berthed_at > (select min(minute_at) from fct_vessel_states)
    and logged.unberthed_at < (select max(minute_at) - interval 10 minute from fct_vessel_states)
"""


@pytest.fixture
def site(site):
    """A site with what dbt would have written for a register of one ship."""
    DbtProject(site).write_sources(LATER, is_replay=False)
    entry = REGISTERED_SHIP | {"source": "register", "mmsi": 440000001, "length_m": None}
    pd.DataFrame([entry]).to_parquet(site.work / "lake" / "fleet_features.parquet")
    return site


def deliver(site, minutes, name="reports.csv"):
    drop(site, name, as_reports(minutes).to_csv(index=False), "ais")
    assert not ingest(site, FEEDS["ais"]).refusals
    return update(site)


def update(site, as_of=LATER):
    """Return the days of the month that each step went through."""
    update_tracks(site, as_of)
    spells = update_stops(site)
    update_calls(site)
    made = spells, update_emissions(site), update_states(site, as_of).days
    return [[day.day for day in own] for own in made]


def everything(site):
    return [read(site, dataset) for dataset in datasets.DATASETS]


def test_a_registered_ship_emits_the_worked_figure_over_its_day_at_berth(site):
    deliver(site, call(stay=1440))

    hours = read(site, datasets.EMISSIONS).query("phase == 'berth'")

    assert hours["minutes"].sum() == 1440
    assert round(hours["co2_kg"].sum() / 1000, 2) == 31.64


def test_a_new_day_leaves_the_old_ones_alone_and_equals_a_rebuild(site, monkeypatch):
    is_old = TRAFFIC["minute_at"] < at(MIDNIGHTS[3])
    deliver(site, TRAFFIC[is_old], "old.csv")

    assert deliver(site, TRAFFIC[~is_old], "new.csv") == [[5, 6]] * 3
    assert update(site) == [[]] * 3
    kept = everything(site)
    for dataset in (*datasets.DATASETS, datasets.SPELLS, datasets.STOPS, datasets.SIGHTINGS):
        shutil.rmtree(Lake(site).path(dataset, "any").parent)
    monkeypatch.setattr(days, "BATCH_ROWS", 500)
    assert update(site) == [[2, 3, 4, 5, 6]] * 3
    for before, after in zip(kept, everything(site), strict=True):
        pd.testing.assert_frame_equal(before, after)
    assert read(site, datasets.PORT_CALLS)["berth_hours"].round(1).tolist() == [24, 33.3, 10]


def test_a_replay_shows_a_stay_as_open_and_nothing_later(site):
    deliver(site, TRAFFIC)

    update(site, as_of=at(700))

    [only] = read(site, datasets.PORT_CALLS).itertuples()
    assert (only.state, only.unberthed_at) == ("in_port", pd.NaT)
    assert read(site, datasets.EMISSIONS)["hour_at"].max() < at(700)
    assert read(site, datasets.VESSEL_STATES)["minute_at"].max() == at(700)


def test_states_cover_the_last_days_and_withdrawn_reports_leave_nothing(site):
    site = configure(site, "[navigation]\nstate_days = 2\n")
    deliver(site, TRAFFIC)
    assert read(site, datasets.VESSEL_STATES)["minute_at"].min() == at(MIDNIGHTS[2])

    site = configure(site, "[withdrawn]\nais = [1]\n")
    ingest(site, FEEDS["ais"])
    update(site)

    assert all(rows.empty for rows in everything(site))


@pytest.mark.parametrize("minutes", [voyage(moor(1)), voyage(sail(5)), voyage(moor(30))])
def test_one_short_log_is_described_by_rules(site, minutes):
    deliver(site, minutes)

    states = read(site, datasets.VESSEL_STATES)

    assert len(states) == len(minutes) * (len(minutes) > 1)
    assert (states["inferred_status"] == states["reported_status"]).all()
    assert train(site, LATER).summary.startswith("Not trained: it takes")


def test_the_demo_ports_calls_are_found_with_berth_times_within_five_minutes(demo):
    [found] = query(demo, FOUND_CALLS).to_pylist()

    assert found["calls"] > 50
    assert found["within_5_minutes"] >= 0.98 * found["calls"]


def test_the_demo_port_gets_a_trained_model_with_routes_and_types(demo):
    def values(sql):
        return set(query(demo, sql)[0].to_pylist())

    raced = "select method from fct_model_scores where model = 'navigation' and target = 'pattern'"
    assert values(raced) == {"crbm_kmeans", "raw_kmeans", "tslearn_kmeans", "speed_rule"}
    assert values("select model_version from fct_vessel_states") == {1}
    assert values("select status from fct_vessel_states") >= {0, 1, 5}
    assert values("select pattern from fct_pattern_grid where crbm_minutes > 0") > {"still"}
    assert len(values("select route from dim_routes where calls > 0")) >= 3
    assert values("select avg((inferred_type = reported_type)::int) > 0.8 from dim_vessels") == {
        True
    }
    assert values("select particulars from fct_emissions") == {"registered", "estimated"}
