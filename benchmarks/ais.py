"""AIS reading and cleaning: agreement with published decodes, speed beside peers, and memory.

python benchmarks/ais.py {agreement,nmea,tracks,memory} DATA

DATA holds the folders that docs/ais.md lists. `nmea` also times aiscat if it is installed, and
`tracks` needs MovingPandas.
"""

import argparse
import gzip
import json
import re
import resource
import tempfile
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from datetime import datetime, timedelta
from functools import partial
from importlib.util import find_spec
from itertools import pairwise
from multiprocessing import get_context
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from models.navigation.stops import find_stops
from models.tracks.minutes import minute_tracks
from quayline.datasets import raw
from quayline.demo.harbour import degrees
from quayline.demo.receiver import position_payloads, sentence
from quayline.feeds.ais.fields import FIELDS
from quayline.feeds.ais.statics import decode_static
from quayline.feeds.declared.ais import AIS
from quayline.feeds.reading import FileReading
from quayline.ingest import ingest
from quayline.lake import Lake
from quayline.settings import Layout, Settings
from quayline.site import Site
from quayline.tracks import cleaning_findings, update_tracks

PARIS = ZoneInfo("Europe/Paris")


def batches(path: Path, timezone: str = "UTC") -> Iterator[pa.Table]:
    return FileReading(path, AIS, Layout(timezone=timezone), Settings()).batches()


def read(path: Path) -> pd.DataFrame:
    return pa.concat_tables(batches(path)).to_pandas()


def best_seconds(work: Callable[[], object], tries: int) -> float:
    taken = []
    for _ in range(tries):
        started = time.perf_counter()
        work()
        taken.append(time.perf_counter() - started)
    return min(taken)


def agreement(data: Path, scratch: Path) -> list[dict]:
    folder, key = data / "nmea-guadeloupe-2017", ["mmsi", "reported_at", "latitude", "longitude"]
    ours, theirs = (
        read(folder / name)[key].round({"latitude": 7, "longitude": 7})
        for name in ("log_ais_cw17.csv.log", "log_ais_cw17.csv")
    )
    equal = theirs.merge(ours.drop_duplicates())
    lines = [{"file": folder.name, "expected": len(theirs), "read": len(ours), "equal": len(equal)}]
    for log, records in (
        ("ais-18-27.log", "ais-18-27.log.chk"),
        ("ais-nmea.log", "ais-nmea.log.chk"),
        ("sample.aivdm", "sample.aivdm.ju.chk"),
    ):
        text = (data / "vectors-gpsd" / log).read_bytes()
        timed = re.sub(rb"(?m)^!", b"1700000000,!", re.sub(rb"(?m)^#.*", b"", text))
        (scratch / log).write_bytes(timed)
        expected = pd.DataFrame(gpsd_reports(data / "vectors-gpsd" / records))
        decoded = read(scratch / log)[expected.columns].astype(float)
        same = np.isclose(decoded, expected, rtol=0, atol=1e-9, equal_nan=True).all(axis=1).sum()
        lines.append({"file": log, "expected": len(expected), "read": len(decoded), "equal": same})
    return lines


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


def to_parquet(path: Path, site: Site) -> None:
    decode_static.cache_clear()
    numbered = (
        rows.append_column("_delivery", [np.ones(len(rows), int)]).append_column(
            "_order", [np.arange(len(rows))]
        )
        for rows in batches(path, "Europe/Paris")
    )
    Lake(site).write_batches(raw(AIS), "timed", numbered)


def save(rows: Iterable[tuple], path: Path) -> None:
    names = ["time", "mmsi", "lat", "lon", "speed", "course", "heading", "status"]
    pq.write_table(pa.table(list(zip(*rows, strict=True)), names), path.with_suffix(".parquet"))


def with_pyais(path: Path) -> None:
    """Decode only the position reports, and keep their times as text: less than Quayline does."""
    from pyais import NMEAMessage

    def rows() -> Iterator[tuple]:
        for line in path.read_bytes().splitlines():
            stamp, mark, rest = line.partition(b"!")
            message = NMEAMessage(mark + rest)
            if message.is_valid and message.frag_cnt == 1 and message.ais_id in FIELDS:
                m = message.decode()
                optional = getattr(m, "heading", None), int(getattr(m, "status", 15) or 0)
                yield stamp, m.mmsi, m.lat, m.lon, m.speed, m.course, *optional

    save(rows(), path)


def with_aiscat(path: Path) -> None:
    import aiscat

    keys = ("toa", "mmsi", "lat", "lon", "speed", "course", "heading", "status")
    reports = (m for m in aiscat.from_file(str(path)) if m["type"] in FIELDS)
    save((tuple(map(m.get, keys)) for m in reports), path)


