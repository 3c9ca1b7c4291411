"""Dwell's SQL, through real dbt, on forecasts written by hand."""

import pandas as pd
import pytest

from quayline import dwell
from quayline.datasets.dwell import ISSUED_DWELL_FORECASTS
from quayline.lake import Lake
from quayline.site import Site
from quayline.sql import query
from tests.support import build, configure, drop, utc

AS_OF = utc("2026-03-20 00:00")

BOXES = """\
container_number,in_at,customs_released_at,out_at,due_at,category,is_empty
GONE0000001,2026-03-10 00:00Z,,2026-03-12 06:00Z,,,
GONE0000001,2026-03-18 00:00Z,2026-03-19 00:00Z,2026-03-25 00:00Z,2026-03-22 00:00Z,,
LATE0000002,2026-03-10 00:00Z,,2026-03-11 12:00Z,,,
HERE0000003,2026-03-19 00:00Z,,,,,
LOST0000004,2025-01-01 00:00Z,,,,,
AWAY0000005,2026-03-19 00:00Z,,,,export,
VOID0000006,2026-03-19 00:00Z,,,,import,yes
"""
# The box, its discharge as it was reported then, and the night of the forecast.
ISSUED = [
    ("GONE0000001", "2026-03-10 00:00", "2026-03-11"),
    ("GONE0000001", "2026-03-10 00:00", "2026-03-12"),
    ("GONE0000001", "2026-03-18 00:00", "2026-03-19"),
    ("GONE0000001", "2026-03-18 00:00", "2026-03-21"),
    ("LATE0000002", "2026-03-10 00:00", "2026-03-12"),
    ("HERE0000003", "2026-03-18 15:00", "2026-03-19"),
    ("HERE0000003", "2026-03-19 00:00", "2026-03-20"),
]


@pytest.fixture(scope="module")
def port(tmp_path_factory):
    site = Site.create(tmp_path_factory.mktemp("dwell") / "port", timezone="UTC")
    site = configure(site, "[dwell]\nfree_days = 2.5\n")
    drop(site, "boxes.csv", BOXES, "containers")
    issued = pd.DataFrame(
        [(f"{box} {came}", box, utc(came), utc(made)) for box, came, made in ISSUED],
        columns=["visit_id", "container_number", "in_at", "made_at"],
    ).assign(state="IN", p10=1.0, forecast=10.0, p90=50.0, method="median", model_version=1)
    issued = issued.assign(free_until=AS_OF, chance_past_free_time=0.9, reasons="", is_replay=False)
    Lake(site).write(ISSUED_DWELL_FORECASTS, "nights", issued)
    build(site, AS_OF, "dwell_features", "fct_dwell_forecasts")
    return site


def forecasts_of(port, box):
    rows = query(port, "from fct_dwell_forecasts order by made_at").to_pylist()
    return [row for row in rows if row["container_number"].startswith(box)]


def test_only_full_imports_are_forecast_and_free_time_falls_back_on_the_setting(port):
    rows = Lake(port).features("dwell_features")
    waiting = rows[rows["out_at"].isna()]

    assert set(rows["container_number"].str[:4]) == {"GONE", "LATE", "HERE"}
    assert waiting["state"].tolist() == ["CR", "IN"]
    assert waiting["free_until"].tolist() == [utc("2026-03-22"), utc("2026-03-21 12:00")]


def test_each_visit_of_a_box_keeps_its_own_forecasts_and_later_ones_are_hidden(port):
    rows = forecasts_of(port, "GONE")

    assert [row["actual"] for row in rows] == [30, 6, None]
    assert [row["is_latest"] for row in rows] == [False, True, True]
    assert [row["is_current"] for row in rows] == [False, False, True]


def test_a_forecast_issued_after_an_unreported_gate_out_has_no_outcome(port):
    (row,) = forecasts_of(port, "LATE")

    assert (row["actual"], row["is_current"], row["visit_state"]) == (None, False, "OUT")


def test_a_forecast_follows_a_corrected_discharge_time(port):
    earlier, later = forecasts_of(port, "HERE")

    assert earlier["visit_id"] == later["visit_id"]
    assert (earlier["is_latest"], later["is_current"]) == (False, True)


def test_a_handful_of_boxes_gives_reasons_and_no_model(port):
    assert "the log has 2" in dwell.train(port, AS_OF).summary
    assert dwell.issue(port).summary == "No forecasts: 2 waiting for a trained model."
    assert dwell.write_curves(port) == {}
    assert dwell.summarize(port)[0].startswith("Dwell: 2 boxes")
