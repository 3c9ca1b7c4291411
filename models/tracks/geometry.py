"""Distances and directions between nearby positions, across the antimeridian too."""

import numpy as np

METRES_PER_DEGREE = 111_195.0
METRES_PER_SECOND_IN_A_KNOT = 1852 / 3600


def wrapped(degrees: np.ndarray) -> np.ndarray:
    """Return angles between -180 and 180."""
    return degrees - 360 * np.round(degrees / 360)


def offsets(
    latitude: np.ndarray, longitude: np.ndarray, to_latitude: np.ndarray, to_longitude: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the metres east and north from one position to another, on a locally flat earth."""
    east = wrapped(to_longitude - longitude) * np.cos(np.radians((latitude + to_latitude) / 2))
    return east * METRES_PER_DEGREE, (to_latitude - latitude) * METRES_PER_DEGREE


def steps(latitude: np.ndarray, longitude: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the metres east and north from each position to the next."""
    return offsets(latitude[:-1], longitude[:-1], latitude[1:], longitude[1:])
