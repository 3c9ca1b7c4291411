"""Ingest with all its checks beside pandas with none, and one night after a long history."""

import tempfile
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import partial
from itertools import count
from pathlib import Path

import pandas as pd

from benchmarks.measure import Line, Timing, timed
from quayline.demo.call_files import as_logged
from quayline.demo.quay import TIMEZONE, simulate_calls
from quayline.expectations import check_latest
from quayline.feeds.vessel_calls import VESSEL_CALLS
from quayline.ingest import ingest
from quayline.site import Site

FORMS = {"ISO times": "%Y-%m-%d %H:%M:%S", "day-first times": "%d/%m/%Y %H:%M"}
ROWS_A_NIGHT, NIGHTS = 200, 30


def simulated_log(rows: int) -> pd.DataFrame:
    """Repeat the simulated port's calls, each copy with ids and times of its own."""
    until = datetime(2026, 1, 1, tzinfo=UTC)
    log = as_logged(simulate_calls(until), pd.Timestamp(until))
    times = list(log.filter(regex="_at$"))
    copies = [
        log.assign(
            call_id=log["call_id"] + f"-{copy}",
            **{name: log[name] + pd.Timedelta(minutes=7 * copy) for name in times},
        )
        for copy in range(rows // len(log) + 1)
    ]
    return pd.concat(copies).head(rows)


def write_log(log: pd.DataFrame, path: Path, form: str) -> None:
    import duckdb

    duckdb.from_df(log).write_csv(str(path), timestamp_format=form)


def take_in(site: Site) -> None:
    """All that a run does with new files: copy, digest, read, store and judge them."""
    done = ingest(site, VESSEL_CALLS)
    if done.refusals or not done.read:
        raise RuntimeError(f"Nothing was read: {done.refusals}")
    check_latest(site, VESSEL_CALLS)


def afresh(site: Site) -> None:
    site.store.rename(tempfile.mkdtemp(dir=site.root))
    take_in(site)


def with_pandas(path: Path, form: str, target: Path) -> None:
    rows = pd.read_csv(path, low_memory=False)
    for name in rows.filter(regex="_at$"):
        rows[name] = pd.to_datetime(rows[name], format=form).dt.tz_localize(TIMEZONE)
    rows.to_parquet(target)


def one_more_night(log: pd.DataFrame, nights: int, folder: Path) -> Timing:
    site, numbers = Site.create(folder, timezone=TIMEZONE), count()

    def deliver() -> None:
        night = next(numbers)
        calls = log[night * ROWS_A_NIGHT : (night + 1) * ROWS_A_NIGHT]
        calls.to_csv(site.inbox / "vessel_calls" / f"{night}.csv", index=False)

    for _ in range(nights):
        deliver()
    take_in(site)
    return timed(lambda: (deliver(), take_in(site)), 3)


def lines(scale: int, folder: Path) -> Iterator[Line]:
    log, site = simulated_log(100_000 * scale), Site.create(folder / "site", timezone=TIMEZONE)
    path = site.inbox / "vessel_calls" / "calls.csv"
    for name, form in FORMS.items():
        write_log(log, path, form)
        ours = timed(partial(afresh, site), 2)
        theirs = timed(partial(with_pandas, path, form, folder / "calls.parquet"), 2)
        peer = "pandas: `read_csv`, dates and `to_parquet`, no checks"
        yield Line("Table ingest, all checks", f"{len(log):,} calls, {name}", ours, peer, theirs, 1)
    if scale > 1:
        usual, long = (one_more_night(log, n, folder / str(n)) for n in (NIGHTS, NIGHTS * scale))
        size = f"{ROWS_A_NIGHT} calls, after {NIGHTS * scale} files"
        yield Line("A night's ingest", size, long, f"the same after {NIGHTS}", usual, 1 / 1.5)
