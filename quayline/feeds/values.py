"""From a feed's columns as text to typed rows, and the reason why each bad row is bad."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from quayline.feeds.cells import has_form, holds_byte, side_by_side, spans
from quayline.feeds.declaration import Column, Feed
from quayline.feeds.number_forms import parse_numbers
from quayline.feeds.times import PLACEHOLDER, parse_times
from quayline.settings import Layout

_MISSING = [
    spelling
    for word in ("", "-", "--", "\u2013", "\u2014", "?", "N/A", "#N/A", "<NA>", "null", "(null)",
                 "NaN", "NaT", "None", "\\N", "n.a.")
    for spelling in {word, word.lower(), word.upper(), word.title()}
]  # fmt: skip
# In a text column these may be real: NA is a service, and a berth plan calls a ship TBN.
_MISSING_UNLESS_TEXT = ["NA", "na", "TBA", "TBD", "TBC", "TBN", "."]
_FLAGS = dict.fromkeys(("true", "t", "yes", "y", "1", "1.0", "x"), True) | dict.fromkeys(
    ("false", "f", "no", "n", "0", "0.0"), False
)
_DTYPES = {
    "time": "datetime64[us, UTC]",
    "count": "Int64",
    "number": "float64",
    "flag": "boolean",
}
_NOT_OF_KIND = {
    "time": "is not a time between 1971 and 2099; a rare form needs `select`",
    "count": "is not a whole number",
    "number": "is not a number",
    "flag": "is not yes or no",
}


@dataclass
class Typed:
    """Typed rows, and by position the first reason to reject each bad one."""

    rows: pd.DataFrame
    notes: list[str]
    reasons: dict[int, str] = field(default_factory=dict)

    def reject(self, is_bad: pd.Series | np.ndarray, reason: str, *values: pd.Series) -> None:
        """Reject rows, with their ``values`` in the braces of ``reason``."""
        positions = np.flatnonzero(is_bad)
        shown = [column.iloc[positions].str[:80].tolist() for column in values if len(positions)]
        for position, *own in zip(positions.tolist(), *shown, strict=True):
            self.reasons.setdefault(position, reason.format(*own))


def type_rows(cells: pa.Table, feed: Feed, layout: Layout, locate: Callable[[int], str]) -> Typed:
    """Type those of the feed's columns that ``cells`` has, and add the others empty."""
    kinds: dict[str, str] = {
        column.name: column.kind for column in feed.columns if column.name in cells.column_names
    }
    text = _blank_missing(cells, kinds)

    def of_kind(*wanted: str) -> dict[str, pd.Series]:
        return {name: text[name] for name, kind in kinds.items() if kind in wanted}

    times, notes = parse_times(of_kind("time"), layout.timezone or "UTC", layout.date_order, locate)
    numbers = parse_numbers(of_kind("count", "number"), feed, layout.decimal, locate)
    declared = {column.name: column for column in feed.columns}
    finishing: dict[str, Callable[[str], pd.Series]] = {
        "text": lambda name: _text(text[name], declared[name]),
        "time": times.__getitem__,
        "number": numbers.__getitem__,
        "count": lambda name: _whole(numbers[name]),
        "flag": lambda name: _flags(text[name], declared[name]),
    }
    values = side_by_side(lambda name: finishing[kinds[name]](name), text)
    rows = pd.DataFrame(
        {
            name: values[name] if name in values else _empty(column.kind, len(cells))
            for name, column in declared.items()
        },
        copy=False,
    )

    typed = Typed(rows, notes)
    for column in feed.columns:
        if column.name not in kinds or column.kind == "text":
            continue
        written, value = text[column.name], values[column.name]
        if column.least is not None:
            reason = f"{column.name} {{!r}} is below {column.least:g}"
            typed.reject(value.to_numpy(float, na_value=np.nan) < column.least, reason, written)
        is_unread = value.array.isna() & ~written.array.isna()
        if column.kind == "time" and is_unread.any():
            is_unread[is_unread] = ~has_form(written[is_unread], PLACEHOLDER)
        typed.reject(is_unread, f"{column.name} {{!r}} {_NOT_OF_KIND[column.kind]}", written)
    for group in feed.required:
        is_lacking = np.all([rows[name].array.isna() for name in group], axis=0)
        typed.reject(is_lacking, f"has no {' or '.join(group)}")
    for interval in feed.intervals:
        start, end = interval.start, interval.end
        if not interval.may_be_negative and {start, end} <= kinds.keys():
            reason = f"{end} {{!r}} is before {start} {{!r}}"
            typed.reject(rows[end] < rows[start], reason, text[end], text[start])
    return typed


