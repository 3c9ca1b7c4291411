"""From a file of any supported format to its tables of cells."""

import io
import json
from collections.abc import Collection
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from quayline.errors import QuaylineError
from quayline.feeds.cells import (
    MAX_COLUMNS,
    BrokenRow,
    Cells,
    column_text,
    text_columns,
    tidy,
    value_text,
)
from quayline.feeds.delimited import read_delimited
from quayline.feeds.unpack import check_size, unpack
from quayline.feeds.workbook import read_workbook
from quayline.settings import Layout


def read_cells(path: Path, layout: Layout, wanted: Collection[str]) -> list[Cells]:
    """Return a file's tables. ``wanted`` holds the plain headings by which to know a header."""
    tables = []
    for member, suffix, data in unpack(path):
        try:
            found = _read_format(suffix, data, layout, wanted)
        except QuaylineError as error:
            raise QuaylineError(f"{member}: {error}" if member else str(error)) from None
        for cells in found:
            cells.part = ", ".join(filter(None, (member, cells.part)))
            tables.append(tidy(cells))
    if not tables:
        raise QuaylineError("it is empty.")
    return tables


def _read_format(suffix: str, data: bytes, layout: Layout, wanted: Collection[str]) -> list[Cells]:
    match suffix:
        case ".csv" | ".tsv" | ".txt":
            return [read_delimited(_decode(data, layout), wanted)]
        case ".xlsx" | ".xlsm":
            return read_workbook(data, layout.sheet, wanted)
        case ".parquet":
            return [_read_parquet(data)]
        case ".jsonl" | ".ndjson":
            return [_read_json_lines(_decode(data, layout))]
    raise QuaylineError(
        "its name must end in .csv, .tsv, .txt, .xlsx, .parquet or .jsonl, "
        "or one of those with .gz added, or be a .zip of them."
    )


def _decode(data: bytes, layout: Layout) -> str:
    try:
        return data.decode(layout.encoding)
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise QuaylineError(
            f"line {line} is not {layout.encoding.removesuffix('-sig')} text. Set `encoding` for "
            'this layout, such as "cp1252", "cp949" or "utf-16", or save the file as UTF-8.'
        ) from None


def _read_parquet(data: bytes) -> Cells:
    try:
        file = pq.ParquetFile(pa.BufferReader(data))
        # Each cell takes at least this much as text, however well it was compressed.
        check_size(file.metadata.num_rows * file.metadata.num_columns * 4)
        table = file.read()
        columns = [column_text(column) for column in table.columns]
    except (pa.ArrowException, OSError) as error:
        raise QuaylineError(f"it is not readable Parquet ({error}). Deliver it again.") from None
    return Cells(table.column_names, columns, 1 + np.arange(len(table)))


def _read_json_lines(text: str) -> Cells:
    records: dict[int, dict[str, object]] = {}
    broken = []
    for number, line in enumerate(io.StringIO(text, newline=None), start=1):
        try:
            record = json.loads(line) if line.strip() else {}
        except (ValueError, RecursionError):
            record = None
        if isinstance(record, dict):
            records[number] = record
        else:
            broken.append(BrokenRow(number, "is not one JSON object", line.strip()))
    headings = list(dict.fromkeys(key for record in records.values() for key in record))
    if not 0 < len(headings) <= MAX_COLUMNS:
        raise QuaylineError(
            f"it must hold one JSON object on each line, with up to {MAX_COLUMNS:,} keys in all."
        )
    rows = [[value_text(record.get(key)) for key in headings] for record in records.values()]
    columns = text_columns(rows, len(headings))
    return Cells(headings, columns, np.fromiter(records, int), broken=broken)
