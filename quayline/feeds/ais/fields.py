"""Where a position report keeps its values, and the loop that takes them out of its bits."""

from typing import NamedTuple

import numpy as np


class Field(NamedTuple):
    """``scale`` is the field's steps in one of the column's units."""

    start: int
    bits: int
    scale: int = 1
    is_signed: bool = False


_MMSI = Field(8, 30)
_CLASS_A = {
    "mmsi": _MMSI,
    "nav_status": Field(38, 4),
    "speed_knots": Field(50, 10, 10),
    "longitude": Field(61, 28, 600_000, True),
    "latitude": Field(89, 27, 600_000, True),
    "course_deg": Field(116, 12, 10),
    "heading_deg": Field(128, 9),
}
_CLASS_B = {
    "mmsi": _MMSI,
    "speed_knots": Field(46, 10, 10),
    "longitude": Field(57, 28, 600_000, True),
    "latitude": Field(85, 27, 600_000, True),
    "course_deg": Field(112, 12, 10),
    "heading_deg": Field(124, 9),
}
_LONG_RANGE = {
    "mmsi": _MMSI,
    "nav_status": Field(40, 4),
    "longitude": Field(44, 18, 600, True),
    "latitude": Field(62, 17, 600, True),
    "speed_knots": Field(79, 6),
    "course_deg": Field(85, 9),
}
FIELDS = {1: _CLASS_A, 2: _CLASS_A, 3: _CLASS_A, 18: _CLASS_B, 19: _CLASS_B, 27: _LONG_RANGE}
COLUMNS = list(_CLASS_A)
# The characters of a whole message. A shorter one has lost some, and its fields have shifted.
LENGTHS = {1: 28, 2: 28, 3: 28, 18: 28, 19: 52, 27: 16}

# By message type and column. A field of no bits is one that the type lacks.
LAYOUTS = np.array(
    [[FIELDS.get(kind, {}).get(name, Field(0, 0)) for name in COLUMNS] for kind in range(64)]
)


def unpack_fields(
    payloads: bytes, starts: np.ndarray, kinds: np.ndarray, layouts: np.ndarray, values: np.ndarray
) -> None:
    """Fill ``values``, a row for each of ``COLUMNS``. A field of all ones is not available."""
    for message in range(len(starts)):
        kind, offset = kinds[message], int(starts[message])
        for column in range(len(values)):
            start, bits = int(layouts[kind, column, 0]), int(layouts[kind, column, 1])
            value, end = 0, (start + bits + 5) // 6
            for at in range(offset + start // 6, offset + end):
                value = value << 6 | (payloads[at] - (56 if payloads[at] > 87 else 48))
            ones = (1 << bits) - 1
            value = value >> (6 * end - start - bits) & ones
            if layouts[kind, column, 3]:
                value -= (value >> (bits - 1)) << bits
            values[column, message] = np.nan if value == ones else value / layouts[kind, column, 2]