def nmea(data: Path, scratch: Path) -> list[dict]:
    """Time five real days, four times over: as published, and with their times as tag blocks."""
    days = b"".join(gzip.decompress(p.read_bytes()) for p in sorted(data.glob("nmea-seine*/*.gz")))

    def as_tag(found: re.Match) -> bytes:
        second = datetime.fromisoformat(found[1].decode()).replace(tzinfo=PARIS).timestamp()
        return f"\\{sentence(f'c:{second:.0f}')[1:]}\\".encode()

    site, path, lines = Site.create(scratch), scratch / "seine.nmea", []
    for form, text in (("dates", days), ("tag blocks", re.sub(rb"(?m)^(.{19}), ", as_tag, days))):
        path.write_bytes(text * 4)
        line = {"times": form, "lines": f"{4 * len(text.splitlines()):,}"}
        line["Quayline, s"] = best_seconds(partial(to_parquet, path, site), 5)
        line["pyais, s"] = best_seconds(partial(with_pyais, path), 1)
        if form == "tag blocks" and find_spec("aiscat"):
            line["aiscat, s"] = best_seconds(partial(with_aiscat, path), 3)
        lines.append(line)
    return lines


def tracks(data: Path, scratch: Path) -> list[dict]:
    warnings.simplefilter("ignore")
    import movingpandas as mpd

    reports = read(data / "noaa-nyharbor-2020" / "NYHarbor_2020_12_first_week.csv.gz")
    bare = reports[["mmsi", "reported_at", "latitude", "longitude"]]

    def with_movingpandas() -> int:
        """Split at gaps, add speed and find stops. It neither cleans nor resamples."""
        ships = mpd.TrajectoryCollection(
            bare.copy(), "mmsi", t="reported_at", x="longitude", y="latitude", crs="epsg:4326"
        )
        split = mpd.ObservationGapSplitter(ships).split(gap=timedelta(minutes=30))
        split.add_speed(overwrite=True)
        return len(
            mpd.TrajectoryStopDetector(split).get_stop_time_ranges(200, timedelta(minutes=10))
        )

    lines = []
    for name, work, tries in (
        ("Quayline", lambda: len(find_stops(minute_tracks(bare))), 3),
        ("MovingPandas", with_movingpandas, 1),
    ):
        stops: list[int] = []
        seconds = best_seconds(lambda work=work, stops=stops: stops.append(work()), tries)
        lines.append({"": name, "seconds": seconds, "stops": stops[0]})
    return lines


def write_busy_day(path: Path, ships: int = 2_000, steps: int = 7_500, lap: int = 75) -> None:
    """Write one day of simulated ships that sail in circles. One in ten jumps on each lap."""
    step, ship = np.divmod(np.arange(ships * lap), ships)
    angle, jump = 2 * np.pi * step / lap, 90_000 * ((step == 40) & (ship % 10 == 0))
    latitude, longitude = degrees(ship * 50 + 500 * np.sin(angle), 500 * np.cos(angle) + jump)
    course = (np.degrees(angle) + 90).round() % 360
    reports = pd.DataFrame(
        {"mmsi": 412_000_001 + ship, "latitude": latitude.round(5), "longitude": longitude.round(5)}
    ).assign(speed_knots=8.1, course_deg=course, heading_deg=course.astype(int), nav_status=0)
    if is_log := path.suffix == ".nmea":
        rows = [sentence(f"AIVDM,1,1,,A,{own},0") for own in position_payloads(reports, 1)]
    else:
        rows = reports.to_csv(index=False, header=False).splitlines()
    with path.open("w") as file:
        file.write("" if is_log else "BaseDateTime,MMSI,LAT,LON,SOG,COG,Heading,Status\n")
        for number in range(steps):
            at = pd.Timestamp("2026-03-01") + pd.Timedelta(seconds=10 * number)
            lead = f"{at.timestamp():.0f}," if is_log else f"{at.isoformat()},"
            first = number % lap * ships
            file.write(lead + f"\n{lead}".join(rows[first : first + ships]) + "\n")


def read_and_clean(root: Path) -> dict:
    site = Site.open(root)
    reading = best_seconds(lambda: ingest(site, AIS), 1)
    cleaning = best_seconds(lambda: update_tracks(site, pd.Timestamp("2027", tz="UTC")), 1)
    return {
        "positions": f"{cleaning_findings(site)['reports'].sum():,}",
        "ingest, s": reading,
        "cleaning, s": cleaning,
        "peak, GB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9,
    }


def memory(data: Path, scratch: Path) -> list[dict]:
    lines = []
    for suffix in ("nmea", "csv"):
        site = Site.create(scratch / suffix)
        write_busy_day(site.inbox / "ais" / f"day.{suffix}")
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
            lines.append({"format": suffix, **fresh.submit(read_and_clean, site.root).result()})
    return lines


def main() -> None:
    races = {race.__name__: race for race in (agreement, nmea, tracks, memory)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("race", choices=races)
    parser.add_argument("data", type=Path, nargs="?", default=Path())
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        lines = races[arguments.race](arguments.data, Path(scratch))
    print(pd.DataFrame(lines).to_markdown(index=False, floatfmt=".2f"))


if __name__ == "__main__":
    main()
