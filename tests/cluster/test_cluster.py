"""Two workers, with real PostgreSQL and Redis on loopback. `make test-cluster` runs this."""

import json
import os
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import dagster as dg
import pandas as pd
import pytest

from dagster_project.definitions import build_definitions
from dagster_project.instance import open_instance
from quayline.datasets import BACKTESTS, MODEL_SCORES
from quayline.demo.quay import simulate_calls
from quayline.lake import Lake
from quayline.site import Site
from quayline.sql import query
from tests.servers import fetch, free_port, server
from tests.support import SCRIPTS, configure, drop, utc

MONTHS = [f"2010-{month:02d}-01" for month in range(3, 9)]
SETTINGS = "history_starts = 2010-03-01\nmlflow_port = {}\n[handling]\nseeds = 1\n"
PASSWORD = "SECRETWORD"
BACKFILL = """mutation ($months: [String!]) { launchPartitionBackfill(backfillParams: {
    assetSelection: [{path: ["handling_model"]}], partitionNames: $months }) { __typename } }"""


@contextmanager
def postgres():
    tools = max(Path("/usr/lib/postgresql").glob("*/bin"))
    # PostgreSQL refuses to run as root, and pytest's folders are closed to anyone else.
    user = "postgres" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as home:
        if user:
            shutil.chown(home, user)
        port, data, own = free_port(), f"{home}/data", {"user": user, "cwd": home}
        made = [tools / "initdb", "--no-sync", "--encoding=UTF8", "--username=quayline", data]
        subprocess.run(made, check=True, **own)
        options = f"-h 127.0.0.1 -p {port} -k {home} -F"
        subprocess.run([tools / "pg_ctl", "start", "-D", data, "-o", options], check=True, **own)
        try:
            yield f"postgresql://quayline:{PASSWORD}@127.0.0.1:{port}/postgres"
        finally:
            subprocess.run([tools / "pg_ctl", "stop", "-D", data, "-m", "immediate"], **own)


def wait_for(condition, seconds=900):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(1)
    return result


def steps_taken(instance, runs):
    """Return each step that a worker began, with the worker's process id."""
    events = (entry.dagster_event for run in runs for entry in instance.all_logs(run.run_id))
    return [
        (event.step_key, int(worker.value.partition("@")[0]))
        for event in events
        if event and event.is_engine_event
        if (worker := event.engine_event_data.metadata.get("Celery worker"))
    ]


def results(site, dataset):
    parts = sorted(path.stem for path in Lake(site).path(dataset, "any").parent.glob("*2010*"))
    return Lake(site).read(dataset, parts).drop(columns="model_version")


@pytest.fixture
def cluster(tmp_path):
    dagster, mlflow, redis = free_port(), free_port(), free_port()
    with ExitStack() as stack:
        database = stack.enter_context(postgres())
        options = ["--bind", "127.0.0.1", "--port", redis, "--requirepass", PASSWORD, "--save", ""]
        stack.enter_context(server(["redis-server", *options], cwd=tmp_path))
        site = configure(
            Site.create(tmp_path / "port"),
            SETTINGS.format(mlflow)
            + f'[cluster]\npostgres_url = "{database}"\nlongest_step_minutes = 2\n'
            + f'redis_url = "redis://:{PASSWORD}@127.0.0.1:{redis}/0"\n',
        )
        ready = [(dagster, "/server_info"), (mlflow, "/health")]
        ui = [SCRIPTS / "quayline", "ui", site.root, "--port", dagster]
        stack.enter_context(server(ui, ready))
        worker = [SCRIPTS / "quayline", "worker", site.root]
        workers = [stack.enter_context(server(worker)).pid for _ in range(2)]
        yield site, stack.enter_context(open_instance(site)), dagster, workers


def test_a_backfill_spreads_over_workers_outlives_one_and_equals_one_machines(cluster, tmp_path):
    site, instance, dagster, workers = cluster
    calls = simulate_calls(utc("2010-09-10")).query("not is_cancelled")
    drop(site, "calls.csv", calls.to_csv(index=False))

    def ended(count, **wanted):
        runs = instance.get_runs(dg.RunsFilter(**wanted))
        assert not any(run.is_failure for run in runs)
        return sum(run.is_success for run in runs) >= count and runs

    wait_for(lambda: ended(1, job_name="publish"))
    assert query(site, "select count(*) from fct_vessel_calls")[0][0].as_py() == len(calls)
    for step, taker in steps_taken(instance, instance.get_runs()):
        assert (taker in workers) != (
            step in ("dbt_features", "dbt_marts", "warehouse", "pruning", "monitoring", "report")
        )

    reply = fetch(dagster, "/graphql", {"query": BACKFILL, "variables": {"months": MONTHS}})
    assert "LaunchBackfillSuccess" in reply
    backfill = {"tags": {"dagster/backfill": instance.get_backfills()[0].backfill_id}}

    def takers():
        return [
            pid for _, pid in steps_taken(instance, instance.get_runs(dg.RunsFilter(**backfill)))
        ]

    wait_for(lambda: set(takers()) == set(workers) and len(takers()) > 2)
    os.killpg(takers()[0], signal.SIGKILL)
    wait_for(lambda: ended(len(MONTHS), **backfill))
    assert len(takers()) > len(MONTHS)

    written = [json.dumps(run.run_config) + repr(instance.all_logs(run.run_id)) for run in ended(1)]
    assert PASSWORD not in "".join(written + [log.read_text() for log in site.work.glob("*.log")])

    alone = configure(Site.create(tmp_path / "alone"), SETTINGS.format(5000))
    drop(alone, "calls.csv", calls.to_csv(index=False))
    job = build_definitions(alone).resolve_implicit_global_asset_job_def()
    model = dg.AssetKey("handling_model")
    job.execute_in_process(partition_key=MONTHS[0])
    for month in MONTHS[1:]:
        job.execute_in_process(partition_key=month, asset_selection=[model])
    assert results(site, MODEL_SCORES)["cutoff"].nunique() == len(MONTHS)
    for dataset in (MODEL_SCORES, BACKTESTS):
        pd.testing.assert_frame_equal(results(site, dataset), results(alone, dataset))
