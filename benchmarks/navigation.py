"""Navigation: the CRBM beside plain NumPy, the races on real tracks, the simulated port's calls
beside its log, and the memory that ten times the paper's week takes.

    python -m benchmarks.navigation path/to/ais [speed] [races] [calls] [scale]
"""

import argparse
import os
import shutil
import subprocess
import tempfile
import time
import timeit
from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.handling import QUAYLINE, run, show
from models.navigation import crbm
from models.navigation.crbm import Crbm
from models.navigation.race import race
from models.navigation.ship_types import type_names
from models.navigation.stops import find_stops
from models.navigation.study import Options
from models.navigation.windows import CHANNELS, windows_of
from models.tracks.minutes import minute_tracks
from quayline.demo import write_demo
from quayline.site import Site
from quayline.sql import query

POSITIONS = 15_000_000
FOUND_CALLS = """
select
    count(*) as calls,
    count(heard.call_id) as found,
    count(*) filter (
        abs(epoch(heard.berthed_at - logged.berthed_at)) <= 300
        and abs(epoch(heard.unberthed_at - logged.unberthed_at)) <= 300
    ) as within_5_minutes,
    max(abs(epoch(heard.berthed_at - logged.berthed_at))) / 60 as worst_berthing_minutes,
    max(abs(epoch(heard.unberthed_at - logged.unberthed_at))) / 60 as worst_unberthing_minutes
from fct_vessel_calls as logged
left join fct_port_calls as heard using (call_id)
where logged.berthed_at > (select min(minute_at) from fct_vessel_states)
    and logged.unberthed_at < (select max(minute_at) - interval 10 minute from fct_vessel_states)
"""


def sigmoid(drive: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-drive))


def plain_training(start: Crbm, batches: list, uniform: Callable, dtype: type = np.float64) -> list:
    """The textbook's contrastive divergence, from the same start and with the same steps."""
    size, hidden = start.visible, start.hidden
    weights = start.weights.astype(dtype)
    past, now = slice(-1 - size), slice(-1 - size, -1)
    blocks = [(now, slice(hidden)), (past, slice(hidden, None)), (past, slice(hidden))]
    blocks += [(-1, slice(hidden, None)), (-1, slice(hidden))]
    w, a, b, visible_bias, hidden_bias = parameters = [weights[own].copy() for own in blocks]
    velocities = [np.zeros_like(each) for each in parameters]
    for step, batch in enumerate(batches):
        u, v = batch[:, :-size], batch[:, -size:]
        h = sigmoid(v @ w + u @ b + hidden_bias)
        fired = (h > uniform(h.shape)).astype(dtype)
        v1 = fired @ w.T + u @ a + visible_bias
        h1 = sigmoid(v1 @ w + u @ b + hidden_bias)
        gradients = [v.T @ h - v1.T @ h1, u.T @ (v - v1), u.T @ (h - h1)]
        gradients += [(v - v1).sum(axis=0), (h - h1).sum(axis=0)]
        for parameter, velocity, gradient in zip(parameters, velocities, gradients, strict=True):
            velocity *= crbm.MOMENTUM
            velocity += gradient / len(batch) - crbm.WEIGHT_DECAY * parameter
            parameter += crbm.LEARNING_RATE * (1 - step / crbm.STEPS) * velocity
    return parameters


def plain_encode(parameters: list, windows: np.ndarray) -> np.ndarray:
    w, _, b, _, hidden_bias = parameters
    return sigmoid(windows[:, len(b) :] @ w + windows[:, : len(b)] @ b + hidden_bias)


def new_york(folder: Path) -> pd.DataFrame:
    week = pd.read_csv(folder / "noaa-nyharbor-2020" / "NYHarbor_2020_12_first_week.csv.gz")
    times = pd.to_datetime(week["timestamp"], utc=True)
    return week[["mmsi"]].assign(reported_at=times, latitude=week["lat"], longitude=week["lon"])


