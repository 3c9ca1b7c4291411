"""The simulated railway, and both rail forecasts as a run of the demo port leaves them."""

import shutil

import pandas as pd

from quayline.demo.railway import PORT_STATION, simulate_trains
from quayline.rail import estimate_incidents
from quayline.site import Site
from quayline.sql import query
from quayline.tracking import Tracking
from tests.support import utc


def table(site, sql):
    return query(site, sql).to_pandas()


def test_a_days_trains_are_the_same_whenever_they_are_simulated():
    short, _ = simulate_trains(utc("2026-03-05"), utc("2026-03-09"))
    long, _ = simulate_trains(utc("2026-03-01"), utc("2026-03-20"))
    pd.testing.assert_frame_equal(
        short, long[long["run_id"].isin(short["run_id"])].reset_index(drop=True)
    )
    ends = long.groupby("run_id")["station"].agg(["first", "last"])
    assert (ends == PORT_STATION).any().all()


def test_both_tasks_are_scored_as_one_model(demo):
    scores = table(demo, "from fct_model_scores where model = 'rail' and is_latest")
    errors = scores.set_index(["target", "metric", "method"])["value"].sort_index()
    assert errors["minutes_late", "mae", "ga_mlp"] < errors["minutes_late", "mae", "persistence"]
    assert errors["minutes_late", "mae_midway", "persistence_drift"] > 0
    assert {"ga_mlp", "mlp", "code_median"} < set(errors["delay_minutes", "mae"].index)


def test_each_generations_fitness_is_in_mlflow(demo):
    tracking = Tracking(demo)
    run = tracking.champion("rail_incidents_ga_mlp").run_id
    assert len(tracking.client.get_metric_history(run, "delay_minutes/ga_mlp/best_fitness")) == 10


def test_trains_to_and_from_the_port_are_forecast_there(demo):
    current = table(demo, "from fct_train_forecasts where is_current")
    stations = current.groupby("train_id")["station"].first()
    assert stations[["F101", "F102", "F401"]].tolist() == [PORT_STATION, PORT_STATION, "WEST DEPOT"]
    assert current["forecast"].between(current["p10"], current["p90"]).all()


def test_every_incident_is_estimated_and_only_once(demo, tmp_path):
    incidents = table(demo, "from fct_train_incidents")
    assert (incidents["estimated_minutes"] >= 0).all()
    assert (incidents["is_estimate_in_sample"] == incidents["delay_minutes"].notna()).all()

    copy = Site.open(
        shutil.copytree(
            demo.root,
            tmp_path / "copy",
            ignore=shutil.ignore_patterns("mlflow", "inbox", "dbt", "*.duckdb"),
        )
    )
    features = copy.work / "lake" / "rail_incidents_features.parquet"
    rows = pd.read_parquet(features)
    rows.assign(as_of=rows["as_of"] + pd.Timedelta(days=1)).to_parquet(features)
    assert estimate_incidents(copy).summary == "No estimates: every incident has one."
