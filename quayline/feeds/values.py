"""From a feed's columns as text to typed rows, and the reason why each bad row is bad."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from quayline.feeds.cells import side_by_side
from quayline.feeds.declaration import Feed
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
    "text": "str",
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

    def reject(self, is_bad: pd.Series, reason: str, *values: pd.Series) -> None:
        """Reject rows, with their ``values`` in the braces of ``reason``."""
        positions = np.flatnonzero(is_bad)
        shown = [column.iloc[positions].str[:80].tolist() for column in values if len(positions)]
        for position, *own in zip(positions.tolist(), *shown, strict=True):
            self.reasons.setdefault(position, reason.format(*own))


def type_rows(
    cells: pd.DataFrame, feed: Feed, layout: Layout, locate: Callable[[int], str]
) -> Typed:
    """Type those of the feed's columns that ``cells`` has, and add the others empty."""
    kinds: dict[str, str] = {
        column.name: column.kind for column in feed.columns if column.name in cells
    }
    text = _blank_missing(cells, kinds)

    def of_kind(*wanted: str) -> dict[str, pd.Series]:
        return {name: text[name] for name, kind in kinds.items() if kind in wanted}

    times, notes = parse_times(of_kind("time"), layout.timezone or "UTC", layout.date_order, locate)
    numbers = parse_numbers(of_kind("count", "number"), feed, layout.decimal, locate)
    counts = {name: _whole(numbers[name]) for name in of_kind("count")}
    flags = {name: _flags(values) for name, values in of_kind("flag").items()}
    names = {name: values.str.replace("\u00a0", " ") for name, values in of_kind("text").items()}
    values = names | times | numbers | counts | flags
    rows = pd.DataFrame(
        {
            column.name: pd.Series(values.get(column.name), cells.index, _DTYPES[column.kind])
            for column in feed.columns
        },
        copy=False,
    )

    typed = Typed(rows, notes)
    for column in feed.columns:
        if column.name not in kinds or column.kind == "text":
            continue
        written, value = text[column.name], values[column.name]
        is_unread = written.notna() & value.isna()
        if column.kind == "time":
            is_unread[is_unread] = ~written[is_unread].str.match(PLACEHOLDER)
        typed.reject(is_unread, f"{column.name} {{!r}} {_NOT_OF_KIND[column.kind]}", written)
        if column.least is not None:
            reason = f"{column.name} {{!r}} is below {column.least:g}"
            typed.reject((value < column.least).fillna(False), reason, written)
    for group in feed.required:
        typed.reject(rows[list(group)].isna().all(axis=1), f"has no {' or '.join(group)}")
    for interval in feed.intervals:
        start, end = interval.start, interval.end
        if not interval.may_be_negative and {start, end} <= kinds.keys():
            reason = f"{end} {{!r}} is before {start} {{!r}}"
            typed.reject(rows[end] < rows[start], reason, text[end], text[start])
    return typed


def _whole(numbers: pd.Series) -> pd.Series:
    is_whole = np.trunc(numbers.to_numpy()) == numbers.to_numpy()
    return pd.Series(pd.arrays.IntegerArray(np.where(is_whole, numbers, 0).astype(int), ~is_whole))


def _flags(text: pd.Series) -> pd.Series:
    codes, distinct = pd.factorize(text, use_na_sentinel=False)
    return pd.Series(pd.array(distinct.str.lower().map(_FLAGS), "boolean")[codes])


def _blank_missing(cells: pd.DataFrame, kinds: dict[str, str]) -> dict[str, pd.Series]:
    typed = [name for name, kind in kinds.items() if kind != "text"]
    # A file that writes NA for a missing number or time, as R does, means the same by it in text.
    in_text = _MISSING + ["NA"] * any((cells[name] == "NA").any() for name in typed)

    def blank(name: str) -> pd.Series:
        missing = _MISSING + _MISSING_UNLESS_TEXT if name in typed else in_text
        is_missing = pc.is_in(pa.array(cells[name]), pa.array(missing, pa.large_string()))
        return cells[name].mask(is_missing.to_numpy(zero_copy_only=False))

    return side_by_side(blank, kinds)