def singapore(folder: Path) -> pd.DataFrame:
    raw = pd.concat(map(pd.read_csv, sorted(folder.glob("singapore-*/*.gz"))), ignore_index=True)
    reports = raw[["mmsi"]].assign(
        reported_at=pd.to_datetime(raw["timeStamp"]),
        latitude=raw["latitude"] / 600_000,
        longitude=raw["longitude"] / 600_000,
        speed_knots=raw["speed_over_ground"].replace(1023, np.nan) / 10,
        heading_deg=raw["true_heading"].replace(511, np.nan),
        nav_status=raw["navigation_status"],
    )
    return reports[reports["latitude"] <= 90]


def new_york_types(folder: Path) -> pd.Series:
    """The week has positions only. Many of its ships gave a type in an hour of the June before."""
    hour = pd.read_csv(folder / "noaa-nyharbor-2020" / "NYHarbor_2020_06_30_first_hour.csv")
    return type_names(hour.groupby("MMSI")["VesselType"].last())


def speed(folder: Path) -> None:
    windows = windows_of(minute_tracks(new_york(folder)), Options().history_minutes)
    start = Crbm.untrained(windows.shape[1], CHANNELS, Options().hidden_units, 0)
    batches = list(crbm.draw_batches(windows, 0))
    ours = start.trained(batches, 0)

    def best(work: Callable, *arguments: object) -> float:
        return min(timeit.repeat(lambda: work(*arguments), number=1, repeat=5))

    seconds = {"Quayline": [best(start.trained, batches, 0), best(ours.encode, windows)]}
    for dtype in (np.float64, np.float32):
        own = [batch.astype(dtype) for batch in batches]
        uniform = partial(np.random.default_rng(0).random, dtype=dtype)
        plain = plain_training(start, own, uniform, dtype)
        seconds[f"plain, {dtype.__name__}"] = [
            best(plain_training, start, own, uniform, dtype),
            best(plain_encode, plain, windows.astype(dtype)),
        ]
    table = pd.DataFrame(seconds, [f"{len(batches):,} batches", f"{len(windows):,} windows"]).T
    show(
        "Seconds to train and to encode", table.join((table / table.iloc[0]).add_suffix(", ratio"))
    )


def races(folder: Path) -> None:
    sets = {
        "Singapore, a ship to each fold": (singapore(folder), pd.Series(dtype=str), 8),
        "New York": (new_york(folder), new_york_types(folder), Options().folds),
    }
    for title, (reports, types, folds) in sets.items():
        minutes = minute_tracks(reports)
        result = race(minutes, find_stops(minutes), types, minutes[:0], Options(folds=folds))
        for target, scores in result.scores.groupby("target"):
            wide = scores.pivot(index="method", columns="metric", values="value")
            show(f"{title}: {target}, on {scores['n'].max():,} rows", wide)
        print(f"\nServed: {result.methods}")


def calls(folder: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        site = write_demo(Path(scratch), datetime.now(UTC), years=0.06)
        for feed in site.inbox.iterdir():
            if feed.name not in ("ais", "vessels", "vessel_calls"):
                shutil.rmtree(feed)
        for title in ("its zones", "proposed zones"):
            run(site)
            show(f"The simulated port, with {title}", query(site, FOUND_CALLS).to_pandas())
            (site.root / "zones.geojson").unlink(missing_ok=True)


def scale(folder: Path) -> None:
    week = new_york(folder)
    ship = pd.factorize(week["mmsi"])[0]
    with tempfile.TemporaryDirectory() as scratch:
        site = Site.create(Path(scratch))
        copies = np.arange(-(-POSITIONS // len(week)))
        for number, own in enumerate(np.array_split(copies, 10)):
            fleet = pd.concat(week.assign(mmsi=366_000_000 + 1_000 * copy + ship) for copy in own)
            fleet.to_parquet(site.inbox / "ais" / f"{number}.parquet", index=False)
        began, process = time.perf_counter(), subprocess.Popen([QUAYLINE, "run", site.root])
        _, status, usage = os.wait4(process.pid, 0)
        print(
            f"\n{len(copies) * len(week):,} positions: exit status {status}, "
            f"{time.perf_counter() - began:.0f} s, "
            f"{usage.ru_maxrss / 2**20:.2f} GB in the largest process"
        )


def main() -> None:
    parts = {part.__name__: part for part in (speed, races, calls, scale)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts))
    arguments = parser.parse_args()
    for name in arguments.parts:
        parts[name](arguments.folder)


if __name__ == "__main__":
    main()
