"""From a file of any supported format to its tables of cells."""

import codecs
import io
import json
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from quayline.errors import QuaylineError
from quayline.feeds.cells import (
    MAX_COLUMNS,
    BrokenRow,
    Cells,
    check_shape,
    column_text,
    text_columns,
    tidy,
    value_text,
)
from quayline.feeds.delimited import (
    MAX_LINE_BYTES,
    count_lines,
    read_delimited,
    refuse_long_row,
    split_lines,
)
from quayline.feeds.unpack import MAX_STREAMED_BYTES, Member, check_size, open_members
from quayline.feeds.workbook import read_workbook
from quayline.settings import Layout

DELIMITED_SUFFIXES = (".csv", ".tsv", ".txt")
JSON_SUFFIXES = (".jsonl", ".ndjson")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
TABLE_SUFFIXES = (*DELIMITED_SUFFIXES, *JSON_SUFFIXES, *WORKBOOK_SUFFIXES, ".parquet")
JSON_BLOCK_LINES = 20_000
# About what a cell takes as text.
_CELL_BYTES = 8
# Small enough to be decoded within the processor's cache.
_PIECE_BYTES = 2**18


def read_cells(path: Path, layout: Layout, wanted: Collection[str]) -> list[Cells]:
    """Return a file's tables. ``wanted`` holds the plain headings by which to know a header."""
    tables: list[Cells] = []
    for member in open_members(path):
        with member.named_in_errors():
            tables += read_blocks(member, layout, wanted)
    if not tables:
        raise QuaylineError("it is empty.")
    return tables


def read_blocks(
    member: Member, layout: Layout, wanted: Collection[str], block_bytes: int | None = None
) -> Iterator[Cells]:
    """Yield a member's tables: whole, or else in blocks of rows. A workbook is always whole."""
    blocks: Iterable[Cells]
    if member.suffix in DELIMITED_SUFFIXES:
        blocks = read_delimited(_as_utf8(member, layout, block_bytes), wanted, bool(block_bytes))
    elif member.suffix in WORKBOOK_SUFFIXES:
        blocks = read_workbook(member.read_whole(), layout.sheet, wanted)
    elif member.suffix == ".parquet":
        blocks = _read_parquet(member.read_whole(), block_bytes)
    elif member.suffix in JSON_SUFFIXES:
        texts = _as_utf8(member, layout, block_bytes)
        blocks = _read_json_lines(split_lines(texts, JSON_BLOCK_LINES) if block_bytes else texts)
    else:
        raise QuaylineError(
            "its name must end in .csv, .tsv, .txt, .xlsx, .parquet or .jsonl, "
            "or one of those with .gz or .zst added, or be a .zip of them."
        )
    for cells in blocks:
        cells.part = ", ".join(filter(None, (member.name, cells.part)))
        yield tidy(cells)


def _as_utf8(member: Member, layout: Layout, block_bytes: int | None) -> Iterator[bytearray]:
    """Yield the text, whole or in blocks, each but the last of which ends with a line."""
    decoder, text = codecs.getincrementaldecoder(layout.encoding)(), bytearray()
    lines = end = 0
    while True:
        data = member.stream.read(min(block_bytes or _PIECE_BYTES, _PIECE_BYTES))
        is_last, start = not member.stream.peek(1), len(text)
        try:
            text += decoder.decode(data, is_last).encode()
        except UnicodeError as error:
            line = lines + text.count(b"\n") + data.count(b"\n", 0, getattr(error, "start", 0)) + 1
            raise QuaylineError(
                f"line {line} is not {layout.encoding.removesuffix('-sig')} text. Set `encoding` "
                'for this layout, such as "cp1252", "cp949" or "utf-16", or save the file as UTF-8.'
            ) from None
        if is_last:
            yield text
            return
        # A last carriage return may have its line feed in the next piece.
        end = text.rfind(b"\n", start) + 1 or text.rfind(b"\r", start, -1) + 1 or end
        if len(text) - end > MAX_LINE_BYTES:
            refuse_long_row()
        if block_bytes and end and len(text) >= block_bytes:
            block, text = text, text[end:]
            del block[end:]
            lines, end = lines + count_lines(block), 0
            yield block


def _read_parquet(data: bytes, block_bytes: int | None) -> Iterator[Cells]:
    try:
        file = pq.ParquetFile(pa.BufferReader(data))
        rows, width = file.metadata.num_rows, file.metadata.num_columns
        if block_bytes and rows:
            # Each cell takes at least this much as text, however well it was compressed.
            check_size(rows * width * 4, MAX_STREAMED_BYTES)
            tables = map(pa.table, file.iter_batches(1 + block_bytes // (width * _CELL_BYTES)))
        else:
            check_shape(rows, width)
            tables = map(pa.table, [file.read()])
        first = 1
        for table in tables:
            columns = [column_text(column) for column in table.columns]
            yield Cells(table.column_names, columns, first + np.arange(len(table)))
            first += len(table)
    except (pa.ArrowException, OSError) as error:
        raise QuaylineError(f"it is not readable Parquet ({error}). Deliver it again.") from None


def _read_json_lines(texts: Iterable[bytearray]) -> Iterator[Cells]:
    number, keys = 0, dict[str, None]()
    for text in texts:
        records: dict[int, dict[str, object]] = {}
        broken = []
        check_shape(count_lines(text), 1)
        for line in io.StringIO(text.decode(), newline=None):
            number += 1
            try:
                record = json.loads(line) if line.strip() else {}
            except (ValueError, RecursionError):
                record = None
            if not isinstance(record, dict):
                broken.append(BrokenRow(number, "is not one JSON object", line.strip()))
            elif record:
                records[number] = record
        keys |= dict.fromkeys(key for record in records.values() for key in record)
        if not 0 < len(keys) <= MAX_COLUMNS:
            raise QuaylineError(
                "it must hold one JSON object on each line, "
                f"with up to {MAX_COLUMNS:,} keys in all."
            )
        check_shape(len(records), len(keys))
        rows = [[value_text(record.get(key)) for key in keys] for record in records.values()]
        columns = text_columns(rows, len(keys))
        yield Cells(list(keys), columns, np.fromiter(records, int), broken=broken)
