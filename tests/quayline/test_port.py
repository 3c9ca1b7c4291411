"""The joins on the simulated port, whose truth is known."""

import runpy
from pathlib import Path

from quayline.demo import PLAN_HORIZON
from quayline.demo.ais_files import logged_voyages
from quayline.demo.quay import simulate_calls
from quayline.demo.timeline import Timeline
from quayline.moment import current_moment
from quayline.sql import query


def table(site, sql):
    return query(site, sql).to_pandas()


def test_calls_are_matched_to_the_voyages_that_made_them(demo):
    now = current_moment(demo).as_of
    voyages = logged_voyages(Timeline(simulate_calls(now + PLAN_HORIZON), now, 0.3, 0))
    truth = {voyage.call_id: voyage for voyage in voyages if voyage.call_id}
    calls = table(demo, "from fct_call_timelines where has_ais_cover")
    matched = calls.dropna(subset="port_call_id")

    assert len(calls) > 80
    assert calls["port_call_id"][calls["call_id"].isin(truth)].notna().mean() >= 0.98
    for call in matched.itertuples():
        voyage = truth[call.call_id]
        assert call.mmsi == voyage.ship.mmsi
        assert voyage.legs[0].start - 60 <= call.arrived_at.timestamp() <= voyage.legs[-1].end


def test_both_chances_are_backtested_and_issued(demo):
    scores = table(demo, "from fct_chance_scores where source = 'backtest'").set_index("event")
    assert set(scores.index) == {"berth_overrun", "missed_train"}
    assert (scores["n"] > 80).all() and scores["brier"].notna().all()
    for sql in (
        "select chance_of_overrun from fct_berth_outlook",
        "select chance_of_missing from fct_rail_connections where is_current",
    ):
        chances = table(demo, sql).iloc[:, 0]
        assert len(chances) and chances.between(0, 1).all()


def test_recent_calls_have_their_cranes_counted(demo):
    calls = table(demo, "from fct_vessel_calls where cranes_used is not null")
    assert len(calls) > 120
    assert (calls["crane_intensity"] <= calls["cranes_used"]).all()


def test_the_table_reference_is_current():
    tables = runpy.run_path(str(Path(__file__).parents[2] / "docs" / "tables.py"))
    is_current = tables["PAGE"].read_text(encoding="utf-8") == tables["reference"]()
    assert is_current, "docs/tables.md is stale. Run: python docs/tables.py"
