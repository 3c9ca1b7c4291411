"""EDI's ways of writing a time, to microseconds since 1970. What is no time gives None."""

import re
from datetime import datetime, timedelta, timezone, tzinfo
from functools import lru_cache
from zoneinfo import ZoneInfo

_WRITTEN = re.compile(r"(\d{6,20}) ?([A-Za-z]{0,4}[+-]?[\d:]{0,5})", re.ASCII)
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
    offset = zone and zone.utcoffset(clock)
    if offset is None or not 1971 <= clock.year <= 2099:
        return None
    return (clock - _EPOCH - offset) // _MICROSECOND


def _moment(digits: str, zone: tzinfo | None, *, has_century: bool) -> int | None:
    if not has_century:
        digits = ("19" if digits > "7" else "20") + digits
    day, time = digits[:8], digits[8:14] or "00"
    try:
        if time in ("2400", "240000"):
            return _since_1970(datetime.fromisoformat(day) + timedelta(days=1), zone)
        return _since_1970(datetime.fromisoformat(f"{day}T{time}"), zone)
    except (ValueError, OverflowError):
        return None


def edifact_moment(local: tzinfo, value: str, format_code: str) -> int | None:
    """Go by the value's length, since format codes are often wrong, and by the code if in doubt."""
    if not (written := _WRITTEN.fullmatch(value)) or len(written[1]) % 2:
        return None
    digits, zone = written.groups()
    is_short = (
        len(digits) == 6
        or (len(digits) == 10 and format_code != "203")
        or (len(digits) == 12 and format_code in ("202", "206", "302"))
    )
    return _moment(digits, _zone(zone.upper()) if zone else local, has_century=not is_short)


def dated_moment(local: tzinfo, day: str, time: str, zone: str = "") -> int | None:
    """Read a day and a time of day that stand apart, as in X12 and in envelopes."""
    if len(day) not in (6, 8) or len(time) in (1, 3, 5) or not (day + time).isdecimal():
        return None
    own = local if zone in ("", "LT") else _zone(zone)
    return _moment(day + time, own, has_century=len(day) == 8)


def iso_moment(local: tzinfo, value: str) -> int | None:
    try:
        moment = datetime.fromisoformat(value.upper())
    except ValueError:
        return None
    return _since_1970(moment.replace(tzinfo=None), moment.tzinfo or local)
