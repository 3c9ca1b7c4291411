"""Runs of the installed command on a tiny site, all of which describe the same moment."""

import subprocess

import pandas as pd

from quayline.sql import query
from tests.support import SCRIPTS, drop, simulated_calls
from tests.watching import watched

MOMENT = "2010-03-20T06:00"
FIRST_NIGHT, SECOND_NIGHT = 100, 420
SETTINGS = "history_starts = 2010-01-01\n[handling]\nseeds = 1\n"
# When a file came and how often a training was begun are history, and no result.
HISTORY = ("received_at", "last_received_at", "read_at", "model_version")


def deliver_second_night(site):
    drop(site, "second.csv", simulated_calls()[FIRST_NIGHT:SECOND_NIGHT].to_csv(index=False))


def log_of(site):
    return site.root.parent / "watch.log"


def start(command, **options):
    return subprocess.Popen(
        list(map(str, command)),
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        **options,
    )


def start_run(site, kill_at="", *, spares_children=False, **options):
    environment = watched(log_of(site), kill_at, spares_children=spares_children)
    command = [SCRIPTS / "quayline", "run", site.root, "--as-of", MOMENT]
    return start(command, env=environment, **options)


def finish(process):
    stdout, stderr = process.communicate(timeout=600)
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)


def run(site, *arguments, **options):
    return finish(start_run(site, *arguments, **options))


def mart(site, name):
    kept = f"columns(lambda name: name not in {HISTORY})"
    return query(site, f"select {kept} from {name} order by all").to_pandas()


def assert_same_marts(site, other, *names):
    listed = [query(each, "show tables")["name"].to_pylist() for each in (site, other)]
    assert listed[0] == listed[1]
    for name in names or listed[0]:
        # DuckDB's threads sum in any order.
        pd.testing.assert_frame_equal(mart(site, name), mart(other, name), rtol=1e-9, obj=name)
