"""A layout's `select`: one DuckDB query over a table's cells, which can reach no other data."""

import re
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from quayline.errors import QuaylineError
from quayline.feeds.cells import Cells, column_text, tidy
from quayline.sql import connect, first_line

ROW = "_row"
BLOCK_ROWS = 200_000
# For a query that must hold a large table whole, such as one that sorts it.
MOST_QUERY_MEMORY = "2GB"
MOST_BROKEN_ROWS = 1_000_000
_OWN_NUMBERS = "Row numbers are the query's. Select `_row` too, to get the file's."


def run_select(cells: Cells, query: str, timezone: str) -> Cells:
    with _results(_raw(cells), query, timezone) as batches:
        result = batches.read_all()
    notes, rows = cells.notes + _count_notes(len(result), len(cells.rows)), cells.rows
    if ROW not in result.column_names and (
        len(result) != len(rows) or re.search(r"(?i)\b(order|group)\s+by\b", query)
    ):
        rows, notes = 1 + np.arange(len(result)), [*notes, _OWN_NUMBERS]
    return _selected(result, replace(cells, rows=rows, notes=notes))


def select_blocks(blocks: Iterator[Cells], query: str, timezone: str) -> Iterator[Cells]:
    """Yield in blocks the result of one query over all the blocks of a table."""
    first, second = next(blocks), next(blocks, None)
    if second is None:
        yield run_select(first, query, timezone)
        return
    with tempfile.TemporaryDirectory(prefix="quayline-") as folder:
        table, made = _Spool(Path(folder), Cells([], [], np.arange(0), first.part)), 0
        table.add(chain([first, second], blocks))
        del first, second
        with _results(table, query, timezone, MOST_QUERY_MEMORY) as batches:
            for batch in batches:
                rows = made + 1 + np.arange(len(batch))
                made += len(batch)
                yield _selected(pa.table(batch), Cells([], [], rows, table.remarks.part))
            table.remarks.notes += _count_notes(made, table.count)
            table.remarks.notes += [_OWN_NUMBERS] * (ROW not in batches.schema.names)
            yield _selected(batches.schema.empty_table(), table.remarks)


@dataclass
class _Spool:
    """A table that waits on disk, since a query may read it more than once."""

    folder: Path
    remarks: Cells
    count: int = 0
    schema: pa.Schema = None
    paths: list[str] = field(default_factory=list)

    def add(self, blocks: Iterable[Cells]) -> None:
        packing = pa.ipc.IpcWriteOptions(compression="lz4")
        for cells in blocks:
            rows = _raw(cells)
            self.count, self.schema = self.count + len(rows), rows.schema
            self.remarks.broken += cells.broken
            self.remarks.notes += cells.notes
            if len(self.remarks.broken) > MOST_BROKEN_ROWS:
                raise QuaylineError(f"over {MOST_BROKEN_ROWS:,} of its rows do not fit its header.")
            self.paths.append(str(self.folder / str(len(self.paths))))
            with pa.ipc.new_stream(self.paths[-1], rows.schema, options=packing) as file:
                file.write_table(rows)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return pa.RecordBatchReader.from_batches(self.schema, self._batches()).__arrow_c_stream__()

    def _batches(self) -> Iterator[pa.RecordBatch]:
        for path in self.paths:
            with pa.OSFile(path) as file:
                # Later lines of JSON may bring keys that earlier ones lack.
                tables = [self.schema.empty_table(), pa.ipc.open_stream(file).read_all()]
            yield from pa.concat_tables(tables, promote_options="default").to_batches()


def _raw(cells: Cells) -> pa.Table:
    blank = pa.scalar(None, pa.string())
    columns = {ROW: pa.array(cells.rows)}
    for position, (heading, column) in enumerate(zip(cells.headings, cells.columns, strict=True)):
        name = heading if heading and heading not in columns else f"{heading}_{position + 1}"
        columns[name] = pc.if_else(pc.equal(column, ""), blank, column)
    return pa.table(columns)


@contextmanager
def _results(
    raw: object, query: str, timezone: str, memory: str | None = None
) -> Iterator[pa.RecordBatchReader]:
    import duckdb

    try:
        with connect(timezone) as connection:
            statements = connection.extract_statements(query)
            if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
                raise QuaylineError("`select` must be one query that starts with SELECT or WITH.")
            if memory:
                connection.execute("set memory_limit = ?", [memory])
            connection.register("raw", raw)
            yield connection.sql(query).to_arrow_reader(BLOCK_ROWS)
    # An error in a later block comes through Arrow.
    except (duckdb.Error, pa.ArrowException, OSError) as error:
        hint = ""
        if "Conversion Error" in str(error):
            hint = " Use try_cast, or leave the text for Quayline to read row by row."
        elif "No function matches" in str(error):
            hint = " Every cell of `raw` is text: cast it, as in moves::int."
        raise QuaylineError(f"`select` failed: {first_line(error)}{hint}") from None


def _count_notes(made: int, given: int) -> list[str]:
    return [f"`select` made {made:,} rows of {given:,}."] * (made != given)


def _selected(result: pa.Table, cells: Cells) -> Cells:
    """Return ``cells`` with the result's columns, and its row numbers if it has them."""
    if ROW in result.column_names:
        cells = replace(cells, rows=result[ROW].cast(pa.int64()).fill_null(0).to_numpy())
        result = result.drop_columns(ROW)
    text = [column_text(column) for column in result.columns]
    return tidy(replace(cells, headings=result.column_names, columns=text))
