"""Berths, anchorages and the port limit, and a proposal of them from where ships stop.

Zones are a frame of ``name``, ``kind`` and ``geometry``, in longitude and latitude.
"""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import shapely
from shapely import affinity

from models.navigation.status import STEADY_MINUTES, anchor_odds
from models.navigation.stops import MINUTE, moments, numbers
from models.tracks.geometry import METRES_PER_DEGREE

BERTH, ANCHORAGE, LIMIT = KINDS = "berth", "anchorage", "port"
COLUMNS = ["name", "kind", "geometry"]

# A berth is often drawn up to the quay's edge, and a ship's antenna is half a beam off it.
BERTH_SLACK_M = 50
BERTH_RADIUS_M, ANCHORAGE_RADIUS_M = 75, 500
# Global Fishing Watch's distance for entering a port, around zones that lie within reach.
LIMIT_M, SAME_PORT_M = 3_000, 25_000
# A limit on a coarse grid seldom moves, and each move means going through all tracks again.
LIMIT_GRID_DEG = 0.01
SHORTEST_UNZONED_STAY = np.timedelta64(1, "h")
FEWEST_SHORT_STOPS = 3
_WORLD = shapely.box(-180, -90, 180, 90)


def points_of(rows: pd.DataFrame) -> np.ndarray:
    return shapely.points(numbers(rows, ["longitude", "latitude"]))


def _swings(stops: pd.DataFrame) -> np.ndarray:
    """Judge by the motion. The crew's word decides only where that says little."""
    said = (stops["anchored_minutes"] - stops["moored_minutes"]) / stops["settled_minutes"]
    return anchor_odds(stops) + 2 * said.to_numpy(float) > 0


def _is_no_pause(stops: pd.DataFrame, said_minutes: str) -> np.ndarray:
    """A short stop, as for a pilot or a lock, is a stay only if the crew says so."""
    is_long = moments(stops, "ended_at") - moments(stops, "started_at") >= SHORTEST_UNZONED_STAY
    return is_long | (numbers(stops, said_minutes) > 0)


def is_anchored(stops: pd.DataFrame) -> np.ndarray:
    return _swings(stops) & _is_no_pause(stops, "anchored_minutes")


def is_berthed(stops: pd.DataFrame) -> np.ndarray:
    return ~_swings(stops) & _is_no_pause(stops, "moored_minutes")


def zone_of(points: np.ndarray, zones: pd.DataFrame, slack_m: float = 0) -> np.ndarray:
    """Return the position of each point's zone, or -1. Of nested zones it is the smallest."""
    shapes = zones["geometry"].to_numpy()
    point, zone = shapely.STRtree(shapes).query(points, "dwithin", slack_m / METRES_PER_DEGREE)
    order = np.lexsort((shapely.area(shapes)[zone], shapely.distance(points[point], shapes[zone])))
    matched, first = np.unique(point[order], return_index=True)
    found = np.full(len(points), -1)
    found[matched] = zone[order][first]
    return found


def propose_zones(stops: pd.DataFrame) -> pd.DataFrame:
    """Return berths and anchorages, each kind numbered by first use, and a limit around them."""
    stops = stops.sort_values(["started_at", "mmsi"])
    points, anchored, is_held = points_of(stops), is_anchored(stops), ~_swings(stops)
    lengths = (moments(stops, "ended_at") - moments(stops, "started_at")) / MINUTE
    is_sure = is_held & ((lengths >= 2 * STEADY_MINUTES) | (numbers(stops, "moored_minutes") > 0))
    # A ship that was warped along a quay looks as if it swung, and a calm hour like a berth.
    anchored &= zone_of(points, _around(points[is_sure], BERTH_RADIUS_M, BERTH)) < 0
    anchorages = _around(points[anchored], ANCHORAGE_RADIUS_M, ANCHORAGE)
    is_steady = is_sure | (is_held & (zone_of(points, anchorages) < 0))

    berths = _around(points[is_steady], BERTH_RADIUS_M, BERTH)
    votes = np.where(is_berthed(stops), FEWEST_SHORT_STOPS, 1)[is_steady]
    totals = np.bincount(zone_of(points[is_steady], berths) + 1, votes, len(berths) + 1)[1:]
    zones = pd.concat([berths[totals >= FEWEST_SHORT_STOPS], anchorages], ignore_index=True)
    zones = pd.concat([zones, _zones(LIMIT, limits_around(zones))], ignore_index=True)
    numbered = zones["kind"].astype(str) + " " + (zones.groupby("kind").cumcount() + 1).astype(str)
    return zones.assign(name=numbered)


