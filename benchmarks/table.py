"""Times Quayline beside its peers, and prints one table."""

import argparse
import importlib
import multiprocessing
import os
import tempfile
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from pathlib import Path

from benchmarks.measure import Line, Timing

FOLDER = Path(__file__).parent
HEADING = (
    "| Work | Input | Quayline | Against | Its time | Times as fast | Aim |\n"
    "|---|---|--:|---|--:|--:|---|"
)


def _cell(timing: Timing | None) -> str:
    if timing is None:
        return ""
    seconds = f"{timing.seconds:,.0f}" if timing.seconds >= 100 else f"{timing.seconds:.3g}"
    return f"{seconds} s" + (f", {timing.peak_mb / 1024:.1f} GB" if timing.peak_mb else "")


def _row(line: Line) -> str:
    ratio = line.theirs.seconds / line.ours.seconds if line.theirs else None
    aim = ""
    if line.reach and ratio:
        aim = f"{round(line.reach, 3):,g}: {'met' if ratio >= line.reach else '**not met**'}"
    elif line.budget_seconds:
        is_met = line.ours.seconds <= line.budget_seconds
        aim = f"{line.budget_seconds:g} s: {'met' if is_met else '**not met**'}"
    shown = "" if ratio is None else f"{ratio:,.0f}" if ratio >= 100 else f"{ratio:.3g}"
    cells = [line.work, line.size, _cell(line.ours), line.peer, _cell(line.theirs), shown, aim]
    return f"| {' | '.join(cells)} |"


def _run(name: str, scale: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for line in importlib.import_module(f"benchmarks.{name}").lines(scale, Path(folder)):
            print(_row(line), flush=True)


def main() -> None:
    known = sorted(path.stem for path in FOLDER.glob("*.py") if "\ndef lines(" in path.read_text())
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(known))
    parser.add_argument("--scale", type=int, choices=[1, 10], help="default: both")
    arguments = parser.parse_args()
    names = arguments.names or known
    print(HEADING, flush=True)
    with tempfile.TemporaryDirectory() as folder:
        if "pipeline" in names:
            os.environ.setdefault("QUAYLINE_BENCH_SITE", f"{folder}/port")
        for name, scale in product(names, [arguments.scale] if arguments.scale else [1, 10]):
            # A process each, so that no peak of memory includes another benchmark's libraries.
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                process.submit(_run, name, scale).result()
