"""The table reader, with all its checks, beside pandas with none: file to Parquet.

python benchmarks/ingest.py
"""

import tempfile
import time
from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

import pandas as pd

from quayline.datasets import raw
from quayline.demo.call_files import as_logged
from quayline.demo.quay import TIMEZONE, simulate_calls
from quayline.feeds.table import read_table
from quayline.feeds.vessel_calls import VESSEL_CALLS
from quayline.lake import Lake
from quayline.site import Site

FORMS = {"ISO times": "%Y-%m-%d %H:%M:%S", "day-first times": "%d/%m/%Y %H:%M"}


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


def ours(path: Path, site: Site) -> None:
    reading = read_table(path, VESSEL_CALLS, site.settings.layout("vessel_calls", path.name))
    Lake(site).write(raw(VESSEL_CALLS), "timed", reading.accepted.assign(_delivery=1, _order=0))


def with_pandas(path: Path, form: str) -> None:
    rows = pd.read_csv(path, low_memory=False)
    for name in rows.filter(regex="_at$"):
        rows[name] = pd.to_datetime(rows[name], format=form).dt.tz_localize(TIMEZONE)
    rows.to_parquet(path.with_suffix(".parquet"))


def best_seconds(work: Callable[[], None]) -> float:
    taken = []
    for _ in range(3):
        started = time.perf_counter()
        work()
        taken.append(time.perf_counter() - started)
    return min(taken)


def main() -> None:
    lines = []
    with tempfile.TemporaryDirectory() as folder:
        site, path = Site.create(Path(folder), timezone=TIMEZONE), Path(folder) / "calls.csv"
        for rows in (10_000, 1_000_000):
            log = simulated_log(rows)
            for name, form in FORMS.items():
                log.to_csv(path, index=False, date_format=form)
                seconds = map(
                    best_seconds, [partial(ours, path, site), partial(with_pandas, path, form)]
                )
                lines.append([f"{rows:,}", name, *seconds])
    table = pd.DataFrame(lines, columns=["rows", "form", "Quayline, s", "pandas, s"])
    print(table.to_markdown(index=False, floatfmt=".2f", disable_numparse=[0]))


if __name__ == "__main__":
    main()
