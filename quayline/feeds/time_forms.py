"""The forms in which people and systems write a time, and the order of its day and month."""

import calendar
from collections.abc import Callable, Mapping
from typing import get_args

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from quayline.errors import QuaylineError
from quayline.feeds.cells import has_form
from quayline.settings import DateOrder

_REWRITES = (
    (r"^'|^(mon|tue|wed|thu|fri|sat|sun)[a-z]*[.,]* +", ""),
    (r"\s+", " "),
    (r"^(\d{4})[년年] ?(\d\d?)[월月] ?(\d\d?)[일日]", r"\1-\2-\3"),
    # Ten digits that start with 1 are seconds since 1970, not a date and an hour.
    (r"^(20\d\d)(\d\d)(\d\d)(\d\d)$", r"\1-\2-\3 \4:00"),
    (r"^(19\d\d|20\d\d)(\d\d)(\d\d)(?:[t ]?(\d\d:?\d\d(?::?\d\d)?(?:\D.*)?))?$", r"\1-\2-\3 \4"),
)
_WRITTEN = (
    r"^(?P<first>\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?(?P<mark>[-/. ]) ?"
    r"(?P<middle>\d\d?|[a-z]{3,9})(?:st|nd|rd|th)?[-/., ]+(?P<last>\d{1,4})\.?"
    r"(?:(?:t|,? | at | - )(?P<half_before>오전|오후)? ?(?P<hour>\d\d?)[:.h]?(?P<minute>\d\d)"
    r"(?:[:.]?(?P<second>\d\d(?:[.,]\d+)?))? ?(?P<half>[ap]\.?m\.?)?"
    r" ?(?P<utc>z|utc|gmt)? ?(?:(?P<sign>[+-])(?P<offset_hours>\d\d?):?(?P<offset_minutes>\d\d)?)?"
    r")? ?$"
)
_MONTHS = {"sept": 9} | {
    name[:length].lower(): number
    for number, name in enumerate(calendar.month_name)
    for length in (3, 9)
    if name
}
# Numbers that count from a start: their form, the start, the seconds in one, and whether in UTC.
_COUNTS = (
    (r"1\d{9}(\.\d+)?", "1970-01-01", 1.0, True),
    (r"1\d{12}", "1970-01-01", 1e-3, True),
    (r"[3-5]\d{4}([.,]\d+)?", "1899-12-30", 86400.0, False),  # Excel's days
)
NO_TIME = np.datetime64("NaT", "us")

# What the clock showed, and its offset in minutes (NaN for the site's own clock).
Clocks = tuple[np.ndarray, np.ndarray]


def as_span(count: np.ndarray) -> np.ndarray:
    return np.round(count * 1e6).astype("timedelta64[us]")


def _numbers(text: pd.Series) -> np.ndarray:
    digits = text.where(has_form(text, r"[\d.,]+")).str.replace(",", ".")
    return pa.array(digits).cast(pa.float64()).to_numpy(zero_copy_only=False)


def read_clocks(text: pd.Series, order: DateOrder | None, quote: Callable[[int], str]) -> Clocks:
    text = text.str.lower().str.strip()
    rewritten = pa.array(text)
    for pattern, replacement in _REWRITES:
        rewritten = pc.replace_substring_regex(rewritten, pattern, replacement)
    groups = pc.extract_regex(rewritten, _WRITTEN)
    parts = pa.table(groups.flatten(), names=groups.type.names).to_pandas().fillna("")

    hour, minute, second, offset_hours, offset_minutes = (
        np.nan_to_num(_numbers(parts[name]))
        for name in ("hour", "minute", "second", "offset_hours", "offset_minutes")
    )
    half = parts["half_before"] + parts["half"].str[:1]
    has_half = (half != "").to_numpy()
    is_valid = (minute < 60) & (second < 60) & ~(has_half & (hour > 12))
    is_valid &= (offset_hours <= 14) & (offset_minutes < 60)
    hour = np.where(has_half, hour % 12 + 12 * half.isin(["p", "오후"]), hour)
    time_of_day = hour * 3600 + minute * 60 + second
    is_valid &= time_of_day <= 86400
    clock = np.where(is_valid, _read_days(parts, order, quote) + as_span(time_of_day), NO_TIME)

    offset = np.where(parts["sign"] == "-", -1, 1) * (offset_hours * 60 + offset_minutes)
    offset[(parts["utc"] + parts["sign"] == "").to_numpy()] = np.nan
    for pattern, start, unit, is_utc in _COUNTS:
        is_count = has_form(text, pattern)
        seconds = np.round(_numbers(text[is_count]) * unit, 3 if is_utc else 0)
        clock[is_count] = np.datetime64(start, "us") + as_span(seconds)
        offset[is_count] = 0 if is_utc else np.nan
    return clock, offset


