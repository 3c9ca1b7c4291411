"""Tracks at one-minute steps, with speed and rotation worked out from the positions."""

import numpy as np
import pandas as pd

from models.tracks.cleaning import Verdict, epoch_seconds, judge_reports
from models.tracks.geometry import METRES_PER_SECOND_IN_A_KNOT, steps, wrapped
from models.tracks.limits import Limits

# Over a shorter step than this, about half a knot, a direction is the noise of the position.
LEAST_METRES_FOR_A_DIRECTION = 15.0
_MINUTES_PER_SHIP = 10**8
# A track's columns that repeat the ship's last report, and their names there.
_AS_REPORTED = {
    "reported_speed_knots": "speed_knots",
    "course_deg": "course_deg",
    "heading_deg": "heading_deg",
    "reported_status": "nav_status",
    "draught_m": "draught_m",
}
_HELD_UNTIL_CHANGED = ("nav_status", "draught_m")


def minute_tracks(reports: pd.DataFrame, limits: Limits | None = None) -> pd.DataFrame:
    """Clean position reports, and return a row for each ship and minute, in that order.

    Args:
        reports: Rows of the `ais` feed. Only ``mmsi``, ``reported_at``, ``latitude`` and
            ``longitude`` must be there.

    Returns:
        ``track_id``, and the columns of ``resample``.
    """
    limits = limits or Limits()
    return number_tracks(resample(judge_reports(reports, limits)), limits)


def resample(judged: pd.DataFrame) -> pd.DataFrame:
    """Return each whole minute within each unbroken run of the reports that were kept.

    Returns:
        ``mmsi``, ``minute_at``, ``latitude`` and ``longitude``; ``speed_knots`` over the minute
        before, and ``rotation``, its change of direction in degrees, positive to starboard; and as
        last reported, NaN if not, ``reported_speed_knots``, ``course_deg``, ``heading_deg``,
        ``reported_status`` and ``draught_m``. A run within one minute is left out: it has no speed.
    """
    reports = judged[judged["verdict"] == Verdict.KEPT]
    seconds, starts = epoch_seconds(reports["reported_at"]), reports["starts_track"].to_numpy()
    index, is_last = np.arange(len(reports)), np.roll(starts, -1)
    following = np.where(is_last, index, index + 1)

    # Each report gives the minutes from its own time up to the next report's.
    first = np.ceil(seconds / 60).astype(np.int64)
    count = np.where(is_last, seconds % 60 == 0, first[following] - first)
    run = np.cumsum(starts) - 1
    count *= np.bincount(run, count)[run] > 1
    source = np.repeat(index, count)
    minute = np.repeat(first - np.cumsum(count) + count, count) + np.arange(len(source))
    target = following[source]
    share = (minute * 60 - seconds[source]) / np.maximum(seconds[target] - seconds[source], 1e-6)

    north, east = (reports[name].to_numpy(float) for name in ("latitude", "longitude"))
    latitude = north[source] + share * (north[target] - north[source])
    longitude = wrapped(east[source] + share * wrapped(east[target] - east[source]))
    speed, rotation = _motion(latitude, longitude, np.diff(run[source], prepend=-1) != 0)

    def as_reported(name: str) -> np.ndarray:
        if name not in reports:
            return np.full(len(source), np.nan, np.float32)
        values = reports[name].to_numpy(np.float32, na_value=np.nan)
        if name in _HELD_UNTIL_CHANGED:
            values = values[np.maximum.accumulate(np.where(starts | ~np.isnan(values), index, 0))]
        return values[source]

    return pd.DataFrame(
        {
            "mmsi": reports["mmsi"].to_numpy(np.int64)[source],
            "minute_at": pd.DatetimeIndex((minute * 60_000_000).view("datetime64[us]"), tz="UTC"),
            "latitude": latitude,
            "longitude": longitude,
            "speed_knots": speed,
            "rotation": rotation,
            **{ours: as_reported(name) for ours, name in _AS_REPORTED.items()},
        },
        copy=False,
    )


def _motion(
    latitude: np.ndarray, longitude: np.ndarray, starts: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    # A track's first minute has no step before it, and takes the one after.
    step = np.arange(len(starts)) - ~starts
    east, north = (metres[step] for metres in steps(latitude, longitude))
    metres, direction = np.hypot(east, north), np.degrees(np.arctan2(east, north))
    has_direction = metres >= LEAST_METRES_FOR_A_DIRECTION
    has_turn = has_direction & np.roll(has_direction, 1) & ~starts
    rotation = np.where(has_turn, wrapped(direction - np.roll(direction, 1)), 0)
    speed = metres / 60 / METRES_PER_SECOND_IN_A_KNOT
    return speed.astype(np.float32), rotation.astype(np.float32)


def number_tracks(minutes: pd.DataFrame, limits: Limits) -> pd.DataFrame:
    """Add ``track_id`` to rows in order of ship and minute, however many days they came from.

    The id is made of the MMSI and the first minute of the run among these rows.
    """
    mmsi = minutes["mmsi"].to_numpy()
    ids = mmsi * _MINUTES_PER_SHIP + (epoch_seconds(minutes["minute_at"]) // 60).astype(np.int64)
    metres = np.hypot(*steps(minutes["latitude"].to_numpy(), minutes["longitude"].to_numpy()))
    starts = np.ones(len(minutes), bool)
    starts[1:] = (np.diff(ids) != 1) | (metres > limits.reach_metres(60))
    numbered = minutes.copy(deep=False)
    numbered.insert(1, "track_id", ids[starts][np.cumsum(starts) - 1])
    return numbered
