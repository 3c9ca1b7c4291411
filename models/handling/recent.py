"""What the calls that had already finished say about this one.

A call's *surprise* is the log of its hours over what its size and the quay's load led one to
expect. Terminals, berths, carriers and ships each keep their surprises for a while.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from models.forecasting.history import gather, latest_before, shrunk_mean
from models.handling.calls import DAY, HOUR

WEEK = 7 * DAY
# The window that the networks read: the terminal's last calls, then the ship's own there.
TERMINAL_STEPS, SHIP_STEPS = 4, 3
WINDOW_STEPS = TERMINAL_STEPS + SHIP_STEPS
LAGS = 12


@dataclass(frozen=True)
class Memory:
    """A decaying mean of surprises.

    Attributes:
        size_width: If set, calls count less the more their log volume differs, on this scale.
        by_slot: Whether calls count less the further they are from this one's time of the week.
    """

    by: tuple[str, ...]
    depth: int
    half_life_days: float
    size_width: float | None = None
    by_slot: bool = False
    prior: float = 1.0


TERMINAL_LEVEL = Memory(("terminal",), 96, 10)
MEMORIES = {
    "port_today": Memory((), 48, 0.5),
    "terminal_today": Memory(("terminal",), 24, 1),
    "berth": Memory(("terminal", "berth"), 96, 90, size_width=0.3),
    "carrier": Memory(("terminal", "carrier"), 96, 90, size_width=0.3),
    "carrier_at_berth": Memory(("terminal", "berth", "carrier"), 32, 90),
    "carrier_slot": Memory(("terminal", "carrier"), 96, 60, by_slot=True),
    "service": Memory(("terminal", "service"), 24, 120),
    "ship_here": Memory(("terminal", "vessel_name"), 16, 120, size_width=0.5, prior=0.5),
    "ship": Memory(("vessel_name",), 24, 180),
}


class Recent:
    """Looks back from each call at the log's calls that had finished when it was forecast."""

    def __init__(self, calls: pd.DataFrame, log: pd.DataFrame) -> None:
        self.calls, self.log = calls, log

    def earlier(self, by: tuple[str, ...], depth: int) -> np.ndarray:
        made, known = self.calls["made"].to_numpy(), self.log["known"].to_numpy()
        return latest_before(self.calls, made, self.log, known, by=by, depth=depth)

    def gaps(self, own: str, theirs: str, earlier: np.ndarray) -> np.ndarray:
        mine = self.calls[own].to_numpy()[:, None]
        return (mine - gather(self.log[theirs].to_numpy(), earlier)).astype(np.float32)

    def means(self, memory: Memory, values: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
        earlier = self.earlier(memory.by, memory.depth)
        fading = self.gaps("made", "known", earlier) * float(
            np.log(2) / DAY / memory.half_life_days
        )
        if memory.size_width:
            fading += (self.gaps("size", "size", earlier) / memory.size_width) ** 2
        if memory.by_slot:
            apart = (self.gaps("start", "start", earlier) + WEEK / 2) % WEEK - WEEK / 2
            fading += (apart / (12 * HOUR)) ** 2
        weights = np.exp(-np.minimum(fading, 30))
        return {
            target: shrunk_mean(gather(own.astype(np.float32), earlier), weights, memory.prior)
            for target, own in values.items()
        }


def look_back(
    calls: pd.DataFrame, log: pd.DataFrame, surprises: Mapping[str, np.ndarray]
) -> dict[str, np.ndarray]:
    """Return features (``x_``), the window (``w_``) and the terminal's last hours (``lag_``)."""
    recent = Recent(calls, log)
    columns = {f"x_terminal_{t}": m for t, m in recent.means(TERMINAL_LEVEL, surprises).items()}
    # A ship's or berth's own habit is what remains once its terminal's level then is taken off.
    levels = Recent(log, log).means(TERMINAL_LEVEL, surprises)
    habits = {target: surprises[target] - levels[target] for target in surprises}
    for name, memory in MEMORIES.items():
        columns |= {f"x_{name}_{t}": mean for t, mean in recent.means(memory, habits).items()}

    ship = recent.earlier(("vessel_name",), 16)
    larger_by = recent.gaps("size", "size", ship)
    seen = (ship >= 0).sum(axis=1)
    columns |= {
        "x_ship_calls": np.log1p(seen),
        "x_ship_away": np.log1p(recent.gaps("made", "known", ship[:, :1])[:, 0] / HOUR),
        "x_size_over_usual": np.nansum(larger_by, axis=1) / np.where(seen, seen, np.nan),
        "x_size_over_largest": np.fmin.reduce(larger_by, axis=1),
    }

    terminal = recent.earlier(("terminal",), LAGS)
    here = recent.earlier(("terminal", "vessel_name"), SHIP_STEPS)
    window = np.hstack([terminal[:, :TERMINAL_STEPS][:, ::-1], here[:, ::-1]])
    channels = {
        "exists": window >= 0,
        "age": np.log1p(recent.gaps("made", "known", window) / HOUR) / 4,
        "size": recent.gaps("size", "size", window).clip(-3, 3),
    }
    for name in ("vessel_name", "berth"):
        codes = pd.factorize(pd.concat([calls[name], log[name]]))[0].astype(float)
        mine, theirs = codes[: len(calls), None], gather(codes[len(calls) :], window)
        channels[f"same_{name}"] = (mine == theirs) & (mine >= 0)
    for target, surprise in surprises.items():
        hours = log[target].to_numpy()
        over_line = np.log(gather(hours, window) / calls[f"line_{target}"].to_numpy()[:, None])
        channels |= {
            f"surprise_{target}": 4 * gather(surprise, window),
            f"hours_{target}": 2 * over_line.clip(-2, 2),
        }
        lags = gather(hours, terminal)
        columns |= {f"lag_{target}_{lag}": lags[:, lag] for lag in range(LAGS)}
        columns[f"x_ship_last_{target}"] = over_line[:, -1]
    for step in range(WINDOW_STEPS):
        columns |= {f"w_{step}_{name}": values[:, step] for name, values in channels.items()}
    return {name: values.astype(np.float32) for name, values in columns.items()}