def _read_days(
    parts: pd.DataFrame, order: DateOrder | None, quote: Callable[[int], str]
) -> np.ndarray:
    fields = [parts[name] for name in ("first", "middle", "last")]
    numbers = [_numbers(field) for field in fields]
    named = [field.map(_MONTHS).to_numpy(float) for field in fields]
    widths = [field.str.len().to_numpy() for field in fields]

    def read(as_order: str) -> np.ndarray:
        y, m, d = (as_order.index(letter) for letter in "ymd")
        year = np.select([widths[y] == 4, widths[y] == 2], [numbers[y], numbers[y] + 2000], np.nan)
        month = np.fmax(numbers[m], named[m])
        is_valid = (year > 0) & (month >= 1) & (month <= 12) & (numbers[d] >= 1) & (widths[d] <= 2)
        start = np.where(is_valid, (year - 1970) * 12 + month - 1, 0).astype("datetime64[M]")
        day = start + np.where(is_valid, numbers[d] - 1, 0).astype("timedelta64[D]")
        return np.where(is_valid & (day.astype("datetime64[M]") == start), day, NO_TIME)

    days = {name: read(name) for name in get_args(DateOrder)}
    # A leading year or a month's name says its own order: 24-Apr-21 is the 24th.
    says_itself = [widths[0] == 4, named[0] > 0, named[1] > 0]
    own = [days["ymd"], days["mdy"], days["ymd" if order == "ymd" else "dmy"]]
    if order is None:
        is_open = ~np.any(says_itself, axis=0)
        is_dotted = ((parts["mark"] == ".") & (widths[2] == 4)).to_numpy()
        order = _settle_order(days, is_open, is_dotted, quote)
    return np.select(says_itself, own, days[order])


def _settle_order(
    days: Mapping[DateOrder, np.ndarray],
    is_open: np.ndarray,
    is_dotted: np.ndarray,
    quote: Callable[[int], str],
) -> DateOrder:
    is_open = is_open & np.any([~np.isnat(day) for day in days.values()], axis=0)
    misfits = {name: is_open & np.isnat(day) for name, day in days.items()}
    fitting = [name for name, misfit in misfits.items() if not misfit.any()]
    if not fitting:
        commonest = min(misfits, key=lambda name: misfits[name].sum())
        raise QuaylineError(
            f'{quote(int(misfits[commonest].argmax()))}, but other dates are in "{commonest}" '
            "order. Correct it, or set `date_order` for this layout to reject such rows."
        )
    # Nobody writes 04.03.2026 for the 3rd of April unless the file's other dates say so.
    if "dmy" in fitting and is_dotted[is_open].all():
        return "dmy"
    differs = is_open & np.any([days[name] != days[fitting[0]] for name in fitting], axis=0)
    if differs.any():
        choices = " or ".join(f'"{name}"' for name in fitting)
        raise QuaylineError(
            f"{quote(int(differs.argmax()))}, and no date in the file settles the order of its "
            f"parts. Set `date_order` for this layout to {choices}."
        )
    return fitting[0]
