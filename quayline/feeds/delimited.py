"""CSV and its relatives. Nothing is typed here, so nothing can be misread by its neighbours."""

import csv
import io
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import NoReturn

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from quayline.errors import QuaylineError
from quayline.feeds.cells import (
    HEADER_SEARCH_ROWS,
    BrokenRow,
    Cells,
    check_shape,
    find_header,
    holds_byte,
    text_columns,
)

DELIMITERS = ",;\t|"
MAX_LINE_BYTES = 2**22
# A block's size in bytes does not bound its work: short rows are many, and each may be filled up.
BLOCK_ROWS, BLOCK_CELLS = 2**18, 2**23


def read_delimited(
    texts: Iterator[bytearray], wanted: Collection[str], in_blocks: bool
) -> Iterator[Cells]:
    """Yield a file's rows, in blocks or whole. Its ``texts`` are UTF-8 and end with whole lines."""
    body = next(texts)
    head = body[:MAX_LINE_BYTES].decode(errors="ignore")
    try:
        delimiter, headings, last_row, start = _find_layout(head, wanted)
    except csv.Error as error:
        raise QuaylineError(f"its first lines are not a table ({error}).") from None
    del body[: len(head[:start].encode())]
    if in_blocks:
        texts = split_lines(chain([body], texts), min(BLOCK_ROWS, BLOCK_CELLS // len(headings)))
        body = next(texts)
    else:
        check_shape(count_lines(body), len(headings))
    for text in texts:
        end = _end_of_rows(body, delimiter, len(headings))
        if end:
            cells, last_row = _read_rows(body[:end], delimiter, headings, last_row)
            yield cells
        body = body[end:] + text
    yield _read_rows(body, delimiter, headings, last_row)[0]


def _line_end(text: bytearray) -> bytes:
    return b"\n" if b"\n" in text else b"\r"


def count_lines(text: bytearray) -> int:
    """Count line ends, several times faster than ``text.count``."""
    mark, pieces = ord(_line_end(text)), 1 + len(text) // 2**18
    parted = np.array_split(np.frombuffer(text, np.uint8), pieces)
    return sum(int(np.count_nonzero(piece == mark)) for piece in parted)


def split_lines(texts: Iterable[bytearray], most: int) -> Iterator[bytearray]:
    """Yield the texts, with those of too many lines cut into halves."""
    for text in texts:
        if count_lines(text) <= most:
            yield text
        else:
            mark, middle = _line_end(text), len(text) // 2
            end = text.rfind(mark, 0, middle) + 1 or text.find(mark, middle) + 1
            yield from split_lines([text[:end], text[end:]], most)


def refuse_long_row() -> NoReturn:
    raise QuaylineError(
        f"a row is longer than {MAX_LINE_BYTES // 2**20} MiB. Look for an unclosed quote."
    )


def _end_of_rows(body: bytearray, delimiter: str, width: int) -> int:
    """Return the end of the last line that is a whole row, and so not within a quoted value."""
    end = len(body)
    for line in reversed(body[-(2**16) :].splitlines(keepends=True)[1:]):
        if line.count(b'"') % 2 == 0 and line.count(delimiter.encode()) >= width - 1:
            return end
        end -= len(line)
    return len(body)


def _read_rows(
    body: bytearray, delimiter: str, headings: list[str], header_row: int
) -> tuple[Cells, int]:
    """Return the rows that follow a numbered row, and the number of the last."""
    table, ragged = _parse(body, delimiter, len(headings), header_row)
    every_row = header_row + 1 + np.arange(len(table) + len(ragged))
    cells = Cells(
        headings, table.columns, np.delete(every_row, np.fromiter(ragged, int) - header_row - 1)
    )
    has_quotes = b'"' in body
    if has_quotes and f'{delimiter} "'.encode() in body:
        # Arrow takes a quote that follows a space as part of the value.
        cells.columns = [
            pc.replace_substring_regex(column, r'^ +"(.*)" *$', r"\1") for column in cells.columns
        ]
    if ragged:
        _add_ragged(cells, ragged, delimiter, 0 if body.endswith((b"\n", b"\r")) else every_row[-1])
    if has_quotes:
        _refuse_unclosed_quotes(cells, delimiter)
    return cells, header_row + len(every_row)


def _parse(
    body: bytearray, delimiter: str, width: int, header_row: int
) -> tuple[pa.Table, dict[int, str]]:
    """Return the rows that have ``width`` cells, and the others' text by row number."""
    data, names = pa.py_buffer(body or b"\n"), [str(i) for i in range(width)]
    ragged: dict[int, str] = {}

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        ragged[header_row + row.number] = row.text
        return "skip"

    # Arrow numbers the rows that it sets aside only when it has one thread.
    for handler in (None, set_aside):
        with suppress(pa.ArrowInvalid):
            return arrow_csv.read_csv(
                pa.BufferReader(data),
                arrow_csv.ReadOptions(
                    column_names=names, use_threads=not handler, block_size=MAX_LINE_BYTES
                ),
                arrow_csv.ParseOptions(
                    delimiter=delimiter,
                    newlines_in_values=True,
                    ignore_empty_lines=False,
                    invalid_row_handler=handler,
                ),
                arrow_csv.ConvertOptions(
                    check_utf8=False, column_types=dict.fromkeys(names, pa.string())
                ),
            ), ragged
    refuse_long_row()


def _find_layout(head: str, wanted: Collection[str]) -> tuple[str, list[str], int, int]:
    """Return the delimiter, the headings, their row's number and the offset of the next row."""
    candidates, stream = [], io.StringIO(head, newline="")
    for delimiter in DELIMITERS:
        stream.seek(0)
        reader = csv.reader(iter(stream.readline, ""), delimiter=delimiter, skipinitialspace=True)
        rows = [(row, stream.tell()) for row in islice(reader, HEADER_SEARCH_ROWS)]
        found, width, index = find_header([row for row, _ in rows], wanted)
        if width:
            headings, end = rows[index]
            candidates.append(((found, width), (delimiter, headings, index + 1, end)))
    if not candidates:
        raise QuaylineError("it is empty.")
    return max(candidates, key=lambda candidate: candidate[0])[1]


def _add_ragged(cells: Cells, ragged: dict[int, str], delimiter: str, unended_row: int) -> None:
    """Take in rows that only lack or add empty cells at their end, and reject the others."""
    width = len(cells.headings)
    mended: dict[int, list[str]] = {}
    for row, text in ragged.items():
        try:
            values = next(csv.reader([text], delimiter=delimiter, skipinitialspace=True), [])
        except csv.Error:
            raise _unclosed_quote(row) from None
        count = f"has {len(values)} cells where the header has {width}"
        if any(value.strip() for value in values[width:]):
            reason = f"{count}; a value that holds {delimiter!r} needs quotes"
            cells.broken.append(BrokenRow(row, reason, text))
        elif row == unended_row and len(values) < width and any(map(str.strip, values)):
            if "\n" in text or "\r" in text:
                raise _unclosed_quote(row)
            cells.broken.append(BrokenRow(row, f"{count}; the file may be cut off", text))
        else:
            mended[row] = values + [""] * (width - len(values))
    rows = np.concatenate([cells.rows, np.fromiter(mended, int)])
    order = np.argsort(rows)
    added = text_columns(list(mended.values()), width)
    cells.rows = rows[order]
    cells.columns = [
        pa.chunked_array(whole.chunks + more.chunks, pa.string()).take(order)
        for whole, more in zip(cells.columns, added, strict=True)
    ]


def _refuse_unclosed_quotes(cells: Cells, delimiter: str) -> None:
    """A stray quote swallows the rows after it, which would otherwise vanish uncounted."""
    for column in cells.columns:
        if not holds_byte(column, b"\n\r"):
            continue
        spans_lines = pc.or_(pc.match_substring(column, "\n"), pc.match_substring(column, "\r"))
        suspects = np.flatnonzero(spans_lines.to_numpy())
        delimiters = pc.count_substring(column.take(suspects), delimiter).to_numpy()
        swallowing = suspects[delimiters >= len(cells.headings) - 1]
        if len(swallowing):
            raise _unclosed_quote(cells.rows[swallowing[0]])


def _unclosed_quote(row: int) -> QuaylineError:
    return QuaylineError(f"row {row} opens a quote that runs into the next rows. Close it.")
