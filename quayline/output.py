"""Rows as text for people: a table for the terminal, or CSV that a spreadsheet may open."""

import csv
import re
from datetime import timedelta
from typing import TextIO

import pyarrow as pa
import pyarrow.compute as pc

MOST_TABLE_ROWS = 200

# What a spreadsheet would run as a formula. A plain signed number is harmless.
_FORMULA = r"^([=@\t\r]|[+-].*[^\d.\n]|[+-].*\n)"


def _as_text(column: pa.Array) -> pa.Array:
    """Write values as text, with zone-aware times in ISO 8601."""
    if pa.types.is_interval(column.type):
        return pa.array([_span(span) for span in column.to_pylist()], pa.string())
    if pa.types.is_nested(column.type):
        return pa.array([None if v is None else str(v) for v in column.to_pylist()], pa.string())
    text = column.cast(pa.string())
    if pa.types.is_timestamp(column.type):
        text = pc.replace_substring(text, " ", "T")
        text = pc.replace_substring_regex(text, r"\.0+($|[Z+-])", r"\1")
        text = pc.replace_substring_regex(text, r"([+-]\d\d)(\d\d)$", r"\1:\2")
    return text


def _span(span: pa.MonthDayNano | None) -> str | None:
    if span is None:
        return None
    rest = timedelta(days=span.days, microseconds=span.nanoseconds // 1000)
    return f"{span.months} months, {rest}" if span.months else str(rest)


def _defused(text: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(text, _FORMULA, r"'\1")


def write_csv(table: pa.Table, stream: TextIO, *, has_header: bool = True) -> None:
    """Write a table. Text that would run as a formula gets a leading apostrophe."""
    writer = csv.writer(stream, lineterminator="\n")
    if has_header:
        writer.writerow(_defused(pa.array(table.column_names, pa.string())).to_pylist())
    for batch in table.to_batches(max_chunksize=50_000):
        columns = [
            _as_text(column) if pa.types.is_primitive(column.type) else _defused(_as_text(column))
            for column in batch.columns
        ]
        writer.writerows(zip(*(column.to_pylist() for column in columns), strict=True))


def write_table(table: pa.Table, stream: TextIO) -> None:
    from tabulate import tabulate

    columns, alignments = [], []
    for column in table.slice(0, MOST_TABLE_ROWS).columns:
        is_float = pa.types.is_floating(column.type)
        is_number = is_float or pa.types.is_integer(column.type) or pa.types.is_decimal(column.type)
        values = column.to_pylist() if is_float else _as_text(column.combine_chunks()).to_pylist()
        columns.append([_cell(value) for value in values])
        alignments.append("right" if is_number else "left")
    rows = list(zip(*columns, strict=True))
    aligned = alignments if rows else None
    print(tabulate(rows, table.column_names, disable_numparse=True, colalign=aligned), file=stream)
    if len(table) > len(rows):
        print(f"{len(rows)} of {len(table):,} rows; --csv prints them all.", file=stream)


def _cell(value: str | float | None) -> str:
    if isinstance(value, float):
        return f"{value:.3f}" if abs(value) >= 0.01 else f"{value:.3g}"
    return printable(value or "")


def printable(text: str) -> str:
    """Keep control characters in users' text from steering the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)
