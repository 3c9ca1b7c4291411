"""The ways by which ships come in: whole approach tracks, grouped by tslearn."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from models.navigation.patterns import nearest
from models.navigation.plane import distances_m, offsets_m, places_at
from models.navigation.stops import PLACE, numbers, period_of

POINTS = 24
SHORTEST_APPROACH_M = 1_000
# Ways in often meet before the port limit, so an approach begins up to this far outside it.
LEAD_DEG, LEAD_TIME = 0.2, pd.Timedelta(hours=2)
FEWEST_ON_A_ROUTE, MOST_ROUTES = 5, 8
# An approach is on no route if it is this many times as far from it as the route's median one.
STRAY_RATIO, LEAST_WIDTH_M = 4, 300
_COMPASS = ("north", "northeast", "east", "southeast", "south", "southwest", "west", "northwest")


def approach_periods(calls: pd.DataFrame) -> pd.DataFrame:
    """Return when each call, in order of ship and time, was on its way to its first berth."""
    earliest, left = calls["arrived_at"] - LEAD_TIME, calls.groupby("mmsi")["last_seen_at"].shift()
    return calls[["port_call_id", "mmsi"]].assign(
        started_at=earliest.mask(left > earliest, left),
        ended_at=calls["berthed_at"].fillna(calls["anchored_at"]),
    )


def trace_approaches(waypoints: pd.DataFrame, periods: pd.DataFrame) -> pd.DataFrame:
    """Return ``POINTS`` rows for each approach that was seen.

    The points are evenly spaced by distance, so that neither speed nor a wait changes a shape.
    """
    waypoints = waypoints.sort_values(["mmsi", "minute_at"])
    own, places = period_of(waypoints, periods), numbers(waypoints, PLACE)
    found, lines = [], []
    for call, rows in pd.Series(own).groupby(own).indices.items():
        # A ship that went out and came back approaches from where it turned.
        track = places[rows[distances_m(places[rows], places[rows[-1]]).argmax() :]]
        sailed = np.append(0, distances_m(track[1:], track[:-1]).cumsum())
        if call >= 0 and sailed[-1] >= SHORTEST_APPROACH_M:
            marks = np.linspace(0, sailed[-1], POINTS)
            line = [np.interp(marks, sailed, axis) for axis in offsets_m(track, track[0]).T]
            found.append(call)
            lines.append(places_at(np.column_stack(line), track[0]))
    points = periods.iloc[np.repeat(found, POINTS)]
    latitude, longitude = np.reshape(lines, (-1, 2)).T
    return points[["port_call_id", "ended_at"]].assign(latitude=latitude, longitude=longitude)


def shapes_of(approaches: pd.DataFrame) -> np.ndarray:
    return numbers(approaches, PLACE).reshape(-1, POINTS, 2)


@dataclass(frozen=True)
class Routes:
    """Each route's centre line, in latitude and longitude, and how far from it a ship may be."""

    lines: list[list[list[float]]]
    names: list[str]
    widths_m: list[float]

    @classmethod
    def fit(cls, shapes: np.ndarray, seed: int) -> Self:
        """Take the number of routes with the best silhouette."""
        most = min(MOST_ROUTES, len(np.unique(shapes, axis=0)) // FEWEST_ON_A_ROUTE)
        if most < 2:
            return cls([], [], [])
        from sklearn.metrics import silhouette_score
        from tslearn.clustering import TimeSeriesKMeans

        origin = shapes[0, -1]
        tracks = offsets_m(shapes, origin)
        fits = [
            TimeSeriesKMeans(count, n_init=3, random_state=seed).fit(tracks)
            for count in range(2, most + 1)
        ]
        flat = tracks.reshape(len(tracks), -1)
        best = max(fits, key=lambda fit: silhouette_score(flat, fit.labels_))
        sizes = np.bincount(best.labels_)
        kept = [each for each in np.argsort(-sizes) if sizes[each] >= FEWEST_ON_A_ROUTE]
        lines = places_at(best.cluster_centers_, origin)
        apart = distances_m(shapes, lines[best.labels_]).mean(axis=1)
        widths = [STRAY_RATIO * float(np.median(apart[best.labels_ == each])) for each in kept]
        widths = [max(width, LEAST_WIDTH_M) for width in widths]
        return cls(lines[kept].tolist(), _names(lines[kept]), widths)

    def assign(self, shapes: np.ndarray) -> list[str | None]:
        if not self.lines or not len(shapes):
            return [None] * len(shapes)
        lines = np.array(self.lines)
        flat = (offsets_m(each, lines[0, -1]).reshape(len(each), -1) for each in (shapes, lines))
        routes = nearest(*flat)
        is_near = distances_m(shapes, lines[routes]).mean(axis=1) <= np.take(self.widths_m, routes)
        return [self.names[r] if near else None for r, near in zip(routes, is_near, strict=True)]


def _names(lines: np.ndarray) -> list[str]:
    """Name routes by where they come from. Of several from one side, the busiest is plain."""
    north, east = offsets_m(lines[:, 0], lines[:, -1]).T
    sides = [_COMPASS[round(turn * 8) % 8] for turn in np.arctan2(east, north) / (2 * np.pi)]
    repeats = [sides[: index + 1].count(side) for index, side in enumerate(sides)]
    return [
        f"from_{side}" + (f"_{repeat}" if repeat > 1 else "")
        for side, repeat in zip(sides, repeats, strict=True)
    ]