def limits_around(zones: pd.DataFrame) -> list[shapely.Geometry]:
    """Return an outline for each group of zones, wide enough to hold the passages between them."""
    shapes = shapely.get_parts(zones["geometry"].to_numpy())
    centres = shapely.centroid(shapes)
    port = zone_of(centres, _around(centres, SAME_PORT_M / 2, LIMIT))
    # A port on the antimeridian gets an outline on either side of it.
    port = 2 * port + (shapely.get_x(centres) > 0) * (np.abs(shapely.get_x(centres)) > 170)
    limits = []
    for each in np.unique(port):
        hull = shapely.GeometryCollection(list(shapes[port == each])).convex_hull
        corners = shapely.get_coordinates(_discs(shapely.points(hull.exterior.coords), LIMIT_M))
        snapped = np.round(corners / LIMIT_GRID_DEG) * LIMIT_GRID_DEG
        limits.append(_on_earth(shapely.multipoints(snapped).convex_hull.normalize()))
    return limits


def port_area(zones: pd.DataFrame) -> shapely.Geometry:
    """Return the port limit, widened if some berth or anchorage lies beyond it."""
    is_limit = zones["kind"] == LIMIT
    area = shapely.union_all(zones.loc[is_limit, "geometry"].to_numpy())
    if not shapely.intersects(area, zones.loc[~is_limit, "geometry"].to_numpy()).all():
        area = shapely.union_all([area, *limits_around(zones[~is_limit])])
    shapely.prepare(area)
    return area


def _zones(kind: str, shapes: Iterable[shapely.Geometry]) -> pd.DataFrame:
    return pd.DataFrame([(None, kind, shape) for shape in shapes], columns=COLUMNS)


def _discs(points: np.ndarray, radius_m: float) -> np.ndarray:
    places = shapely.get_coordinates(points)
    turns = np.linspace(0, 2 * np.pi, 12, endpoint=False)
    ring = np.column_stack([np.cos(turns), np.sin(turns)]) * radius_m / METRES_PER_DEGREE
    stretch = np.column_stack([1 / np.cos(np.radians(places[:, 1])), np.ones(len(places))])
    return shapely.polygons(places[:, None] + ring * stretch[:, None])


def _around(points: np.ndarray, radius_m: float, kind: str) -> pd.DataFrame:
    """Return a zone for each chain of overlapping discs, in the order of their first points."""
    if not len(points):
        return _zones(kind, [])
    cells = np.round(shapely.get_coordinates(points) * METRES_PER_DEGREE / (radius_m / 2))
    spots = points[np.sort(np.unique(cells, axis=0, return_index=True)[1])]
    parts = shapely.get_parts(shapely.union_all(_discs(spots, radius_m)))
    parts = parts[pd.unique(zone_of(spots, _zones(kind, parts)))]
    return _zones(kind, map(_on_earth, shapely.polygons(shapely.get_exterior_ring(parts))))


def _on_earth(shape: shapely.Geometry) -> shapely.Geometry:
    """Cut a shape at the antimeridian, as GeoJSON asks."""
    if _WORLD.covers(shape):
        return shape
    pieces = [affinity.translate(shape, shift) & _WORLD for shift in (-360, 0, 360)]
    return shapely.union_all([piece for piece in pieces if piece.area])
