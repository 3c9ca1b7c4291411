"""Where and when ships lie stopped.

Minute tracks are first cut into spells, each all still or all moving. Spells are few and can be
pooled, so those of separate days give the same stops as the whole history would.
"""

import numpy as np
import pandas as pd

from models.navigation.plane import METRES_PER_MILE, distances_m, offsets_m, places_at

UNDER_WAY, AT_ANCHOR, MOORED = 0, 1, 5

# A stop begins below the first speed and ends above the second, as in Global Fishing Watch.
SETTLED_KNOTS, STILL_KNOTS = 0.2, 0.5
# A satellite fix wanders, so below this speed a ship's own lower figure is believed.
JITTER_KNOTS = 2.0
SHORTEST_STOP = np.timedelta64(10, "m")
# A stop outlasts a swing or a bad fix, and a silence after which the ship lies where it lay.
LONGEST_STIR_M = 200
LONGEST_BAD_FIX, SAME_PLACE_M = np.timedelta64(8, "m"), 50
LONGEST_SILENCE, FARTHEST_SWING_M = np.timedelta64(24, "h"), 500

MINUTE = np.timedelta64(1, "m")
PLACE = ["latitude", "longitude"]
_FIRST, _LAST = ["first_latitude", "first_longitude"], ["last_latitude", "last_longitude"]
_SUMS = ["heading_minutes", "heading_north", "heading_east", "anchored_minutes", "moored_minutes"]


def find_stops(minutes: pd.DataFrame) -> pd.DataFrame:
    """Return the stops in minute tracks that are sorted by ship and time."""
    return join_spells(cut_spells(minutes))


def numbers(rows: pd.DataFrame, columns: str | list[str]) -> np.ndarray:
    return rows[columns].to_numpy(float, na_value=np.nan)


def moments(rows: pd.DataFrame, column: str) -> np.ndarray:
    return rows[column].to_numpy("datetime64[us]")


def in_utc(times: np.ndarray) -> pd.DatetimeIndex:
    return pd.DatetimeIndex(times, tz="UTC")


def speeds(minutes: pd.DataFrame) -> np.ndarray:
    """Return each minute's speed in knots, which is unknown only for a lone bare position."""
    measured, reported = numbers(minutes, "speed_knots"), numbers(minutes, "reported_speed_knots")
    return np.where(measured >= JITTER_KNOTS, measured, np.fmin(measured, reported))


def track_starts(minutes: pd.DataFrame) -> np.ndarray:
    tracks = minutes["track_id"].to_numpy()
    starts = np.ones(len(tracks), bool)
    starts[1:] = tracks[1:] != tracks[:-1]
    return starts


def cut_spells(minutes: pd.DataFrame) -> pd.DataFrame:
    """Return a row per spell. Its place, scatter and sums describe its settled minutes alone."""
    speed, times, places = speeds(minutes), moments(minutes, "minute_at"), numbers(minutes, PLACE)
    is_still = speed <= STILL_KNOTS
    starts = track_starts(minutes) | (is_still != np.roll(is_still, 1))
    first, last = np.flatnonzero(starts), np.flatnonzero(np.roll(starts, -1))
    spell = np.cumsum(starts) - 1

    settled = np.flatnonzero(speed < SETTLED_KNOTS)
    group = spell[settled]
    weight = np.ones(len(settled))
    count, centre, scatter = _pool(group, weight, places[settled], places[first])
    settled_at = np.full(len(first), "NaT", times.dtype)
    leads = np.flatnonzero(np.diff(group, prepend=-1))
    settled_at[group[leads]] = times[settled[leads]]

    heading = np.radians(numbers(minutes, "heading_deg")[settled])
    status = numbers(minutes, "reported_status")[settled]
    terms = (
        ~np.isnan(heading),
        np.nan_to_num(np.cos(heading)),
        np.nan_to_num(np.sin(heading)),
        status == AT_ANCHOR,
        status == MOORED,
    )
    return pd.DataFrame(
        {
            "mmsi": minutes["mmsi"].to_numpy("int64")[first],
            "started_at": in_utc(times[first]),
            "ended_at": in_utc(times[last]),
            "settled_at": in_utc(settled_at),
            "is_still": is_still[first],
            "sailed_m": np.bincount(spell, np.nan_to_num(speed)) * METRES_PER_MILE / 60,
            **dict(zip(_FIRST, places[first].T, strict=True)),
            **dict(zip(_LAST, places[last].T, strict=True)),
            **dict(zip(PLACE, centre.T, strict=True)),
            "settled_minutes": count,
            "scatter_m2": scatter,
            **{
                name: np.bincount(group, term, len(first))
                for name, term in zip(_SUMS, terms, strict=True)
            },
        }
    )


