"""What the AIS benchmarks read: real files if QUAYLINE_BENCH_DATA names them, else simulated."""

import gzip
import os
import re
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import pandas as pd
import pyarrow as pa

from quayline.demo.ais_files import write_logs
from quayline.demo.quay import simulate_calls
from quayline.demo.receiver import tag_block
from quayline.demo.timeline import Timeline
from quayline.feeds.declared.ais import AIS
from quayline.feeds.reading import FileReading
from quayline.settings import Layout, Settings

NEW_YORK_WEEK = "noaa-nyharbor-2020/NYHarbor_2020_12_first_week.csv.gz"
POSITION = ["mmsi", "reported_at", "latitude", "longitude"]
_NOW = pd.Timestamp("2026-03-01", tz="UTC")
_PARIS = ZoneInfo("Europe/Paris")


def _real_files() -> Path | None:
    data = os.environ.get("QUAYLINE_BENCH_DATA")
    return Path(data) / "ais" if data else None


def read(path: Path, layout: Layout | None = None) -> pd.DataFrame:
    reading = FileReading(path, AIS, layout or Layout(), Settings())
    return pa.concat_tables(reading.batches()).to_pandas()


def _simulated_logs(folder: Path) -> list[Path]:
    if not (logs := folder / "logs").exists():
        write_logs(Timeline(simulate_calls(_NOW, 0), _NOW, 1, 0), logs)
    return sorted(logs.iterdir())


def log_lines(folder: Path) -> tuple[list[bytes], str]:
    """Return a log and its name. Its times are in tag blocks, which every peer reads."""
    if not (real := _real_files()):
        days = b"".join(map(Path.read_bytes, _simulated_logs(folder)))
        return days.splitlines(keepends=True), "simulated"

    def as_tag(found: re.Match) -> bytes:
        moment = datetime.fromisoformat(found[1].decode()).replace(tzinfo=_PARIS)
        return tag_block(int(moment.timestamp())).encode()

    days = b"".join(gzip.decompress(p.read_bytes()) for p in sorted(real.glob("nmea-seine*/*.gz")))
    return re.sub(rb"(?m)^(.{19}), ", as_tag, days).splitlines(keepends=True), "the Seine"


def positions(folder: Path) -> tuple[pd.DataFrame, str]:
    """Return the bare positions of a harbour, and their name."""
    if real := _real_files():
        return read(real / NEW_YORK_WEEK)[POSITION], "a week of New York"
    days = pd.concat(map(read, _simulated_logs(folder)), ignore_index=True)
    return days[POSITION], "simulated"


def cloned(reports: pd.DataFrame, copies: int) -> pd.DataFrame:
    """Return the reports with each ship so many times over."""
    ship, ships = pd.factorize(reports["mmsi"])
    fleets = (reports.assign(mmsi=366_000_000 + n * len(ships) + ship) for n in range(copies))
    return pd.concat(fleets, ignore_index=True)


def size(count: int, things: str, name: str, scale: int) -> str:
    return f"{count:,} {things}: {name}" + (f", {scale} times over" if scale > 1 else "")
