"""The installed command, with every real part behind it."""

import os
import re
import shutil
import signal
import subprocess
from pathlib import Path
from urllib.error import HTTPError

import pandas as pd
import pytest

from benchmarks.serving import serving
from dagster_project.instance import open_instance
from quayline.dbt_project import DbtProject
from quayline.site import SETTINGS_FILE, Site
from quayline.sql import query
from quayline.tracking import Tracking
from tests.servers import fetch, free_port, server
from tests.support import (
    SCRIPTS,
    configure,
    drop,
    quayline,
    simulated_calls,
    utc,
    with_other_outcomes,
)

DOCS = Path(__file__).parents[2] / "docs"


@pytest.fixture
def copy(demo, tmp_path):
    return Site.open(shutil.copytree(demo.root, tmp_path / "copy"))


def table(site, sql):
    return query(site, sql).to_pandas()


def test_every_open_call_has_a_forecast_for_each_target_that_is_unknown(demo):
    missing = """
        select call_id, target from (
            from fct_vessel_calls unpivot include nulls (
                hours for target in (berth_hours, handling_hours, crane_hours)
            )
        ) where state in ('planned', 'at_berth') and hours is null
    """
    issued = table(demo, "select call_id, target from fct_handling_forecasts order by all")
    assert table(demo, "from fct_handling_forecasts")["is_current"].all()
    assert len(issued) > 150
    pd.testing.assert_frame_equal(issued, table(demo, missing + "order by all"))


def test_no_ships_work_is_forecast_to_outlast_its_stay(demo):
    issued = table(demo, "from fct_handling_forecasts")
    for figure in ("p10", "forecast", "p90"):
        hours = issued.pivot(index="call_id", columns="target", values=figure).dropna()
        assert len(hours) and (hours["handling_hours"] <= hours["berth_hours"]).all()


def test_the_paper_and_its_baselines_are_scored_and_labelled_simulated(demo):
    scores = table(demo, "from fct_model_scores where metric = 'mae' and target = 'berth_hours'")
    errors = scores.set_index("method")["value"]
    assert set(errors.index) == {"median", "line", "planner", "catboost", "amo_hcr_dla", "blend"}
    assert errors["amo_hcr_dla"] < errors["median"]
    assert scores["is_served"].sum() == 1 and scores["is_simulated"].all()


def test_the_run_is_in_dagsters_history_with_a_plot_and_a_link_to_mlflow(demo):
    with open_instance(demo) as instance:
        assert [(run.job_name, run.is_success) for run in instance.get_runs()] == [
            ("publish", True),
            ("forecast", True),
        ]
        [key] = [key for key in instance.all_asset_keys() if key.path == ["handling_model"]]
        metadata = instance.get_latest_materialization_event(key).asset_materialization.metadata
    run_id = Tracking(demo).champion("handling").run_id
    assert metadata["MLflow run"].value.endswith(f"/runs/{run_id}?workflowType=machine_learning")
    assert "image/png" in metadata["backtest"].value


def test_the_queries_in_the_docs_run(demo):
    manual = "".join(page.read_text(encoding="utf-8") for page in DOCS.glob("*.md"))
    queries = re.findall(r"```sql\n(.*?)```", manual, re.DOTALL)
    assert len(queries) >= 4
    assert all(query(demo, sql).num_columns for sql in queries)


def test_a_refused_file_fails_the_run_but_the_rest_is_published_without_training(copy):
    shutil.rmtree(copy.work)
    drop(copy, "bad.csv", "berthed_at\n03/04/2026\n")
    drop(copy, "extra.csv", f"call_id,planned_berthing_at\nX,{pd.Timestamp.now('UTC')}\n")

    done = quayline("run", copy.root)

    assert done.returncode == 1 and "Not due" in done.stdout
    [error] = done.stderr.splitlines()
    assert "bad.csv: row 2" in error and "`date_order`" in error
    issues = table(copy, "from fct_handling_forecasts")
    assert (issues["call_id"] == "X").groupby(issues["made_at"]).sum().tolist() == [0, 3]