def _empty(kind: str, length: int) -> pd.Series:
    if kind == "text":
        return pd.Series(pa.nulls(length, pa.large_string()), dtype="str")
    return pd.Series(pd.array([None], _DTYPES[kind]).repeat(length), copy=False)


def _whole(numbers: pd.Series) -> pd.Series:
    is_whole = np.trunc(numbers.to_numpy()) == numbers.to_numpy()
    return pd.Series(
        pd.arrays.IntegerArray(np.where(is_whole, numbers, 0).astype(int), ~is_whole), copy=False
    )


def _flags(text: pd.Series, declared: Column) -> pd.Series:
    own = dict.fromkeys(declared.yes_words, True) | dict.fromkeys(declared.no_words, False)
    codes, distinct = pd.factorize(text, use_na_sentinel=False)
    flags = distinct.astype("str").str.lower().map(_FLAGS | own)
    return pd.Series(pd.array(flags, "boolean")[codes])


def _text(written: pd.Series, declared: Column) -> pd.Series:
    """Undo what spreadsheets do to names, and to ids that look like numbers."""
    values = pa.chunked_array(written)
    if holds_byte(values, b"\xc2"):
        written = written.str.replace("\u00a0", " ")
    if declared.is_numeral and holds_byte(values, b".,' "):
        is_grouped = has_form(written, r"\d+([.,' ]\d{3})*([.,]0+)?")
        digits = written.str.replace(r"[.,]0{1,2}$|\D", "", regex=True)
        return digits.where(is_grouped, written)
    # A column of whole numbers with a gap in it comes out of pandas or R as 5101.0.
    has_points = holds_byte(values, b".")
    if has_points and (has_form(values, r"\d+\.0") | written.array.isna()).all():
        return written.str.removesuffix(".0")
    return written


def _blank_missing(cells: pa.Table, kinds: dict[str, str]) -> dict[str, pd.Series]:
    met: set[str] = set()

    def blank(name: str, spellings: list[str], dtype: object) -> pd.Series:
        return pd.Series(_blanked(cells[name], spellings, met), dtype=dtype)

    # In this type the values stay where they are. They are only read.
    unless_text, in_place = _MISSING + _MISSING_UNLESS_TEXT, pd.ArrowDtype(pa.string())
    texts = {name: cells[name] for name, kind in kinds.items() if kind == "text"}
    others = {name: cells[name] for name in kinds if name not in texts}
    typed = side_by_side(lambda name: blank(name, unless_text, in_place), others)
    # A file that writes NA for a missing number or time, as R does, means the same by it in text.
    in_text = _MISSING + ["NA"] * ("NA" in met)
    return typed | side_by_side(lambda name: blank(name, in_text, "str"), texts)


def _blanked(column: pa.ChunkedArray, spellings: list[str], met: set[str]) -> pa.ChunkedArray:
    """Return a column with the spellings made null, and add those that it has to ``met``.

    Few values begin as any of the spellings does, and only those are looked up.
    """
    is_initial = np.zeros(256, bool)
    is_initial[[word.encode()[0] for word in spellings if word]] = True
    chunks, listed = [], pa.array(spellings)
    for chunk in column.chunks:
        starts, ends, text = spans(chunk)
        has_value = ends > starts
        suspects = np.flatnonzero(is_initial.take(text.take(starts, mode="clip")) & has_value)
        if len(suspects):
            values = chunk.take(suspects)
            is_missing = pc.is_in(values, listed)
            has_value[suspects] = ~is_missing.to_numpy(zero_copy_only=False)
            met.update(values.filter(is_missing).unique().to_pylist())
        bits = np.packbits(np.append(np.zeros(chunk.offset, bool), has_value), bitorder="little")
        buffers = [pa.py_buffer(bits), *chunk.buffers()[1:]]
        chunks.append(pa.Array.from_buffers(chunk.type, len(chunk), buffers, offset=chunk.offset))
    return pa.chunked_array(chunks, column.type)
