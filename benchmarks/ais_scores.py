"""The figures of docs/ais.md and docs/navigation.md, which name the files that FOLDER holds."""

import argparse
import json
import re
import tempfile
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from benchmarks.ais_inputs import NEW_YORK_WEEK, POSITION, cloned, read
from benchmarks.measure import QUAYLINE, timed_command
from models.navigation.race import race
from models.navigation.ship_types import type_names
from models.navigation.stops import find_stops
from models.navigation.study import Options
from models.tracks.minutes import minute_tracks
from quayline.feeds.ais.fields import FIELDS
from quayline.settings import Layout
from quayline.site import Site

MANY_POSITIONS = 15_000_000
RAW_UNITS = """
select
    _row,
    mmsi,
    timeStamp as reported_at,
    latitude::double / 600000 as latitude,
    longitude::double / 600000 as longitude,
    speed_over_ground::double / 10 as speed_knots,
    true_heading as heading_deg,
    navigation_status as nav_status
from raw
"""


def show(title: str, table: pd.DataFrame) -> None:
    print(f"\n{title}\n{table.round(3).to_string()}", flush=True)


def agreement(folder: Path, scratch: Path) -> None:
    """Compare the decoder with records that others decoded."""
    ours, theirs = (
        read(folder / "nmea-guadeloupe-2017" / name)[POSITION].round(
            {"latitude": 7, "longitude": 7}
        )
        for name in ("log_ais_cw17.csv.log", "log_ais_cw17.csv")
    )
    counts = {"Guadeloupe": (len(theirs), len(ours), len(theirs.merge(ours.drop_duplicates())))}
    for log, records in (
        ("ais-18-27.log", "ais-18-27.log.chk"),
        ("ais-nmea.log", "ais-nmea.log.chk"),
        ("sample.aivdm", "sample.aivdm.ju.chk"),
    ):
        text = re.sub(rb"(?m)^#.*", b"", (folder / "vectors-gpsd" / log).read_bytes())
        (scratch / log).write_bytes(re.sub(rb"(?m)^!", b"1700000000,!", text))
        expected = pd.DataFrame(gpsd_reports(folder / "vectors-gpsd" / records))
        decoded = read(scratch / log)[expected.columns].astype(float)
        is_same = np.isclose(decoded, expected, rtol=0, atol=1e-9, equal_nan=True).all(axis=1)
        counts[log] = len(expected), len(decoded), is_same.sum()
    show("Positions", pd.DataFrame(counts, ["expected", "read", "equal"]).T)


def gpsd_reports(path: Path) -> Iterator[dict]:
    """Yield gpsd's unscaled position reports in the feed's units, with their "not available"."""
    lines = path.read_text(encoding="latin-1").splitlines()
    for before, line in pairwise(["", *lines]):
        # gpsd says its last record again after each view of the satellites.
        is_new = line.startswith('{"class":"AIS"') and not before.startswith('{"class":"SKY"')
        report = json.loads(line) if is_new else {}
        if report.get("type") not in FIELDS:
            continue
        degree, tenth, no_speed = (600, 1, 63) if report["type"] == 27 else (600_000, 10, 1023)
        heading, status = report.get("heading", 511), report.get("status", 15)
        if abs(report["lat"]) <= 90 * degree and abs(report["lon"]) <= 180 * degree:
            yield {
                "mmsi": report["mmsi"],
                "latitude": report["lat"] / degree,
                "longitude": report["lon"] / degree,
                "speed_knots": report["speed"] / tenth if report["speed"] < no_speed else np.nan,
                "course_deg": report["course"] / tenth
                if report["course"] < 360 * tenth
                else np.nan,
                "heading_deg": heading if heading < 360 else np.nan,
                "nav_status": status if status < 15 else np.nan,
            }


def races(folder: Path, scratch: Path) -> None:
    tankers = [read(path, Layout(select=RAW_UNITS)) for path in sorted(folder.glob("singapore*/*"))]
    # The week has positions only. Many of its ships gave a type in an hour of the June before.
    june = read(folder / "noaa-nyharbor-2020" / "NYHarbor_2020_06_30_first_hour.csv")
    types = type_names(june.groupby("mmsi")["ship_type"].last())
    ports = {"Singapore": pd.concat(tankers), "New York": read(folder / NEW_YORK_WEEK)}
    for port, reports in ports.items():
        minutes = minute_tracks(reports)
        result = race(minutes, find_stops(minutes), types, minutes[:0], Options())
        for target, scores in result.scores.groupby("target"):
            wide = scores.pivot(index="method", columns="metric", values="value")
            show(f"{port}: {target}, on {scores['n'].max():,} rows", wide)
        print(f"\nServed: {result.methods}")


def memory(folder: Path, scratch: Path) -> None:
    week, site = read(folder / NEW_YORK_WEEK)[POSITION], Site.create(scratch)
    many = cloned(week, -(-MANY_POSITIONS // len(week)))
    count = len(many)
    pyarrow.csv.write_csv(pa.table(many), site.inbox / "ais" / "week.csv")
    del many
    peak = timed_command([QUAYLINE, "run", site.root]).peak_mb / 1024
    print(f"\n{count:,} positions: {peak:.2f} GB in the largest process of a run")


def main() -> None:
    parts = {part.__name__: part for part in (agreement, races, memory)}
    parser = argparse.ArgumentParser(prog="python -m benchmarks.ais_scores", description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        parts[arguments.part](arguments.folder, Path(scratch))


if __name__ == "__main__":
    main()
