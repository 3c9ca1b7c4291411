"""What every benchmark shares: a timing with its peak memory, and a line of the table.

A benchmark is a module with ``lines(scale, folder)``, which yields a ``Line`` for each comparison.
``scale`` is 1 for the usual size and 10 for ten times that, and ``folder`` is empty and its own.
"""

import os
import re
import subprocess
import sysconfig
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

QUAYLINE = Path(sysconfig.get_path("scripts")) / "quayline"


@dataclass(frozen=True)
class Timing:
    seconds: float
    peak_mb: float | None

    def scaled(self, factor: float) -> "Timing":
        """For a peer too slow to do all the work. The line's ``peer`` must then say so."""
        return Timing(self.seconds * factor, self.peak_mb)


@dataclass(frozen=True)
class Line:
    """One comparison. ``reach`` is the least that the peer's time over ours should be."""

    work: str
    size: str
    ours: Timing
    peer: str = ""
    theirs: Timing | None = None
    reach: float | None = None
    budget_seconds: float | None = None


def timed(work: Callable[[], object], repeat: int = 1) -> Timing:
    """Return the best time of some calls, and this process's peak memory during them."""
    Path("/proc/self/clear_refs").write_text("5")
    times = []
    for _ in range(repeat):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    [peak_kb] = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return Timing(min(times), int(peak_kb) / 1024)


def timed_command(command: Sequence[object], repeat: int = 1, **options: object) -> Timing:
    """Return the best time of a command, and the peak memory of its largest process."""
    timings = []
    for _ in range(repeat):
        started = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, **options)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, process.args)
        timings.append(Timing(time.perf_counter() - started, usage.ru_maxrss / 1024))
    return min(timings, key=lambda timing: timing.seconds)
