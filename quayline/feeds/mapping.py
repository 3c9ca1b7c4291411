"""From a file's headings to a feed's columns, by name, by `columns` or by `select`."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from quayline.errors import QuaylineError, suggest
from quayline.feeds.cells import Cells, column_text, plain, tidy
from quayline.feeds.declaration import Feed
from quayline.settings import Layout
from quayline.sql import connect, first_line

ROW = "_row"
_WORD = r'"([^"]+)"|(\w+)'


def wanted_headings(feed: Feed, layout: Layout) -> set[str]:
    """Return the plain forms of the headings that a file of this layout is likely to have."""
    words = [quoted or bare for quoted, bare in re.findall(_WORD, layout.select or "")]
    return {plain(name) for name in (*feed.column_names, *layout.columns.values(), *words)} - {""}


def match_headings(cells: Cells, feed: Feed, layout: Layout) -> dict[str, int]:
    """Return, for each of the feed's columns that the table has, its position."""
    plains = [plain(heading) for heading in cells.headings]

    def positions(heading: str) -> list[int]:
        exact = [i for i, own in enumerate(cells.headings) if own == heading.strip()]
        return exact or [i for i, own in enumerate(plains) if own and own == plain(heading)]

    mapped = {name: positions(heading) for name, heading in layout.columns.items()}
    taken = {position for found in mapped.values() for position in found}
    matches = {}
    for name in feed.column_names:
        found = mapped.get(name) or [i for i in positions(name) if i not in taken]
        if any(not cells.columns[i].equals(cells.columns[found[0]]) for i in found[1:]):
            raise QuaylineError(
                f"two columns are headed {cells.headings[found[0]]!r}. Rename or remove one."
            )
        if found:
            matches[name] = found[0]
        elif name in layout.columns:
            heading = layout.columns[name]
            raise QuaylineError(
                f"`columns` takes {name} from {heading!r}, but it has no such heading. "
                f"{suggest(heading, filter(None, cells.headings))}"
            )
    for group in feed.required:
        if not matches.keys() & set(group):
            seen = ", ".join(repr(heading[:40]) for heading in cells.headings[:40] if heading)
            fix = (
                f"Have `select` return it, as in `... as {group[-1]}`."
                if layout.select
                else f"Under [[feeds.{feed.name}]] in quayline.toml, set "
                f'columns = {{ {group[-1]} = "its heading" }}.'
            )
            if "\0" in "".join(cells.headings):
                fix = 'They hold zero bytes: set `encoding`, such as "utf-16-le".'
            raise QuaylineError(
                f"it has no column {' or '.join(group)}. Its headings are {seen}. {fix}"
            )
    return matches


def run_select(cells: Cells, query: str, timezone: str) -> Cells:
    """Return the result of the layout's query over the cells. It can reach no other data."""
    import duckdb

    blank = pa.scalar(None, pa.string())
    columns = {ROW: pa.array(cells.rows)}
    for position, (heading, column) in enumerate(zip(cells.headings, cells.columns, strict=True)):
        name = heading if heading and heading not in columns else f"{heading}_{position + 1}"
        columns[name] = pc.if_else(pc.equal(column, ""), blank, column)
    try:
        with connect(timezone) as connection:
            statements = connection.extract_statements(query)
            if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
                raise QuaylineError("`select` must be one query that starts with SELECT or WITH.")
            connection.register("raw", pa.table(columns))
            result = connection.sql(query).to_arrow_table()
    except duckdb.Error as error:
        hint = ""
        if isinstance(error, duckdb.ConversionException):
            hint = " Use try_cast, or leave the text for Quayline to read row by row."
        elif "No function matches" in str(error):
            hint = " Every cell of `raw` is text: cast it, as in moves::int."
        raise QuaylineError(f"`select` failed: {first_line(error)}{hint}") from None

    notes = list(cells.notes)
    if len(result) != len(cells.rows):
        notes.append(f"`select` made {len(result):,} rows of {len(cells.rows):,}.")
    if ROW in result.column_names:
        rows = result[ROW].cast(pa.int64()).fill_null(0).to_numpy()
        result = result.drop_columns(ROW)
    elif len(result) == len(cells.rows) and not re.search(r"(?i)\b(order|group)\s+by\b", query):
        rows = cells.rows
    else:
        rows = 1 + np.arange(len(result))
        notes.append("Row numbers are the query's. Select `_row` too, to get the file's.")
    text = [column_text(column) for column in result.columns]
    return tidy(replace(cells, headings=result.column_names, columns=text, rows=rows, notes=notes))
