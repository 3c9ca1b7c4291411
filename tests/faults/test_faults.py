"""What an unwatched machine does to a run, with every real process behind it."""

import os
import resource
import signal
import subprocess
import sys

import duckdb
import pytest

from dagster_project.instance import dagster_home, open_instance
from quayline.site import SETTINGS_FILE
from quayline.tracking import Tracking
from tests.faults.nights import (
    MOMENT,
    SETTINGS,
    assert_same_marts,
    finish,
    log_of,
    mart,
    run,
    start,
    start_run,
)
from tests.support import SCRIPTS, configure, drop, utc, webhook
from tests.watching import files_holding, noted

# The file that is being written when the run is killed, and whether its children live on.
KILLS = {
    "ingest, with rows stored but not yet listed": (r"deliveries/vessel_calls\.parquet$", False),
    "dbt": (r"/run/.*/int_vessel_calls\.sql$", False),
    "dbt's caller alone": (r"/run/.*/stg_vessel_calls\.sql$", True),
    "training, with a model half saved": (r"/MLmodel$", False),
    "publishing": (r"/warehouse\.duckdb$", False),
}


def test_after_kills_at_every_stage_two_runs_at_once_give_the_clean_marts_past_an_analyst(
    first_night, clean, copy_of
):
    site = copy_of(first_night)
    published = site.warehouse.read_bytes()
    for stage, (file, spares_children) in KILLS.items():
        done = run(site, file, spares_children=spares_children)
        assert done.returncode == -signal.SIGKILL, (stage, done)
        assert site.warehouse.read_bytes() == published, stage

    counting = "select count(*) from marts.fct_vessel_calls"
    with duckdb.connect(site.warehouse, read_only=True) as analyst:
        both = [finish(process) for process in [start_run(site), start_run(site)]]
        assert analyst.execute(counting).fetchall() == [
            (len(mart(first_night, "fct_vessel_calls")),)
        ]

    assert [done.returncode for done in both] == [0, 0], both
    assert len(mart(site, "fct_handling_forecasts")) > 10
    assert_same_marts(site, clean)
    with open_instance(site) as instance:
        assert all(run.is_finished for run in instance.get_runs())


def test_a_full_disk_fails_the_run_in_plain_words_and_costs_nothing(first_night, clean, copy_of):
    def files_end_at(size):
        return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    site = copy_of(first_night)
    published = site.warehouse.read_bytes()
    with webhook() as (address, posted):
        configure(site, f'webhook = "{address}"\n{SETTINGS}')
        # The first leaves no room for Dagster's history, and the second none for the warehouse.
        for attempt, size in enumerate((2**14, len(published) - 1), start=1):
            done = run(site, preexec_fn=files_end_at(size))
            assert done.returncode == 1 and "Traceback" not in done.stderr, done.stderr
            assert "error: " in done.stderr and "SECRET" not in done.stdout + done.stderr
            assert site.warehouse.read_bytes() == published
            assert len(posted) == attempt

        assert run(site).returncode == 0
    assert_same_marts(site, clean)
    assert (noted(log_of(site), "loopback"), noted(log_of(site), "outside")) == (
        {"127.0.0.1"},
        set(),
    )
    assert files_holding(site.root, "SECRET") == [SETTINGS_FILE]


def test_a_backfill_and_a_broken_feed_beside_the_nightly_job_change_none_of_its_forecasts(
    clean, copy_of
):
    site = copy_of(clean)
    drop(site, "stops.xlsx", "PK\3\4 and no more", "train_stops")
    command = [SCRIPTS / "dagster", "asset", "materialize", "-m", "dagster_project.code_location"]
    backfill = start(
        [*command, "--select", "handling_model", "--partition", "2010-02-01"],
        env=os.environ | {"QUAYLINE_SITE": str(site.root), "DAGSTER_HOME": str(dagster_home(site))},
        cwd=site.work,
    )
    night, backfilled = run(site), finish(backfill)

    assert backfilled.returncode == 0, backfilled.stderr
    [error] = [line for line in night.stderr.splitlines() if line.startswith("error")]
    assert night.returncode == 1 and "stops.xlsx" in error
    tracking = Tracking(site)
    cutoffs = {version.cutoff for version in tracking.versions("handling")}
    assert cutoffs == {utc("2010-03-01"), utc(MOMENT)}
    assert tracking.champion("handling").cutoff == utc(MOMENT)
    assert "refused" in mart(site, "fct_ingested_files")["status"].tolist()
    assert_same_marts(site, clean, "fct_handling_forecasts", "fct_vessel_calls")


@pytest.mark.skipif("OLD_DUCKDB" not in os.environ, reason="`make test-faults` installs it")
def test_duckdb_1_4_reads_every_mart(clean):
    reading = """
import duckdb, sys
warehouse = duckdb.connect(sys.argv[1], read_only=True)
for name, in warehouse.sql("select table_name from duckdb_tables()").fetchall():
    warehouse.sql(f"select max(columns(*)::text) from marts.{name}").fetchall()
print(duckdb.__version__[:3], len(warehouse.sql("from marts.fct_handling_forecasts")))
"""
    printed = subprocess.check_output(
        [sys.executable, "-c", reading, clean.warehouse],
        env=os.environ | {"PYTHONPATH": os.environ["OLD_DUCKDB"]},
        text=True,
    )
    assert printed.split() == ["1.4", str(len(mart(clean, "fct_handling_forecasts")))]
