"""Whole runs on the simulated port: its first, and the one after a day of new files.

At the usual size the site is left where QUAYLINE_BENCH_SITE says, for the benchmarks that follow.
"""

import os
import pickle
import shutil
import subprocess
import sys
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pandas as pd

from benchmarks.measure import QUAYLINE, Line, Timing, timed, timed_command
from quayline.demo import write_demo
from quayline.site import Site

DATED_FEEDS = ("ais", "crane_moves", "edi", "train_incidents", "train_stops")
YEAR = timedelta(days=366)
USUAL_TIMINGS = "timings.pickle"


def _add_history(site: Site, now: datetime, copies: int, folder: Path) -> None:
    """Add the feeds of earlier years. The port is too young for that many calls, so they repeat."""
    archives = sorted((site.inbox / "vessel_calls").glob("calls_*.csv"))
    calls = pd.concat(map(pd.read_csv, archives))
    times = calls.filter(regex="_at$").apply(pd.to_datetime)
    for copy in range(1, copies + 1):
        earlier = write_demo(folder / f"earlier{copy}", now - copy * YEAR, years=1)
        for path in (path for feed in DATED_FEEDS for path in (earlier.inbox / feed).iterdir()):
            path.rename(site.inbox / path.parent.name / f"{copy}_{path.name}")
        older = calls.assign(call_id=calls["call_id"] + f"-{copy}", **times - 5 * copy * YEAR)
        older.to_csv(site.inbox / "vessel_calls" / f"earlier_{copy}.csv", index=False)


def _run(site: Site) -> Timing:
    return timed_command([QUAYLINE, "run", site.root])


def lines(scale: int, folder: Path) -> Iterator[Line]:
    now, kept = datetime.now(UTC), Path(os.environ["QUAYLINE_BENCH_SITE"])
    yesterday = now - timedelta(days=1)
    writing = timed(lambda: write_demo(folder / "port", yesterday))
    site = Site.open(folder / "port")
    _add_history(site, yesterday, scale - 1, folder)
    first = _run(site)
    if scale == 1:
        demo = Timing(writing.seconds + first.seconds, max(writing.peak_mb, first.peak_mb))
        yield Line("`quayline demo`", "the demo port", demo, budget_seconds=300)

    write_demo(site.root, now)
    twin = shutil.copytree(site.root, folder / "twin") if scale == 1 else None
    night = _run(site)
    if twin:
        work, size = "Nightly refresh", "a new day at the demo port"
        yield Line(work, size, night, budget_seconds=45)
        peer = [sys.executable, "-m", "benchmarks.default_executor", twin]
        theirs = timed_command(peer, stderr=subprocess.DEVNULL)
        yield Line(work, size, night, "Dagster's default executor", theirs, reach=5)
        if not kept.exists():
            shutil.move(site.root, kept)
            (kept / USUAL_TIMINGS).write_bytes(pickle.dumps((first, night)))
    elif (kept / USUAL_TIMINGS).exists():
        usual_first, usual_night = pickle.loads((kept / USUAL_TIMINGS).read_bytes())
        size, usual = "ten times the history", "the usual history"
        yield Line("First run, with training", size, first, usual, usual_first, reach=1 / 12)
        yield Line("Nightly refresh", size, night, usual, usual_night, reach=1 / 1.5)
