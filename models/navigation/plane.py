"""The sea near a point as a plane in metres. It has no seam at the antimeridian."""

import numpy as np

from models.tracks.geometry import METRES_PER_DEGREE, wrapped

METRES_PER_MILE = 1_852.0


def offsets_m(places: np.ndarray, origins: np.ndarray) -> np.ndarray:
    """Return metres north and east of the origins. Places are pairs of latitude and longitude."""
    north = places[..., 0] - origins[..., 0]
    east = wrapped(places[..., 1] - origins[..., 1]) * np.cos(np.radians(origins[..., 0]))
    return np.stack([north, east], axis=-1) * METRES_PER_DEGREE


def places_at(offsets: np.ndarray, origins: np.ndarray) -> np.ndarray:
    """Undo `offsets_m`."""
    north, east = np.moveaxis(offsets, -1, 0) / METRES_PER_DEGREE
    longitude = wrapped(origins[..., 1] + east / np.cos(np.radians(origins[..., 0])))
    return np.stack([origins[..., 0] + north, longitude], axis=-1)


def distances_m(places: np.ndarray, origins: np.ndarray) -> np.ndarray:
    return np.linalg.norm(offsets_m(places, origins), axis=-1)
