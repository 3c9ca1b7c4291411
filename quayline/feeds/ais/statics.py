"""Static messages, and giving each position report what its ship has said of itself."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from quayline.errors import QuaylineError
from quayline.feeds.ais.sentences import Messages
from quayline.feeds.ais.values import OPTIONAL, is_available

# The characters of a whole message, by type. Some transponders leave out a type 5's last.
LENGTHS = {5: range(70, 73), 19: range(52, 54), 24: range(27, 33)}
MOST_SHIPS = 500_000
# A ship repeats its particulars every six minutes. A log's first reports take them from then.
LOOK_AHEAD_MICROSECONDS = 600_000_000
_TYPE_19 = ord("C")


class Particulars(NamedTuple):
    imo: int | None = None
    vessel_name: str | None = None
    ship_type: int | None = None
    length_m: float | None = None
    draught_m: float | None = None


@lru_cache(maxsize=2**16)
def decode_static(payload: bytes) -> tuple[int, Particulars]:
    """Return the MMSI, and what the message gives. Ships repeat theirs all day, word for word."""
    from pyais.bit_vector import bit_vector
    from pyais.exceptions import UnknownPartNoException
    from pyais.messages import MSG_CLASS

    try:
        message = MSG_CLASS[payload[0] - ord("0")].from_vector(bit_vector(payload))
    except UnknownPartNoException:
        return 0, Particulars()

    def number(name: str) -> Any:
        return getattr(message, name, None) or 0

    # An @ ends the name, whatever follows it.
    name = (getattr(message, "shipname", None) or "").split("@")[0].strip()
    return message.mmsi, Particulars(
        imo=number("imo") or None,
        vessel_name=name or None,
        ship_type=int(number("ship_type")) or None,
        length_m=number("to_bow") + number("to_stern") or None,
        draught_m=number("draught") or None,
    )


class Register:
    """What each ship of one log has said so far."""

    def __init__(self) -> None:
        self._ships: dict[int, Particulars] = {}
        self._last_said: dict[int, bytes] = {}

    def describe(
        self, mmsi: np.ndarray, line: np.ndarray, epoch: np.ndarray, statics: Messages
    ) -> dict[str, pa.Array]:
        """Take in a block's static messages, and return the particulars of its reports."""
        codes, ships = pd.factorize(mmsi)
        code_of = {ship: code for code, ship in enumerate(ships.tolist())}
        versions = [(code, -1, 0, self._ships.get(ship)) for ship, code in code_of.items()]
        for payload, at, time in zip(
            statics.payloads(), statics.line.tolist(), statics.epoch.tolist(), strict=True
        ):
            ship = self._hear(payload)
            if ship and ship in code_of:
                versions.append((code_of[ship], at, time, self._ships[ship]))
        if len(self._ships) > MOST_SHIPS:
            raise QuaylineError(f"it names more than {MOST_SHIPS:,} ships. Split it by area.")

        versions.sort(key=lambda version: version[:2])
        code, at, time = np.array([own[:3] for own in versions], np.int64).reshape(-1, 3).T
        found = np.searchsorted((code << 32) + at, (codes << 32) + line, "right") - 1
        is_blank = np.array([own[3] is None for own in versions], bool)
        has_next = is_blank & (np.roll(at, -1) >= 0)
        early = np.flatnonzero(has_next[found])
        found[early] += time[found[early] + 1] - epoch[early] <= LOOK_AHEAD_MICROSECONDS
        said = [own[3] or Particulars() for own in versions]
        return {
            name: _column(name, [own[place] for own in said]).take(found)
            for place, name in enumerate(Particulars._fields)
        }

    def _hear(self, payload: bytes) -> int | None:
        """Return the ship, if the message says something new of it."""
        if payload[0] == _TYPE_19:
            # Without its position, it is the same each time.
            payload = payload[:7] + b"0" * 16 + payload[23:]
        ship, said = decode_static(payload)
        if self._last_said.get(ship) == payload:
            return None
        known = self._ships.get(ship, Particulars())
        merged = Particulars._make(new or old for new, old in zip(said, known, strict=True))
        self._last_said[ship], self._ships[ship] = payload, merged
        return ship if merged != known else None


def _column(name: str, values: list) -> pa.Array:
    if name not in OPTIONAL:
        return pa.array(values, pa.string())
    numbers = np.array(values, float)
    column = pa.array(numbers, mask=~is_available(name, numbers))
    return column if name.endswith("_m") else column.cast(pa.int64())
