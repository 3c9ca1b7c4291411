"""How many ships each berth takes at once, and which ship needs a call's place next.

Calls are rows of `handling_features`.
"""

from collections.abc import Iterable, Iterator
from typing import Protocol

import numpy as np
import pandas as pd

from models.dwell.stays import hours

BERTH = ["terminal", "berth"]
MEMORY_HOURS = 365 * 24
# Shorter overlaps are times that were rounded, or keyed in late.
LEAST_OVERLAP_HOURS = 1
# Rarer sharing is two small ships now and then, or a wrong berth in the log.
LEAST_SHARE, FEWEST_CALLS = 0.1, 5


class Setting(Protocol):
    @property
    def terminal(self) -> str | None: ...
    @property
    def name(self) -> str: ...
    @property
    def capacity(self) -> int: ...


def by_berth(calls: pd.DataFrame) -> Iterator[pd.DataFrame]:
    for _, own in calls[calls["berth"].notna()].groupby(BERTH, dropna=False):
        yield own


def _ships_alongside(calls: pd.DataFrame) -> np.ndarray:
    """Count the ships at a berth as each of its recent calls came, that call included."""
    starts = hours(calls["berthed_at"])
    ends = starts + calls["berth_hours"].to_numpy(float) - LEAST_OVERLAP_HOURS
    starts, ends = np.sort(starts[ends > starts]), np.sort(ends[ends > starts])
    ships = np.arange(1, len(starts) + 1) - np.searchsorted(ends, starts, side="right")
    return ships[starts >= starts.max(initial=0) - MEMORY_HOURS]


def is_named(setting: Setting, berths: pd.DataFrame) -> pd.Series:
    names = {"berth": setting.name, "terminal": setting.terminal}
    same = [berths[own].str.casefold() == name.casefold() for own, name in names.items() if name]
    return pd.concat(same, axis=1).all(axis=1)


def capacities(calls: pd.DataFrame, settings: Iterable[Setting] = ()) -> pd.DataFrame:
    """Return each berth's capacity: as set, or else the most ships that it often holds."""
    rows = []
    for own in by_berth(calls):
        ships = _ships_alongside(own)
        often = max(FEWEST_CALLS, int(np.ceil(LEAST_SHARE * len(ships))))
        is_learned = len(ships) >= often
        rows.append(
            (
                *own[BERTH].iloc[0],
                np.sort(ships)[-often] if is_learned else 1,
                "learned" if is_learned else "assumed",
                len(ships),
                np.mean(ships > 1) if len(ships) else np.nan,
            )
        )
    berths = pd.DataFrame(
        rows, columns=[*BERTH, "capacity", "capacity_source", "calls", "shared_share"]
    ).astype(dict.fromkeys(BERTH, "str"))
    # A setting that names its terminal comes last, and so wins.
    for setting in sorted(settings, key=lambda own: own.terminal is not None):
        is_set = is_named(setting, berths)
        berths.loc[is_set, ["capacity", "capacity_source"]] = setting.capacity, "set"
    return berths


def with_capacity(calls: pd.DataFrame, berths: pd.DataFrame) -> pd.DataFrame:
    known = calls.astype(dict.fromkeys(BERTH, "str")).merge(
        berths[[*BERTH, "capacity"]], "left", BERTH
    )
    return known.assign(capacity=known["capacity"].fillna(1).astype(int))


def successors(starts: np.ndarray, stays: np.ndarray, capacity: int) -> np.ndarray:
    """Return the position of the ship that takes each one's place, or -1.

    Ships come in the order given, and each takes the place that is expected to be free first.
    """
    following = np.full(len(starts), -1)
    holders, free_at = [-1] * capacity, [-np.inf] * capacity
    for ship, (start, stay) in enumerate(zip(starts, stays, strict=True)):
        place = free_at.index(min(free_at))
        if holders[place] >= 0:
            following[holders[place]] = ship
        holders[place], free_at[place] = ship, start + stay
    return following
