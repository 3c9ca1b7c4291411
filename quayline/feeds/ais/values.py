"""What an AIS value may be. Outside its range lies each field's code for "not available"."""

import numpy as np

# An MMSI has nine digits, but some ships send any number that fits its 30 bits.
LARGEST_MMSI = 2**30 - 2
NO_LATITUDE, NO_LONGITUDE = 91, 181
_RANGES = {
    "speed_knots": (0, 102.25),
    "course_deg": (0, 359.99),
    "heading_deg": (0, 359.99),
    "nav_status": (0, 14),
    "imo": (1_000_000, 9_999_999),
    "ship_type": (1, 255),
    "length_m": (0.1, 1022),
    "draught_m": (0.05, 1000),
}
OPTIONAL = list(_RANGES)


def is_available(name: str, values: np.ndarray) -> np.ndarray:
    least, most = _RANGES[name]
    return (values >= least) & (values <= most)


def is_mmsi(mmsi: np.ndarray) -> np.ndarray:
    return (mmsi > 0) & (mmsi <= LARGEST_MMSI)


def is_on_earth(latitude: np.ndarray, longitude: np.ndarray) -> np.ndarray:
    return (np.abs(latitude) <= 90) & (np.abs(longitude) <= 180)
