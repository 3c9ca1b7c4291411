"""EDI's ways of writing a time, to moments in UTC. What is no time gives null."""

import re
from datetime import datetime, timedelta, timezone, tzinfo
from functools import lru_cache, partial
from zoneinfo import ZoneInfo

import pyarrow as pa
import pyarrow.compute as pc

from quayline.datasets import TIME
from quayline.feeds.edi.segments import beside, each, is_in, where

_WRITTEN = r"^(?P<digits>(?:\d\d){3,10}) ?(?P<zone>[A-Z]{1,3}\d{0,2}|[A-Z]{0,3}[+-][\d:]{1,5}|)$"
_OFFSET = re.compile(r"(?:UTC|GMT)?([+P]|[-M])(\d\d?):?([0-5]\d)?")
_EPOCH, _MICROSECOND = datetime(1970, 1, 1), timedelta(microseconds=1)

# X12's element 623, and the three-letter names that mean one offset only.
_HOURS = {
    **dict.fromkeys(("Z", "UT", "GM", "UTC", "GMT", "WET"), 0),
    **{"CET": 1, "EET": 2, "HKT": 8, "SGT": 8, "JST": 9, "KST": 9},
    **{"EDT": -4, "EST": -5, "MDT": -6, "MST": -7, "PDT": -7, "PST": -8},
    **{"ND": -2.5, "NS": -3.5, "TD": -3, "TS": -4, "ED": -4, "ES": -5, "CD": -5, "CS": -6},
    **{"MD": -6, "MS": -7, "PD": -7, "PS": -8, "AD": -8, "AS": -9, "HD": -9, "HS": -10},
    **{f"{code:02d}": code if code <= 12 else code - 25 for code in range(1, 25)},
}
_REGIONS = {
    "NT": "America/St_Johns",
    "TT": "America/Halifax",
    "ET": "America/New_York",
    "CT": "America/Chicago",
    "MT": "America/Denver",
    "PT": "America/Los_Angeles",
    "AT": "America/Anchorage",
    "HT": "Pacific/Honolulu",
}


@lru_cache(256)
def _zone(name: str) -> tzinfo | None:
    if name in _REGIONS:
        return ZoneInfo(_REGIONS[name])
    if name in _HOURS:
        return timezone(timedelta(hours=_HOURS[name]))
    if (offset := _OFFSET.fullmatch(name)) and int(offset[2]) <= 14:
        span = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return timezone(span if offset[1] in "+P" else -span)
    return None


def _since_1970(clock: datetime, zone: tzinfo | None) -> int | None:
    offset = zone.utcoffset(clock) if zone else None
    if offset is None or not 1971 <= clock.year <= 2099:
        return None
    return (clock - _EPOCH - offset) // _MICROSECOND


def _hour(local: tzinfo, digits: str, zone: str) -> int | None:
    try:
        day, hours = datetime.fromisoformat(digits[:8]), int(digits[8:])
        clock = day + timedelta(hours=hours)
    except (ValueError, OverflowError):
        return None
    return _since_1970(clock, local if zone in ("", "LT") else _zone(zone)) if hours <= 24 else None


def _moments(local: tzinfo, digits: pa.Array, is_short: pa.Array, zones: pa.Array) -> pa.Array:
    """Read digits from the year down. The calendar is asked once for each distinct hour."""
    century = where(is_short, where(pc.greater(digits, "7"), "19", "20"), "")
    whole = pc.ascii_rpad(pc.binary_join_element_wise(century, digits, ""), 14, "0")
    hour, minute, second = (
        pc.utf8_slice_codeunits(whole, *span) for span in ((0, 10), (10, 12), (12, 14))
    )
    seconds = pc.add(pc.multiply(minute.cast(pa.int64()), 60), second.cast(pa.int64()))
    moments = pc.add(
        each(partial(_hour, local), hour, zones, gives=pa.int64()), pc.multiply(seconds, 10**6)
    )
    is_on_the_clock = pc.less(pc.max_element_wise(minute, second), "60")
    return where(is_on_the_clock, moments, None).cast(TIME)


def edifact_moments(local: tzinfo, values: pa.Array, formats: pa.Array) -> pa.Array:
    """Go by a value's length, since format codes are often wrong, and by the code if in doubt."""
    parts = pc.extract_regex(pc.ascii_upper(values), _WRITTEN)
    digits, zones = parts.flatten()
    length = pc.binary_length(digits).fill_null(0).to_numpy()
    is_short = (length == 6) | ((length == 10) & ~is_in(formats, "203"))
    is_short |= (length == 12) & is_in(formats, "202", "206", "302")
    return _moments(local, digits, is_short, zones)


def dated_moments(
    local: tzinfo, days: pa.Array, times: pa.Array, zones: pa.Array | None = None
) -> pa.Array:
    """Read days and times of day that stand apart, as in X12 and in envelopes."""
    is_whole = pc.match_substring_regex(
        beside(" ", days, times), r"^(\d\d){3,4}( \d{4}(\d{2,4})?)?$"
    )
    digits = where(pc.and_(is_whole, days.is_valid()), beside("", days, times))
    is_short = pc.equal(pc.binary_length(days), 6)
    return _moments(local, digits, is_short, zones or pa.nulls(len(days), pa.string()))


def iso_moments(local: tzinfo, values: pa.Array) -> pa.Array:
    def read(value: str) -> int | None:
        try:
            moment = datetime.fromisoformat(value.upper())
        except ValueError:
            return None
        return _since_1970(moment.replace(tzinfo=None), moment.tzinfo or local)

    return each(read, values, gives=pa.int64()).cast(TIME)
