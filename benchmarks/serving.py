"""The time that `mlflow models serve` takes to answer the manual's requests.

QUAYLINE_BENCH_SITE names a site that has been run. Without it there are no lines.
"""

import json
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.measure import Line, Timing, timed
from quayline.site import Site
from quayline.tracking import Tracking
from tests.servers import fetch, free_port, server
from tests.support import SCRIPTS

MANUAL = Path(__file__).parents[1] / "docs" / "serving.md"
TIMED = ("handling", "dwell", "rail")

Records = list[dict[str, Any]]


def documented_requests() -> dict[str, Records]:
    found = re.findall(r"## (\w+)\n\n```json\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)
    return {name: json.loads(body)["dataframe_records"] for name, body in found}


@contextmanager
def serving(site: Site, name: str, folder: Path) -> Iterator[tuple[Callable, int]]:
    """Yield a function that asks a served champion, and the server's process group."""
    port, model = free_port(), f"models:/{name}@champion"
    command = ["mlflow", "models", "serve", "-m", model, "--env-manager", "local", "-p", port]
    environment = os.environ | {
        "MLFLOW_TRACKING_URI": Tracking(site).uri,
        "PATH": f"{SCRIPTS}{os.pathsep}{os.environ['PATH']}",
    }

    def ask(records: Records) -> Records:
        reply = fetch(port, "/invocations", {"dataframe_records": records})
        return json.loads(reply)["predictions"]

    with (
        (folder / f"{name}.log").open("w") as log,
        server(
            command, [(port, "/ping")], env=environment, cwd=folder, stdout=log, stderr=log
        ) as p,
    ):
        yield ask, p.pid


def _peak_mb(process: int) -> float:
    """Return the peak memory of the largest among a process and its descendants."""
    home = Path(f"/proc/{process}")
    [peak_kb] = re.findall(r"VmHWM:\s*(\d+)", (home / "status").read_text())
    children = (home / f"task/{process}/children").read_text().split()
    return max([int(peak_kb) / 1024, *(_peak_mb(int(child)) for child in children)])


def _hours_later(record: dict[str, Any], hours: int) -> dict[str, Any]:
    times = (name for name in record if name.endswith("_at"))
    shift = pd.Timedelta(hours=hours)
    return record | {name: (pd.Timestamp(record[name]) + shift).isoformat() for name in times}


def lines(scale: int, folder: Path) -> Iterator[Line]:
    if not (root := os.environ.get("QUAYLINE_BENCH_SITE")):
        return
    site, requests = Site.open(root), documented_requests()
    for name in filter(Tracking(site).champion, TIMED):
        [record] = requests[name]
        with serving(site, name, folder) as (ask, process):
            ask([record])
            for count in (1, 1_000) if scale == 1 else (1_000 * scale,):
                records = [_hours_later(record, hours) for hours in range(count)]
                seconds = timed(partial(ask, records), repeat=3 if count == 1 else 1).seconds
                size = f"{count:,} record{'s' * (count > 1)}"
                yield Line(f"Ask the served `{name}`", size, Timing(seconds, _peak_mb(process)))
