"""NMEA to Parquet beside pyais and aiscat, and tracks and stops beside MovingPandas."""

import warnings
from collections.abc import Iterable, Iterator
from datetime import timedelta
from importlib.util import find_spec
from itertools import count
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.ais_inputs import cloned, log_lines, positions, size
from benchmarks.measure import Line, timed
from models.navigation.stops import find_stops
from models.tracks.minutes import minute_tracks
from quayline.feeds.ais.fields import FIELDS
from quayline.feeds.ais.statics import Particulars, decode_static
from quayline.feeds.declared.ais import AIS
from quayline.ingest import ingest
from quayline.site import Site

PYAIS_LINES = 100_000
MOVINGPANDAS_ONE_SHIP_IN = 12
_STATIC = (5, 19, 24)
_MOTION = ("lat", "lon", "speed", "course", "heading", "status")


def _save(messages: Iterable[dict], type_key: str, kind_key: str, path: Path) -> None:
    """Write the rows that Quayline writes: each position, with what its ship last said."""
    rows, ships, unknown = [], {}, Particulars()
    for message in messages:
        get = message.get
        if message[type_key] in _STATIC:
            length = (get("to_bow") or 0) + (get("to_stern") or 0)
            said = get("imo"), get("shipname"), get(kind_key), length, get("draught")
            known = ships.get(message["mmsi"], unknown)
            ships[message["mmsi"]] = [new or old for new, old in zip(said, known, strict=True)]
        if message[type_key] in FIELDS and get("lat") is not None and message["lat"] <= 90:
            mmsi = message["mmsi"]
            rows.append((mmsi, get("toa"), *map(get, _MOTION), *ships.get(mmsi, unknown)))
    names = ["mmsi", "time", *_MOTION, *Particulars._fields]
    pq.write_table(pa.table(list(zip(*rows, strict=True)), names), path.with_suffix(".parquet"))


def with_pyais(path: Path) -> None:
    from pyais import FileReaderStream

    def messages() -> Iterator[dict]:
        with FileReaderStream(str(path)) as stream:
            for message in stream:
                if message.is_valid and (message.ais_id in FIELDS or message.ais_id in _STATIC):
                    message.tag_block.init()
                    time = int(message.tag_block.receiver_timestamp)
                    yield message.decode().asdict(enum_as_int=True) | {"toa": time}

    _save(messages(), "msg_type", "ship_type", path)


def with_aiscat(path: Path) -> None:
    import aiscat

    _save(aiscat.from_file(str(path)), "type", "shiptype", path)


def with_movingpandas(reports: pd.DataFrame) -> None:
    """Split at gaps, add speed and find stops. It neither cleans nor resamples."""
    with warnings.catch_warnings(action="ignore"):
        import movingpandas as mpd

        ships = mpd.TrajectoryCollection(
            reports.copy(), "mmsi", t="reported_at", x="longitude", y="latitude", crs="epsg:4326"
        )
        split = mpd.ObservationGapSplitter(ships).split(gap=timedelta(minutes=30))
        split.add_speed(overwrite=True)
        mpd.TrajectoryStopDetector(split).get_stop_time_ranges(200, timedelta(minutes=10))


def _nmea_lines(scale: int, folder: Path) -> Iterator[Line]:
    (log, name), whole, head = log_lines(folder), folder / "whole.nmea", folder / "head.nmea"
    whole.write_bytes(b"".join(log) * scale)
    head.write_bytes(b"".join(log[:PYAIS_LINES]))
    sites = (Site.create(folder / f"site_{number}") for number in count())

    def load() -> None:
        decode_static.cache_clear()
        site = next(sites)
        (site.inbox / "ais" / whole.name).hardlink_to(whole)
        ingest(site, AIS)

    work = "NMEA to Parquet, best of three in one process"
    ours, given = timed(load, 3), size(scale * len(log), "lines", name, scale)
    pyais = timed(lambda: with_pyais(head)).scaled(scale * len(log) / PYAIS_LINES)
    yield Line(work, given, ours, f"a pyais loop, scaled from {PYAIS_LINES:,} lines", pyais, 10)
    if find_spec("aiscat"):
        aiscat = timed(lambda: with_aiscat(whole), 3 if scale == 1 else 1)
        yield Line(work, given, ours, "aiscat, writing the same rows", aiscat, 2)


def _track_line(scale: int, folder: Path) -> Line:
    once, name = positions(folder)
    reports = cloned(once, scale)
    ours = timed(lambda: find_stops(minute_tracks(reports)), 3)
    work, given = "Clean tracks and stops", size(len(reports), "positions", name, scale)
    if not find_spec("movingpandas"):
        return Line(work, given, ours)
    few = once[once["mmsi"].isin(once["mmsi"].value_counts().index[6::MOVINGPANDAS_ONE_SHIP_IN])]
    with_movingpandas(few.head(50))
    theirs = timed(lambda: with_movingpandas(few)).scaled(len(reports) / len(few))
    return Line(work, given, ours, f"MovingPandas, scaled from {len(few):,} positions", theirs, 20)


def lines(scale: int, folder: Path) -> Iterator[Line]:
    yield from _nmea_lines(scale, folder)
    yield _track_line(scale, folder)
