"""Quayline reading EDIFACT into events, beside pydifact splitting the same file into segments.

    python -m benchmarks.edi [SAMPLE.edi ...]

The files are the simulated port's, and any samples given, each repeated to the same size.
"""

import argparse
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

import pandas as pd
from pydifact.parser import Parser

from quayline.demo.boxes import simulate_boxes
from quayline.demo.edi_files import write_edi_files
from quayline.demo.quay import simulate_calls
from quayline.feeds.declared.edi import EDI
from quayline.feeds.reading import FileReading
from quayline.settings import Settings

NOW = datetime(2026, 12, 20, tzinfo=UTC)
RACED_BYTES = 3 * 10**6
MEMORY_MEGABYTES = (10, 50, 250)
SENDERS = ("terminal", "customs", "hauliers", "orders", "manifests")


def read_events(path: Path) -> int:
    settings = Settings()
    reading = FileReading(path, EDI, settings.layout("edi", path.name), settings)
    return sum(map(len, reading.batches()))


def split_segments(path: Path) -> int:
    with warnings.catch_warnings(action="ignore"):
        return sum(1 for _ in Parser().parse(path.read_text("latin-1")))


def best_seconds(job: Callable[[Path], int], path: Path, repeats: int) -> float:
    """Processor time, so that a second core is no help and a busy machine little harm."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        job(path)
        times.append(time.process_time() - start)
    return min(times)


def simulated_files(folder: Path) -> dict[str, bytes]:
    calls = simulate_calls(NOW)
    write_edi_files(simulate_boxes(calls, NOW, 0.2), calls, folder, pd.Timestamp(NOW))
    # pydifact cannot skip a vendor's header, nor mend wrapped lines.
    files = {sender: next(folder.glob(f"{sender}_*")).read_bytes() for sender in SENDERS}
    return {
        f"simulated {sender}": text[text.index(b"UNB") :].replace(b"\r\n", b"")
        for sender, text in files.items()
    }


def repeat(text: bytes, size: int, path: Path) -> Path:
    with path.open("wb") as file:
        for _ in range(max(round(size / len(text)), 1)):
            file.write(text)
    return path


def peak_megabytes(path: Path) -> float:
    job = [sys.executable, "-m", "benchmarks.edi", "--peak-of", str(path)]
    return float(subprocess.run(job, check=True, capture_output=True).stdout)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("samples", nargs="*", type=Path)
    parser.add_argument("--peak-of", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.peak_of:
        read_events(arguments.peak_of)
        # Unlike getrusage's figure, this one does not start from the parent's.
        print(int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1024)
        return
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "repeated.edi")
        files = simulated_files(Path(scratch))
        files |= {sample.name: sample.read_bytes() for sample in arguments.samples}
        print("| File | MB | Rows | Quayline, MB/s | pydifact, MB/s | Times as fast |")
        for name, text in files.items():
            size = repeat(text, RACED_BYTES, path).stat().st_size / 1e6
            ours, theirs = best_seconds(read_events, path, 3), best_seconds(split_segments, path, 1)
            print(
                f"| {name} | {size:.1f} | {read_events(path):,} | {size / ours:.1f} "
                f"| {size / theirs:.2f} | {theirs / ours:.0f} |"
            )
        for megabytes in MEMORY_MEGABYTES:
            repeat(files["simulated terminal"], megabytes * 10**6, path)
            print(f"Peak memory on {megabytes} MB: {peak_megabytes(path):.0f} MiB")


if __name__ == "__main__":
    main()
