"""A ship's visit to the port: its arrival, its stays at anchor and at berths, and its departure."""

import numpy as np
import pandas as pd
import shapely

from models.navigation.stops import (
    LONGEST_SILENCE,
    MINUTE,
    in_utc,
    moments,
    numbers,
    period_of,
    track_starts,
)
from models.navigation.zones import (
    ANCHORAGE,
    BERTH,
    BERTH_SLACK_M,
    is_anchored,
    is_berthed,
    points_of,
    zone_of,
)

PAUSE = "pause"
# A ship that is back this soon has only stood out to turn or to wait.
LONGEST_OUTING = np.timedelta64(30, "m")
# Global Fishing Watch's gap. A ship that falls silent under way has sailed out of hearing.
LONGEST_SILENT_PASSAGE = np.timedelta64(4, "h")
HOUR = np.timedelta64(1, "h")


def place_stops(stops: pd.DataFrame, zones: pd.DataFrame, area: shapely.Geometry) -> pd.DataFrame:
    """Add each stop's ``kind``, ``zone`` and ``is_in_port``. Outside the zones, motion decides."""
    points = points_of(stops)
    kind = np.select([is_anchored(stops), is_berthed(stops)], [ANCHORAGE, BERTH], PAUSE)
    name, is_in_port = np.full(len(stops), None), shapely.intersects(area, points)
    for own, slack_m in ((ANCHORAGE, 0), (BERTH, BERTH_SLACK_M)):
        drawn = zones[zones["kind"] == own]
        zone = zone_of(points, drawn, slack_m)
        is_within = zone >= 0
        kind[is_within], name[is_within] = own, drawn["name"].to_numpy()[zone[is_within]]
        is_in_port |= is_within
    return stops.assign(kind=kind, zone=name, is_in_port=is_in_port)


def locate(minutes: pd.DataFrame, stops: pd.DataFrame, area: shapely.Geometry) -> pd.DataFrame:
    """Add ``is_stopped``, for a minute of a stay, and ``is_in_port``, which holds for all of it."""
    stays = stops[stops["kind"] != PAUSE]
    own = period_of(minutes, stays)
    is_in_port = np.append(stays["is_in_port"].to_numpy(bool), False)[own]
    places = numbers(minutes, ["longitude", "latitude"])
    is_in_port[own < 0] = shapely.intersects_xy(area, places[own < 0])
    return minutes.assign(is_stopped=own >= 0, is_in_port=is_in_port)


