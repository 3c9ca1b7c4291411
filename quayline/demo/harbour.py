"""The simulated port's chart, in metres east and north of the middle of its quay."""

from typing import Any

import numpy as np

from models.tracks.geometry import METRES_PER_DEGREE
from quayline.demo.quay import BERTHS

# Open sea, so that no real port's chart is contradicted.
LATITUDE, LONGITUDE = 30.0, 123.5
BERTH_LENGTH, OFF_THE_QUAY = 450, -30

# A waypoint is a place, and the knots at which a ship passes it.
Waypoint = tuple[float, float, float]
ROUTES: dict[str, list[Waypoint]] = {
    "east": [(32_000, -11_000, 17), (19_000, -13_000, 15), (10_000, -12_500, 12)],
    "south": [(12_000, -33_000, 17), (8_000, -22_000, 15), (8_000, -13_000, 12)],
    "west": [(-16_000, -24_000, 16), (-2_000, -17_000, 14), (6_000, -13_000, 12)],
}
FAIRWAY: list[Waypoint] = [(6_000, -7_000, 10), (4_200, -3_200, 8), (2_200, -1_000, 5)]
COASTAL_LANE: list[Waypoint] = [
    (-12_000, -31_000, 13),
    (12_000, -24_000, 13),
    (30_000, -17_000, 13),
]
TUG_PIER, FERRY_PIER, ISLAND_PIER = (-1_900, -30), (-3_200, -30), (-9_000, -9_000)
FISHING_GROUNDS = ((-9_000, -15_000), (21_000, -4_000))

# West, south, east and north.
ANCHORAGE = (8_500, -9_000, 13_000, -5_500)
PORT_LIMIT = (-2_500, -10_500, 14_500, 500)


def berth_east(berth: str) -> float:
    return (int(berth.removeprefix("B")) - (BERTHS + 1) / 2) * BERTH_LENGTH


def degrees(east: np.ndarray, north: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return latitude and longitude."""
    across = METRES_PER_DEGREE * np.cos(np.radians(LATITUDE))
    return LATITUDE + north / METRES_PER_DEGREE, LONGITUDE + east / across


def zones() -> dict[str, Any]:
    """Return the berths, the anchorage and the port's limit as GeoJSON."""
    half = BERTH_LENGTH / 2
    berths = {f"B{n + 1}": berth_east(f"B{n + 1}") for n in range(BERTHS)}
    features = [
        *(_zone("berth", name, at - half, -120, at + half, 0) for name, at in berths.items()),
        _zone("anchorage", "Outer anchorage", *ANCHORAGE),
        _zone("port", "Demo port", *PORT_LIMIT),
    ]
    return {"type": "FeatureCollection", "features": features}


def _zone(kind: str, name: str, west: float, south: float, east: float, north: float) -> dict:
    corners = [(west, south), (east, south), (east, north), (west, north), (west, south)]
    ring = np.column_stack(degrees(*np.transpose(corners))[::-1]).round(6).tolist()
    return {
        "type": "Feature",
        "properties": {"kind": kind, "name": name},
        "geometry": {"type": "Polygon", "coordinates": [ring]},
    }
