"""Columns of times as text to moments in UTC."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import NamedTuple, Self, get_args

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from quayline.feeds.cells import has_form, plain_digits, side_by_side
from quayline.feeds.time_forms import NO_TIME, Clocks, as_span, read_clocks
from quayline.settings import DateOrder

EARLIEST, LATEST = pd.Timestamp("1971-01-01", tz="UTC"), pd.Timestamp("2100-01-01", tz="UTC")

# What terminal systems write for "not yet".
PLACEHOLDER = (
    r"(0+([-/.]0+[-/.]0+)?|0001-01-01|1899-12-3[01]|1900-01-0[01]|1970-01-01|9999-12-31)([ T].*)?"
)

_DAY_WITHOUT_SPACES = r"\d{1,4}[-/.]\w{1,9}[-/.]\d{1,4}"
_OPEN_DATE = r"^\D{0,12}(?P<day>\d\d?[-/. ]+\d\d?[-/. ]+\d{2,4})"
_SOME_DAY = "2000-01-01"


def parse_times(
    columns: Mapping[str, pd.Series],
    timezone: str,
    order: DateOrder | None,
    locate: Callable[[int], str],
) -> tuple[dict[str, pd.Series], list[str]]:
    """Return each column in UTC, null where a value is no time, and notes on what was assumed.

    The columns are read together, so that a date in one settles the order of day and month in all.

    Args:
        locate: Names the row at a position, for messages.
    """
    iso = side_by_side(lambda name: _read_iso(columns[name]), columns)
    clocks = {name: found for name, found in iso.items() if found}
    if others := {name: text for name, text in columns.items() if name not in clocks}:
        clocks |= _read_written(others, order, locate)
    in_utc = side_by_side(lambda name: _to_utc(*clocks[name], timezone), columns)

    times, notes = {}, []
    for name, (moments, is_unclear) in in_utc.items():
        times[name] = moments
        if is_unclear.any():
            notes.append(
                f"{name}: {is_unclear.sum():,} times, from {locate(int(is_unclear.argmax()))} on, "
                "fall in an hour that a clock change repeats or skips. They were read with the "
                "offset in force before the change."
            )
    return times, notes


def may_need_date_order(text: pa.ChunkedArray) -> bool:
    """Say whether a column begins with dates such as 03/04/2026."""
    return bool(pc.any(pc.match_substring_regex(text[:1_000], _OPEN_DATE)).as_py())


def settle_date_order(blocks: Iterable[tuple[pa.ChunkedArray, Callable[[int], str]]]) -> DateOrder:
    """Return the order of day and month in a column that is too long to be read at once.

    Args:
        blocks: Parts of the column, each with what names its rows.
    """
    quotes: dict[str, str] = {}
    for text, locate in blocks:
        found = pc.struct_field(pc.extract_regex(text, _OPEN_DATE), "day").to_pandas()
        for row, day in found.dropna().drop_duplicates().items():
            quotes.setdefault(day, f"{locate(row)} has {text[row].as_py()!r}")

    def read(order: DateOrder | None) -> np.ndarray:
        days = pd.Series(list(quotes), dtype="str")
        return read_clocks(days, order, list(quotes.values()).__getitem__)[0].astype(int)

    return next(order for order in get_args(DateOrder) if (read(order) == read(None)).all())


def _read_iso(text: pd.Series) -> Clocks | None:
    """Read a column that is ISO 8601 throughout, all with offsets or all without."""
    values = pa.array(text)
    for zone, offset in ((None, np.nan), ("UTC", 0.0)):
        with suppress(pa.ArrowInvalid):
            # A cast that fails is slow, and goes on to the column's end.
            values[:100].cast(pa.timestamp("us", zone))
            clock = values.cast(pa.timestamp("us", zone)).to_numpy(zero_copy_only=False)
            return clock, np.broadcast_to(offset, len(clock))
    return None


def _read_written(
    columns: Mapping[str, pd.Series], order: DateOrder | None, locate: Callable[[int], str]
) -> dict[str, Clocks]:
    """Read each distinct day and time of day once: a million times have few of either."""
    pieces = side_by_side(lambda name: _pieces(columns[name]), columns)
    every = pd.concat([own.distinct for pair in pieces.values() for own in pair])
    codes, distinct = pd.factorize(every, use_na_sentinel=False)

    def quote(value: int) -> str:
        name, row = next(
            (name, int(np.argmax(day.codes == found)))
            for name, (day, _) in pieces.items()
            for found in np.flatnonzero(day.distinct == distinct[value])
        )
        return f"{locate(row)} has {columns[name].iloc[row]!r}"

    clock, offset = read_clocks(plain_digits(pd.Series(distinct)), order, quote)
    sizes = [len(own.distinct) for pair in pieces.values() for own in pair]
    places = iter(np.split(codes, np.cumsum(sizes)))
    clocks = {}
    for name, pair in pieces.items():
        day, time = (next(places)[own.codes] for own in pair)
        since_midnight = clock[time] - np.datetime64(_SOME_DAY)
        clocks[name] = clock[day] + since_midnight, np.fmax(offset[day], offset[time])
    return clocks


class _Piece(NamedTuple):
    codes: np.ndarray
    distinct: pd.Series

    @classmethod
    def of(cls, values: pa.Array, lead: str = "") -> Self:
        encoded = values.dictionary_encode()
        return cls(encoded.indices.to_numpy(), lead + encoded.dictionary.to_pandas())


def _pieces(text: pd.Series) -> tuple[_Piece, _Piece]:
    """Cut values into a day and a time on ``_SOME_DAY``, or leave them whole beside a midnight."""
    values = pa.chunked_array(text.fillna("") + " ").combine_chunks()
    halves = pc.split_pattern(values, " ", max_splits=1)
    first, rest = (pc.list_element(halves, index) for index in (0, 1))
    day = _Piece.of(first)
    is_day = has_form(day.distinct, _DAY_WITHOUT_SPACES)[day.codes]
    if not (is_day | text.isna()).all():
        day, rest = _Piece.of(pc.if_else(is_day, first, values)), pc.if_else(is_day, rest, "")
    return day, _Piece.of(rest, f"{_SOME_DAY} ")


def _to_utc(clock: np.ndarray, offset: np.ndarray, timezone: str) -> tuple[pd.Series, np.ndarray]:
    ticks, (least, most) = clock.view(int), (own.value // 1000 for own in (EARLIEST, LATEST))
    clock = np.where((ticks >= least) & (ticks < most), clock, NO_TIME)
    has_offset = ~np.isnan(offset)
    given = clock[has_offset] - as_span(offset[has_offset] * 60)
    clock[has_offset] = NO_TIME
    local = pd.DatetimeIndex(clock, copy=False)
    zoned = local.tz_localize(timezone, ambiguous="NaT", nonexistent="NaT")
    is_unclear, utc = local.notna() & zoned.isna(), zoned.asi8.view(NO_TIME.dtype).copy()
    utc[has_offset] = given
    if is_unclear.any():
        day = pd.Timedelta(days=1)
        utc[is_unclear] = ((local[is_unclear] - day).tz_localize(timezone) + day).tz_convert(None)
    return pd.Series(utc.view(int), dtype="datetime64[us, UTC]", copy=False), is_unclear
