"""Numbers with either decimal mark and any thousands mark, read on whole columns."""

from collections.abc import Callable, Mapping
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from quayline.errors import QuaylineError
from quayline.feeds.cells import has_form, plain_digits, side_by_side
from quayline.feeds.declaration import Column, Feed

# Beyond this a float no longer holds every whole number.
LARGEST = 2.0**53
_SPACERS = " '\u2019"


def _read(text: pa.Array, decimal: str) -> np.ndarray:
    thousands = f"[{',' if decimal == '.' else '.'}{_SPACERS}]"
    whole = rf"(\d+|[1-9]\d{{0,2}}({thousands}\d{{3}})+)"
    form = rf"[+-]?({whole}([{decimal}]\d*)?|[{decimal}]\d+)([eE][+-]?\d{{1,3}})?"
    digits = pc.replace_substring_regex(pc.if_else(has_form(text, form), text, None), thousands, "")
    return _within_bounds(pc.replace_substring(digits, ",", ".").cast(pa.float64()))


def _within_bounds(values: pa.Array) -> np.ndarray:
    numbers = values.to_numpy(zero_copy_only=False)
    return np.where(np.abs(numbers) < LARGEST, numbers, np.nan)


def _read_plain(text: pd.Series) -> pd.Series | None:
    """Read a column that has nothing but digits, signs and decimal points."""
    values = pa.array(text)
    with suppress(pa.ArrowInvalid):
        # A cast that fails is slow, and goes on to the column's end.
        values[:100].cast(pa.float64())
        return pd.Series(_within_bounds(values.cast(pa.float64())))
    return None


class _Column:
    """A column's distinct values, each read with a decimal point and with a decimal comma."""

    def __init__(self, text: pd.Series, declared: Column) -> None:
        self.codes, distinct = pd.factorize(text, use_na_sentinel=False)
        self.text = plain_digits(pd.Series(distinct)).str.lstrip("'").str.replace("\u2212", "-")
        if declared.unit:
            self.text = self.text.str.replace(rf"(?i) ?({declared.unit})$", "", regex=True)
        if declared.label:
            self.text = self.text.str.replace(rf"(?i)^({declared.label}) ?", "", regex=True)
        self.point, self.comma = (_read(pa.array(self.text), mark) for mark in ".,")
        self.is_unclear = np.abs(self.point - self.comma) > 0
        # The decimal marks that values such as 24.5 or 1.234,5 give away.
        self.marks = {
            mark
            for mark, own, other in ((".", self.point, self.comma), (",", self.comma, self.point))
            if (~np.isnan(own) & np.isnan(other)).any()
        }
        # Nobody counts 1.234 moves, so there the mark parts thousands. But 26.000 in every row
        # could be a count written with three decimals.
        self.counting_marks = set()
        if (
            declared.kind == "count"
            and self.is_unclear.any()
            and not self.text[~np.isnan(self.point)].str.contains(r"[.,]000$").all()
        ):
            unclear = self.text[self.is_unclear]
            self.counting_marks = {"," if "." in value else "." for value in unclear}


def parse_numbers(
    columns: Mapping[str, pd.Series],
    feed: Feed,
    decimal: str | None,
    locate: Callable[[int], str],
) -> dict[str, pd.Series]:
    """Return each column as floats, null where a value is no number.

    Only a value such as 24.500 can be read in two ways. It follows the setting, else the other
    values in its column, else those in the file; failing all three, the file is refused.
    """
    declared = {column.name: column for column in feed.columns}
    # With the mark given, no column bears on another. Coordinates are too many to read singly.
    plain = side_by_side(lambda name: _read_plain(columns[name]), columns) if decimal == "." else {}
    numbers = {name: values for name, values in plain.items() if values is not None}
    others = {name: text for name, text in columns.items() if name not in numbers}
    read = side_by_side(lambda name: _Column(columns[name], declared[name]), others)
    file_marks = set().union(*(column.marks for column in read.values()))
    counting_marks = set().union(*(column.counting_marks for column in read.values()))
    for name, column in read.items():
        marks = {decimal} if decimal else column.marks or file_marks or counting_marks
        if len(marks) != 1 and column.is_unclear.any():
            value = int(column.is_unclear.argmax())
            raise QuaylineError(
                f"{locate(int(np.argmax(column.codes == value)))} has {name} "
                f"{column.text[value]!r}, which may be {column.point[value]:g} or "
                f'{column.comma[value]:g}. Set `decimal` for this layout to "." or ",".'
            )
        first, second = (column.comma, column.point)[:: 1 if marks == {","} else -1]
        numbers[name] = pd.Series(
            np.where(np.isnan(first), second, first)[column.codes], copy=False
        )
    return numbers
