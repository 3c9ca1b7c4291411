"""Deciding which position reports to believe, and where a ship's track breaks."""

from enum import IntEnum

import numpy as np
import pandas as pd

from models.tracks.chains import Fixes, chain_reports
from models.tracks.geometry import offsets, steps
from models.tracks.limits import SLACK_METRES, Limits

# Fewer reports than this, out of reach of their neighbours, are a fault and not a ship.
FEWEST_OF_A_SHIP = 3
STILL_KNOTS = 1.0
# A ship at rest reports every three minutes, and one report may be lost.
STILL_STEP_SECONDS = 400
# The MMSIs of coast stations, 00MIDxxxx, and of aids to navigation, 99MIDxxxx.
NOT_SHIPS = ((2_000_000, 8_000_000), (992_000_000, 998_000_000))


class Verdict(IntEnum):
    KEPT = 0
    DUPLICATE = 1
    JUMP = 2
    SECOND_SHIP = 3
    NOT_A_SHIP = 4


def epoch_seconds(moments: pd.Series) -> np.ndarray:
    return moments.to_numpy("datetime64[us]").astype(np.int64) / 1e6


def judge_reports(reports: pd.DataFrame, limits: Limits) -> pd.DataFrame:
    """Return the reports in order of ship and time, with what cleaning found.

    Args:
        reports: At least ``mmsi``, ``reported_at``, ``latitude`` and ``longitude``. Of two rows
            for one ship and time, the later row counts.

    Returns:
        The rows with a ``verdict``. Among those kept, ``starts_track`` marks the first of each
        unbroken run, and ``follows_gap`` those that end a silence longer than the limit.
    """
    mmsi, seconds = reports["mmsi"].to_numpy(np.int64), epoch_seconds(reports["reported_at"])
    order = _by_ship_and_time(mmsi, seconds)
    reports, mmsi, seconds = reports.take(order), mmsi[order], seconds[order]
    latitude, longitude = (reports[name].to_numpy(float) for name in ("latitude", "longitude"))
    fixes = Fixes(mmsi, seconds, latitude, longitude)
    knots = reports.get("speed_knots", pd.Series(np.nan, reports.index)).to_numpy(float)

    verdict = np.zeros(len(reports), np.int8)
    verdict[:-1][(np.diff(mmsi) == 0) & (np.diff(seconds) == 0)] = Verdict.DUPLICATE
    for block in NOT_SHIPS:
        verdict[slice(*np.searchsorted(mmsi, block))] = Verdict.NOT_A_SHIP

    rows = np.flatnonzero(verdict == Verdict.KEPT)
    suspects = rows[np.isin(mmsi[rows], mmsi[rows[1:][_is_impossible(fixes.at(rows), limits)]])]
    chain = np.full(len(reports), -1)
    chain[suspects] = chain_reports(fixes.at(suspects), limits)
    verdict[suspects] = _judge_chains(chain[suspects], mmsi[suspects], seconds[suspects], limits)

    rows = np.flatnonzero(verdict == Verdict.KEPT)
    verdict[rows[1:-1][_is_spike(fixes.at(rows), knots[rows])]] = Verdict.JUMP

    rows = np.flatnonzero(verdict == Verdict.KEPT)
    is_same_ship = np.diff(mmsi[rows]) == 0
    starts_track, follows_gap = np.zeros((2, len(reports)), bool)
    follows_gap[rows[1:]] = is_same_ship & (np.diff(seconds[rows]) > limits.gap_seconds)
    starts_track[rows[1:]] = ~is_same_ship | (np.diff(chain[rows]) != 0)
    starts_track[rows[:1]] = True
    return reports.reset_index(drop=True).assign(
        verdict=verdict, starts_track=starts_track | follows_gap, follows_gap=follows_gap
    )


def count_findings(judged: pd.DataFrame) -> dict[str, int]:
    verdict, mmsi = judged["verdict"].to_numpy(), judged["mmsi"]
    counts = np.bincount(verdict, minlength=len(Verdict)).tolist()
    return {
        "reports": len(judged),
        "kept_reports": counts[Verdict.KEPT],
        "duplicate_reports": counts[Verdict.DUPLICATE],
        "jump_reports": counts[Verdict.JUMP],
        "second_ship_reports": counts[Verdict.SECOND_SHIP],
        "non_ship_reports": counts[Verdict.NOT_A_SHIP],
        "ships": mmsi[verdict == Verdict.KEPT].nunique(),
        "shared_mmsis": mmsi[verdict == Verdict.SECOND_SHIP].nunique(),
        "gaps": int(judged["follows_gap"].sum()),
    }


def _by_ship_and_time(mmsi: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    # Logs are nearly in order of time, and 16-bit keys get a radix sort: both passes are linear.
    order = np.argsort(seconds, kind="stable")
    ships, distinct = pd.factorize(mmsi[order], sort=True)
    return order[np.argsort(ships.astype(np.min_scalar_type(len(distinct))), kind="stable")]


def _is_impossible(fixes: Fixes, limits: Limits) -> np.ndarray:
    mmsi, seconds, latitude, longitude = fixes
    elapsed = np.diff(seconds)
    is_far = np.hypot(*steps(latitude, longitude)) > limits.reach_metres(elapsed)
    return is_far & (np.diff(mmsi) == 0) & (elapsed <= limits.gap_seconds)


def _judge_chains(
    chain: np.ndarray, mmsi: np.ndarray, seconds: np.ndarray, limits: Limits
) -> np.ndarray:
    """Keep, at each moment, the chain with the most reports."""
    index = np.arange(len(chain))
    size = np.bincount(chain, minlength=len(chain))
    last = np.zeros(len(chain), int)
    np.maximum.at(last, chain, index)
    ships = np.flatnonzero(size >= FEWEST_OF_A_SHIP)
    owner = np.full(len(chain), -1)
    for first in ships[np.lexsort((-ships, size[ships]))]:
        owner[first : last[first] + 1] = first

    # A short chain with nothing else near it in time contradicts nothing.
    is_near = (np.diff(mmsi) == 0) & (np.diff(seconds) <= limits.gap_seconds)
    clashes = np.flatnonzero(is_near & (np.diff(chain) != 0))
    is_disputed = np.isin(chain, chain[np.append(clashes, clashes + 1)])
    return np.select(
        [(owner == chain) | ~is_disputed, size[chain] < FEWEST_OF_A_SHIP],
        [Verdict.KEPT, Verdict.JUMP],
        Verdict.SECOND_SHIP,
    )


def _is_spike(fixes: Fixes, knots: np.ndarray) -> np.ndarray:
    """Find lone reports far from a ship at rest, which reports too seldom for speed to tell."""
    mmsi, seconds, latitude, longitude = fixes
    is_still = knots < STILL_KNOTS
    is_step = (np.diff(mmsi) == 0) & (np.diff(seconds) <= STILL_STEP_SECONDS)
    metres = np.hypot(*steps(latitude, longitude))
    is_leap = is_step & is_still[:-1] & is_still[1:] & (metres > SLACK_METRES)
    is_spike = is_leap[:-1] & is_leap[1:]
    before = np.flatnonzero(is_spike)
    across = offsets(
        latitude[before], longitude[before], latitude[before + 2], longitude[before + 2]
    )
    is_spike[before] = np.hypot(*across) < metres[before] / 4
    return is_spike