def test_a_broken_model_holds_nothing_else_back_and_broken_dbt_publishes_nothing(copy):
    for manifest in (copy.store / "mlflow").rglob("forecaster.json"):
        manifest.unlink()
    before = table(copy, "from dim_site")["as_of"][0]
    done = quayline("run", copy.root)
    assert done.returncode == 1 and "error: handling_forecasts" in done.stderr
    assert table(copy, "from dim_site")["as_of"][0] > before
    assert len(table(copy, "from fct_handling_forecasts")) > 150

    published = copy.warehouse.read_bytes()
    (DbtProject(copy).folder / "models/intermediate/int_vessel_calls.sql").write_text("select nope")
    done = quayline("run", copy.root)
    assert done.returncode == 1 and "The earlier warehouse stays" in done.stderr
    assert "Traceback" not in done.stderr
    assert copy.warehouse.read_bytes() == published


def test_ctrl_c_stops_a_run_quietly_and_publishes_nothing(copy):
    published = copy.warehouse.read_bytes()
    with subprocess.Popen(
        [SCRIPTS / "quayline", "run", copy.root, "--retrain"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        # A test run in the background inherits an ignored Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as run:
        next(line for line in run.stdout if "validating" in line)
        os.killpg(run.pid, signal.SIGINT)
        assert (run.stderr.read(), run.wait()) == ("", 130)
    assert copy.warehouse.read_bytes() == published


def test_outcomes_after_a_replayed_moment_change_no_forecast(tmp_path):
    moment, made = utc("2010-03-20 06:00"), []
    calls = simulated_calls()
    for name, log in {"real": calls, "other": with_other_outcomes(calls, moment)}.items():
        site = configure(Site.create(tmp_path / name), "[handling]\nseeds = 1")
        drop(site, "calls.csv", log.to_csv(index=False))
        assert quayline("run", site.root, "--as-of", moment.isoformat()).returncode == 0
        marts = ("fct_handling_forecasts", "fct_backtest_predictions", "fct_vessel_calls")
        made.append([table(site, f"from {mart} order by all") for mart in marts])

    for real, other in zip(*made, strict=True):
        pd.testing.assert_frame_equal(real, other, check_exact=True)
    forecasts = made[0][0].query("target == 'berth_hours'")
    assert set(forecasts["call_id"]) == set(calls["call_id"][calls["unberthed_at"] > moment])
    assert set(forecasts["state"]) == {"planned", "at_berth"}


def test_mlflow_serves_the_papers_model(demo, tmp_path):
    now = pd.Timestamp.now("UTC").isoformat()
    calls = [
        {"terminal": "DEMO", "planned_berthing_at": now, "load_moves": 300, "berth": None},
        {"terminal": "DEMO", "berthed_at": now, "load_moves": 300.0, "berth_hours_spent": 40},
    ]
    with serving(demo, "handling_amo_hcr_dla", tmp_path) as (ask, _):
        planned, late = ask(calls)
        with pytest.raises(HTTPError, match="400"):
            ask([{"load_moves": 300}])
    assert 3 < planned["berth_hours_p10"] < planned["berth_hours"] < planned["berth_hours_p90"] < 40
    assert late["berth_hours_p10"] >= 40


def test_ui_serves_dagster_with_its_automation_running_and_mlflow_then_stops_both(copy):
    dagster, mlflow = free_port(), free_port()
    settings = copy.root / SETTINGS_FILE
    settings.write_text(settings.read_text().replace("[site]", f"[site]\nmlflow_port = {mlflow}"))
    states = "schedules { scheduleState { status } } sensors { sensorState { status } }"
    asked = (
        f"{{ repositoriesOrError {{ ... on RepositoryConnection {{ nodes {{ {states} }} }} }} }}"
    )

    command = [SCRIPTS / "quayline", "ui", copy.root, "--port", dagster]
    with server(command, [(dagster, "/server_info"), (mlflow, "/health")]):
        assert fetch(dagster, "/graphql", {"query": asked}).count("RUNNING") == 4
        assert "champion" in fetch(mlflow, "/api/2.0/mlflow/registered-models/search")

    for port in (dagster, mlflow):
        with pytest.raises(OSError):
            fetch(port, "/")
