"""Reading EDIFACT into events, beside pydifact splitting the same text into segments."""

import os
import warnings
from collections.abc import Iterator
from datetime import UTC, datetime
from importlib.util import find_spec
from pathlib import Path

import pandas as pd

from benchmarks.measure import Line, Timing, timed
from quayline.demo.boxes import simulate_boxes
from quayline.demo.edi_files import write_edi_files
from quayline.demo.quay import simulate_calls
from quayline.feeds.declared.edi import EDI
from quayline.feeds.reading import FileReading
from quayline.ingest import ingest
from quayline.settings import Settings
from quayline.site import Site

NOW = datetime(2026, 12, 20, tzinfo=UTC)
MEGABYTES, PEER_MEGABYTES, SMALL_FILES = 10, 1, 1_000
SENDERS = ("terminal", "customs", "hauliers", "orders", "manifests")
REAL_SAMPLE = "edi/php-edifact/coarri_d95b_genoa.edi"


def simulated(folder: Path) -> bytes:
    """Return a few days of every EDIFACT sender's messages."""
    calls = simulate_calls(NOW)
    write_edi_files(simulate_boxes(calls, NOW, 0.02), calls, folder, pd.Timestamp(NOW))
    texts = [path.read_bytes() for sender in SENDERS for path in folder.glob(f"{sender}_*")]
    # pydifact cannot skip a vendor's header, nor mend wrapped lines.
    return b"".join(text[text.index(b"UNB") :].replace(b"\r\n", b"") for text in texts)


def repeated(text: bytes, megabytes: int, path: Path) -> Path:
    with path.open("wb") as file:
        file.writelines([text] * max(round(megabytes * 1e6 / len(text)), 1))
    return path


def read_events(path: Path) -> int:
    settings = Settings()
    reading = FileReading(path, EDI, settings.layout("edi", path.name), settings)
    return sum(map(len, reading.batches()))


def split_segments(text: bytes, whole: Path) -> Timing | None:
    if not find_spec("pydifact"):
        return None
    from pydifact.parser import Parser

    share = repeated(text, PEER_MEGABYTES, whole.with_name("share.edi"))
    with warnings.catch_warnings(action="ignore"):
        timing = timed(lambda: sum(1 for _ in Parser().parse(share.read_text("latin-1"))))
    return timing.scaled(whole.stat().st_size / share.stat().st_size)


def large_file(what: str, text: bytes, scale: int, folder: Path) -> Line:
    path = repeated(text, MEGABYTES * scale, folder / "large.edi")
    return Line(
        "EDIFACT to events",
        f"{path.stat().st_size / 1e6:.0f} MB of {what}, repeated",
        timed(lambda: read_events(path), repeat=3 if scale == 1 else 1),
        f"pydifact, only splitting segments; scaled from {PEER_MEGABYTES} MB",
        split_segments(text, path),
        reach=10,
    )


def small_files(count: int, folder: Path) -> Line:
    site = Site.create(folder / "site", timezone="UTC")
    for number in range(count):
        (site.inbox / EDI.name / f"{number}.edi").write_text(
            f"UNB+UNOA:2+TOS+PORT+260306:0915+{number}'UNH+1+CODECO:D:95B:UN'BGM+36+{number}+9'"
            f"EQD+CN+TSTU{number:07d}+45G1++3+5'DTM+7:202603060912:203'NAD+DR+++JO'UNT+6+1'"
            f"UNZ+1+{number}'"
        )
    ours = timed(lambda: ingest(site, EDI))
    return Line("EDI files redacted, read and stored", f"{count:,} of one message each", ours)


def lines(scale: int, folder: Path) -> Iterator[Line]:
    yield large_file("five simulated senders' messages", simulated(folder), scale, folder)
    if data := os.environ.get("QUAYLINE_BENCH_DATA"):
        yield large_file("a real COARRI", Path(data, REAL_SAMPLE).read_bytes(), scale, folder)
    yield small_files(SMALL_FILES * scale, folder)
