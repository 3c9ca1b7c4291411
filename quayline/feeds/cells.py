"""A table's cells as text: the one shape that every file format is read into."""

import re
import unicodedata
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence, Sized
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
# Of a table that is read whole. Its size in bytes does not bound these: empty cells take none.
MAX_ROWS, MAX_CELLS = 20_000_000, 250_000_000

_ROWS_WORTH_THREADS = 20_000
_SUM = r"(-?\d+([.,' \x{a0}]\d{3})*([.,]\d+)?)?"
_TOTAL_LABEL_COLUMNS = 2
_TOTAL_LABELS = [
    spelling + end
    for word in ("total", "totals", "grand total", "subtotal", "sum", "summe", "gesamt", "totaal",
                 "totale", "합계", "총계", "소계", "合计", "合計", "总计")
    for spelling in {word, word.upper(), word.title(), word.capitalize()}
    for end in ("", ":")
]  # fmt: skip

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


def side_by_side(work: Callable[[Key], Result], columns: Mapping[Key, Sized]) -> dict[Key, Result]:
    """Work on several columns at once. Arrow lets go of the interpreter, so threads do."""
    if all(len(column) < _ROWS_WORTH_THREADS for column in columns.values()):
        return {name: work(name) for name in columns}
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        return dict(zip(columns, pool.map(work, columns), strict=True))


def check_shape(rows: int, width: int) -> None:
    if rows > MAX_ROWS or rows * width > MAX_CELLS:
        raise QuaylineError(f"it has more than {MAX_ROWS:,} rows or {MAX_CELLS:,} cells. Split it.")


def spans(chunk: pa.StringArray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return where each value starts and ends, and the bytes in which it does. None is copied."""
    _, offsets, text = chunk.buffers()
    bounds = np.frombuffer(offsets or bytes(4), np.int32)[chunk.offset :][: len(chunk) + 1]
    return bounds[:-1], bounds[1:], np.frombuffer(text or b"_", np.uint8)


def holds_byte(column: pa.ChunkedArray, wanted: bytes) -> bool:
    """Say whether any value may hold one of the bytes, far sooner than a search of each would."""
    texts = [np.frombuffer(chunk.buffers()[2] or b"", np.uint8) for chunk in column.chunks]
    return any((text == byte).any() for text in texts for byte in wanted)


def plain(heading: str) -> str:
    """Return a heading without case, spacing or punctuation: "Berthed At" is `berthed_at`."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", heading).casefold())


def plain_digits(text: pd.Series) -> pd.Series:
    """Return values with full-width digits and every kind of space made the ordinary ones."""
    return pc.utf8_normalize(pa.array(text.fillna(""), pa.string()), "NFKC").to_pandas()


def has_form(text: pd.Series | pa.Array | pa.ChunkedArray, pattern: str) -> np.ndarray:
    """Match whole values with Arrow's engine, whose digits are only those that it can parse."""
    values = pa.array(text) if isinstance(text, pd.Series) else text
    matches = pc.match_substring_regex(values, f"^(?:{pattern})$")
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
    """Trim every cell, and drop what is not a row: empty lines, totals and the header again."""
    headings = [heading.strip() for heading in cells.headings]
    written = dict(enumerate(cells.columns))
    columns = list(side_by_side(lambda i: _trimmed(written[i]), written).values())
    empty, again = (_rows_equal_to(row, columns) for row in ([""] * len(headings), headings))
    totals, rows = _total_rows(columns), cells.rows
    if len(dropped := np.concatenate([empty, again, totals])):
        is_row = np.ones(len(rows), bool)
        is_row[dropped] = False
        columns, rows = [column.filter(is_row) for column in columns], rows[is_row]
    notes = cells.notes + [
        f"Skipped {len(found):,} {what}."
        for found, what in ((again, "repeats of the header"), (totals, "rows of totals"))
        if len(found)
    ]
    return Cells(headings, columns, rows, cells.part, cells.broken, notes)


def _trimmed(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Trim the chunks that may need it. Few do, and a copy costs more than a look."""

    def may_be_padded(chunk: pa.StringArray) -> bool:
        starts, ends, text = spans(chunk)
        edges = (text.take(places, mode="clip").view(np.int8) for places in (starts, ends - 1))
        # As signed numbers, the bytes of spaces beyond ASCII lie below the ordinary one too.
        return any((edge <= ord(" ")).any() for edge in edges)

    chunks = [pc.utf8_trim_whitespace(own) if may_be_padded(own) else own for own in column.chunks]
    return pa.chunked_array(chunks, column.type)


def _where(is_chosen: pa.ChunkedArray) -> np.ndarray:
    return np.flatnonzero(is_chosen.to_numpy())


def _rows_equal_to(row: list[str], columns: list[pa.ChunkedArray]) -> np.ndarray:
    found = _where(pc.equal(columns[0], row[0])) if columns else np.arange(0)
    for value, column in zip(row[1:], columns[1:], strict=True):
        if len(found):
            found = found[pc.equal(column, value).to_numpy()[found]]
    return found


def _total_rows(columns: list[pa.ChunkedArray]) -> np.ndarray:
    """Find rows with "Total" at their start and then only numbers. Total is a company too."""
    totals = [np.arange(0)]
    for labels in columns[:_TOTAL_LABEL_COLUMNS]:
        found = _where(pc.is_in(labels, pa.array(_TOTAL_LABELS, labels.type)))
        for column in columns:
            if len(found) and column is not labels:
                found = found[has_form(column.take(found), _SUM)]
        totals.append(found)
    return np.concatenate(totals)