def join_spells(spells: pd.DataFrame) -> pd.DataFrame:
    """Return a row per stop, sorted by ship and time.

    Returns:
        ``started_at`` is the first settled minute and ``ended_at`` the first minute after the
        stop. ``spread_m`` and ``swing_deg`` are standard deviations of position and heading, about
        their means between one stir and the next: a move along the quay is no swing.
        ``is_start_seen`` and ``is_end_seen`` say whether the ship was seen to come and to go.
    """
    spells = spells.sort_values(["mmsi", "started_at"], ignore_index=True)
    still = np.flatnonzero(spells["is_still"])
    sailed = np.cumsum(np.where(spells["is_still"], 0, spells["sailed_m"]))[still]
    ships = spells["mmsi"].to_numpy()
    began, ended = moments(spells, "started_at"), moments(spells, "ended_at")
    before, after = still[:-1], still[1:]
    moved = distances_m(numbers(spells, _FIRST)[after], numbers(spells, _LAST)[before])
    apart = began[after] - ended[before]
    is_bad_fix = (apart <= LONGEST_BAD_FIX) & (moved <= SAME_PLACE_M)
    starts = np.ones(len(still), bool)
    starts[1:] = (
        (ships[after] != ships[before])
        | ((np.diff(sailed) > LONGEST_STIR_M) & ~is_bad_fix)
        | (moved > FARTHEST_SWING_M)
        | (apart > LONGEST_SILENCE)
    )
    leads, stop = np.flatnonzero(starts), np.cumsum(starts) - 1
    first, last = still[leads], still[np.roll(starts, -1)]

    stirs = starts | (np.diff(still, prepend=-1) > 1)
    rest = np.cumsum(stirs) - 1

    def total(column: str, group: np.ndarray = stop) -> np.ndarray:
        return np.bincount(group, numbers(spells, column)[still])

    places = numbers(spells, PLACE)
    weight = numbers(spells, "settled_minutes")[still]
    count, centre, _ = _pool(stop, weight, places[still], places[first])
    _, _, scatter = _pool(rest, weight, places[still], places[still[stirs]])
    steadiness = np.hypot(total("heading_north", rest), total("heading_east", rest))
    with np.errstate(invalid="ignore", divide="ignore"):
        spread = np.sqrt((np.bincount(stop[stirs], scatter) + total("scatter_m2")) / count)
        swing = circular_spread_deg(np.bincount(stop[stirs], steadiness) / total("heading_minutes"))
    follows = np.zeros(len(spells) + 1, bool)
    follows[1:-1] = (np.diff(ships) == 0) & (began[1:] - ended[:-1] <= MINUTE)
    started_at = np.fmin.reduceat(moments(spells, "settled_at")[still], leads)
    stops = pd.DataFrame(
        {
            "mmsi": ships[first],
            "started_at": in_utc(started_at),
            "ended_at": in_utc(ended[last] + MINUTE),
            **dict(zip(PLACE, centre.T, strict=True)),
            "spread_m": spread,
            "swing_deg": swing,
            "settled_minutes": count,
            "anchored_minutes": total("anchored_minutes"),
            "moored_minutes": total("moored_minutes"),
            "is_start_seen": follows[first],
            "is_end_seen": follows[last + 1],
        }
    )
    return stops[ended[last] + MINUTE - started_at >= SHORTEST_STOP].reset_index(drop=True)


def circular_spread_deg(steadiness: np.ndarray) -> np.ndarray:
    """Turn the length of the mean of unit vectors into the standard deviation of their angles."""
    return np.degrees(np.sqrt(2 * np.abs(np.log(np.clip(steadiness, 0.01, 1)))))


def period_of(minutes: pd.DataFrame, periods: pd.DataFrame) -> np.ndarray:
    """Return for each minute the position of its ship's period, such as a stop, or else -1.

    Periods are sorted by ship and time, and do not overlap.
    """
    if periods.empty:
        return np.full(len(minutes), -1)
    own = _ship_times(minutes, "minute_at")
    found = np.searchsorted(_ship_times(periods, "started_at"), own, side="right") - 1
    return np.where(own < _ship_times(periods, "ended_at")[found], found, -1)


def _ship_times(rows: pd.DataFrame, column: str) -> np.ndarray:
    """Return one number that sorts by ship, then by minute."""
    minute = moments(rows, column).astype("datetime64[m]").astype("int64")
    return (rows["mmsi"].to_numpy("int64") << 32) + minute


def _pool(
    group: np.ndarray, weight: np.ndarray, places: np.ndarray, origins: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each group's weight, its centre, and its squared metres from that centre."""
    size = len(origins)
    north, east = offsets_m(places, origins[group]).T
    count = np.bincount(group, weight, size)
    sums = np.column_stack([np.bincount(group, weight * axis, size) for axis in (north, east)])
    mean = sums / np.maximum(count, 1)[:, None]
    squares = np.bincount(group, weight * (north**2 + east**2), size)
    return count, places_at(mean, origins), np.maximum(squares - count * (mean**2).sum(axis=1), 0)
