"""A table's cells as text: the one shape that every file format is read into."""

import re
import unicodedata
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from quayline.errors import QuaylineError

# How far down a file its header may stand, below titles and remarks.
HEADER_SEARCH_ROWS = 50
MAX_COLUMNS = 2_000

Key = TypeVar("Key", bound=Hashable)
Result = TypeVar("Result")


class BrokenRow(NamedTuple):
    row: int
    reason: str
    text: str


@dataclass
class Cells:
    """One table. ``rows`` numbers its rows as a spreadsheet would, and ``part`` says where it
    lies in a file that holds several."""

    headings: list[str]
    columns: list[pa.ChunkedArray]
    rows: np.ndarray
    part: str = ""
    broken: list[BrokenRow] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def side_by_side(work: Callable[[Key], Result], columns: Collection[Key]) -> dict[Key, Result]:
    """Work on several columns at once. Arrow lets go of the interpreter, so threads do."""
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        return dict(zip(columns, pool.map(work, columns), strict=True))


def plain(heading: str) -> str:
    """Return a heading without case, spacing or punctuation: "Berthed At" is `berthed_at`."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", heading).casefold())


def plain_digits(text: pd.Series) -> pd.Series:
    """Return values with full-width digits and every kind of space made the ordinary ones."""
    return pc.utf8_normalize(pa.array(text.fillna(""), pa.string()), "NFKC").to_pandas()


def has_form(text: pd.Series, pattern: str) -> np.ndarray:
    """Match whole values with Arrow's engine, whose digits are only those that it can parse."""
    matches = pc.match_substring_regex(pa.array(text), f"^(?:{pattern})$")
    return matches.fill_null(False).to_numpy(zero_copy_only=False)


def find_header(rows: Iterable[Sequence[str]], wanted: Collection[str]) -> tuple[int, int, int]:
    """Return the count of wanted headings, the width and the index of the likeliest header."""
    ranks = [
        (len({plain(cell) for cell in row}.intersection(wanted)), sum(map(bool, row)), -index)
        for index, row in enumerate(rows)
    ]
    if not any(width for _, width, _ in ranks):
        return 0, 0, 0
    most = max(ranks)[0]
    # With no heading to go by, the widest row is the one to show in the error.
    found, width, index = next(rank for rank in ranks if rank[0] == most) if most else max(ranks)
    if width > MAX_COLUMNS:
        raise QuaylineError(f"it has more than {MAX_COLUMNS:,} columns. Export fewer.")
    return found, width, -index


def value_text(value: object) -> str:
    """Write a workbook's or JSON's typed value so that it can be read in only one way."""
    if isinstance(value, float):
        if value.is_integer():
            return str(int(value))
        # 24.125 could be 24,125 with a thousands mark; 24.1250 could not.
        return re.sub(r"\.\d{3}$", r"\g<0>0", str(value))
    return "" if value is None else str(value)


def column_text(values: pa.ChunkedArray) -> pa.ChunkedArray:
    """Do for a typed Arrow column what ``value_text`` does for a value."""
    if pa.types.is_nested(values.type):
        return pa.chunked_array([map(value_text, values.to_pylist())], pa.string())
    if pa.types.is_timestamp(values.type) and values.type.tz:
        values = values.cast(pa.timestamp(values.type.unit, "UTC"))
    text = values.cast(pa.string())
    if pa.types.is_floating(values.type) or pa.types.is_decimal(values.type):
        text = pc.replace_substring_regex(text, r"(\.\d{3})$", r"\10")
    return text.fill_null("")


def text_columns(rows: Sequence[Sequence[str]], width: int) -> list[pa.ChunkedArray]:
    return [pa.chunked_array([[row[i] for row in rows]], pa.string()) for i in range(width)]


def tidy(cells: Cells) -> Cells:
    """Trim every cell, and drop what is not a row: empty lines and repeats of the header."""
    headings = [heading.strip() for heading in cells.headings]
    trimmed = side_by_side(
        lambda i: pc.utf8_trim_whitespace(cells.columns[i]), range(len(headings))
    )
    columns = list(trimmed.values())
    is_empty = np.ones(len(cells.rows), bool)
    is_header = is_empty.copy()
    for heading, column in zip(headings, columns, strict=True):
        is_empty &= pc.equal(column, "").to_numpy()
        is_header &= pc.equal(column, heading).to_numpy()
        if not (is_empty.any() or is_header.any()):
            break
    is_row = ~(is_empty | is_header)
    if not is_row.all():
        columns = [column.filter(is_row) for column in columns]
    notes = cells.notes
    if is_header.any():
        notes = [*notes, f"Skipped {is_header.sum():,} repeats of the header."]
    return Cells(headings, columns, cells.rows[is_row], cells.part, cells.broken, notes)
