"""Telling apart the transmitters that share an MMSI, and stray positions from both."""

import math
from typing import NamedTuple

import numpy as np

from models.compiled import compiled
from models.tracks.geometry import METRES_PER_DEGREE
from models.tracks.limits import SLACK_METRES, Limits

MOST_OPEN_CHAINS = 8
WORTH_COMPILING = 100_000


class Fixes(NamedTuple):
    """Reports in order of MMSI and time."""

    mmsi: np.ndarray
    seconds: np.ndarray
    latitude: np.ndarray
    longitude: np.ndarray

    def at(self, rows: np.ndarray) -> "Fixes":
        return Fixes._make(values[rows] for values in self)


def chain_reports(fixes: Fixes, limits: Limits) -> np.ndarray:
    """Return for each report the index of the first report of its chain.

    A report continues the nearest chain of its MMSI from which a ship could have got there, or else
    begins one.
    """
    chain = np.empty(len(fixes.mmsi), np.int64)
    link = compiled(_link, allocates=True) if len(chain) > WORTH_COMPILING else _link
    link(*fixes, limits.gap_seconds, limits.metres_per_second, chain)
    return chain


def _link(
    mmsi: np.ndarray,
    seconds: np.ndarray,
    latitude: np.ndarray,
    longitude: np.ndarray,
    gap_seconds: float,
    metres_per_second: float,
    chain: np.ndarray,
) -> None:
    ends = [0]  # The last report of each open chain, oldest first.
    for report in range(len(mmsi)):
        if report == 0 or mmsi[report] != mmsi[report - 1]:
            ends.clear()
        while ends and seconds[report] - seconds[ends[0]] > gap_seconds:
            ends.pop(0)
        nearest, least = -1, math.inf
        for end in ends:
            east = (longitude[report] - longitude[end] + 180) % 360 - 180
            east *= math.cos(math.radians(latitude[end]))
            metres = METRES_PER_DEGREE * math.hypot(east, latitude[report] - latitude[end])
            reach = SLACK_METRES + metres_per_second * (seconds[report] - seconds[end])
            # A stray position that the ship then passes must not capture its track.
            cost = metres + SLACK_METRES * (chain[end] == end)
            if metres <= reach and cost < least:
                nearest, least = end, cost
        chain[report] = report if nearest < 0 else chain[nearest]
        if nearest >= 0:
            ends.remove(nearest)
        elif len(ends) == MOST_OPEN_CHAINS:
            ends.pop(0)
        ends.append(report)