def cut_sightings(located: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each run of minutes that are alike in both of those flags."""
    flags = located[["is_stopped", "is_in_port"]]
    changes = (flags.to_numpy() != np.roll(flags.to_numpy(), 1, axis=0)).any(axis=1)
    starts, times = track_starts(located) | changes, moments(located, "minute_at")
    return located.loc[starts, ["mmsi", *flags]].assign(
        started_at=in_utc(times[starts]), ended_at=in_utc(times[np.roll(starts, -1)] + MINUTE)
    )


def find_calls(sightings: pd.DataFrame, stops: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the calls, and every stop with the ``port_call_id`` that it has, if any.

    Open means that it was going on when the data ends, however long ago that is.
    """
    data_ends = np.append(moments(sightings, "ended_at"), np.datetime64(0, "us")).max()
    visits = _visits(sightings, data_ends)
    is_stay = stops["is_in_port"] & (stops["kind"] != PAUSE)
    visit = np.where(is_stay, period_of(stops.assign(minute_at=stops["started_at"]), visits), -1)
    last_heard = sightings.groupby("mmsi")["ended_at"].max().reindex(stops["mmsi"]).array
    is_last = ~stops["is_end_seen"] & (stops["ended_at"] >= last_heard)
    stops = stops.assign(
        hours=(stops["ended_at"] - stops["started_at"]) / HOUR,
        is_open=is_last & (data_ends - moments(stops, "ended_at") <= LONGEST_SILENCE),
    )

    calls = visits.loc[np.unique(visit[visit >= 0])].rename(columns={"started_at": "arrived_at"})
    calls["port_call_id"] = [
        f"{mmsi}-{arrival}Z"
        for mmsi, arrival in zip(
            calls["mmsi"], moments(calls, "arrived_at").astype("datetime64[m]"), strict=True
        )
    ]
    is_berth = (stops["kind"] == BERTH).to_numpy()
    berths = stops[is_berth].groupby(visit[is_berth])
    anchors = stops[~is_berth].groupby(visit[~is_berth])
    last_berth = berths[["ended_at", "is_end_seen", "is_open"]].last().reindex(calls.index)
    calls = calls.assign(
        anchored_at=anchors["started_at"].min().reindex(calls.index),
        berthed_at=berths["started_at"].min().reindex(calls.index),
        berth=berths["zone"].first(skipna=False).reindex(calls.index),
        anchorage=anchors["zone"].first(skipna=False).reindex(calls.index),
        anchor_hours=anchors["hours"].sum().reindex(calls.index, fill_value=0),
        berth_hours=berths["hours"].sum().reindex(calls.index, fill_value=0),
        shifts=berths.size().reindex(calls.index, fill_value=1) - 1,
        # A ship that was last heard at its berth has not been seen to leave it.
        unberthed_at=last_berth["ended_at"].where(
            last_berth["is_end_seen"].eq(True) | (last_berth["ended_at"] < calls["ended_at"])
        ),
        departed_at=calls["ended_at"].where(calls["state"] == "departed"),
        last_seen_at=calls["ended_at"],
        warning_times_unseen=(~(stops["is_start_seen"] & (stops["is_end_seen"] | stops["is_open"])))
        .groupby(visit)
        .any()
        .reindex(calls.index),
    )
    is_wait = ~is_berth & (stops["started_at"] < calls["berthed_at"].reindex(visit).array)
    waits = stops["hours"].where(is_wait, 0).groupby(visit).sum()
    calls["wait_hours"] = waits.reindex(calls.index).where(calls["berthed_at"].notna())
    stops["port_call_id"] = calls["port_call_id"].reindex(visit).to_numpy()
    return calls.reset_index(drop=True), stops


def _visits(sightings: pd.DataFrame, data_ends: np.datetime64) -> pd.DataFrame:
    """Chain sightings within the port. ``state`` is departed, in_port or lost."""
    sightings = sightings.sort_values(["mmsi", "started_at"])
    ships, is_stopped = sightings["mmsi"].to_numpy(), sightings["is_stopped"].to_numpy(bool)
    began, ended = moments(sightings, "started_at"), moments(sightings, "ended_at")
    inside = np.flatnonzero(sightings["is_in_port"])
    before, after = inside[:-1], inside[1:]
    patience = np.select(
        [after - before > 1, is_stopped[before] | is_stopped[after]],
        [LONGEST_OUTING.astype("m8[m]"), LONGEST_SILENCE.astype("m8[m]")],
        LONGEST_SILENT_PASSAGE.astype("m8[m]"),
    )
    starts = np.ones(len(inside), bool)
    starts[1:] = (ships[after] != ships[before]) | (began[after] - ended[before] > patience)
    first, last = inside[starts], inside[np.roll(starts, -1)]

    is_heard_next_outside = np.zeros(len(ships), bool)
    is_heard_next_outside[:-1] = (np.diff(ships) == 0) & ~sightings["is_in_port"].to_numpy(bool)[1:]
    silence = data_ends - ended[last]
    has_left = is_heard_next_outside[last] | (
        ~is_stopped[last] & (silence > LONGEST_SILENT_PASSAGE)
    )
    has_left &= ~is_stopped[last] | (np.roll(began, -1)[last] - ended[last] <= LONGEST_SILENCE)
    is_lost = (silence > LONGEST_SILENCE) | is_heard_next_outside[last]
    return pd.DataFrame(
        {
            "mmsi": ships[first],
            "started_at": in_utc(began[first]),
            "ended_at": in_utc(ended[last]),
            "state": np.select([has_left, is_lost], ["departed", "lost"], "in_port"),
        }
    )
