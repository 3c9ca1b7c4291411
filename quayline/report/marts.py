"""The report's way into the warehouse, which bounds what any query can put on the page."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

import duckdb
import pyarrow as pa

from quayline.sql import literal

Row = dict[str, Any]

MOST_ROWS = 2_000
MOST_BYTES = 200_000
MOST_DOWNLOAD_BYTES = 128_000
MOST_CHARACTERS = 300


@dataclass(frozen=True)
class Excerpt:
    """The first rows of a result that has ``total`` in all."""

    rows: pa.Table
    total: int


def _tidied(name: str, kind: str) -> str:
    column = '"' + name.replace('"', '""') + '"'
    if kind == "varchar":
        short = f"left({column}, {MOST_CHARACTERS - 1}) || '…'"
        cut = f"if(length({column}) > {MOST_CHARACTERS}, {short}, {column})"
        return rf"regexp_replace({cut}, '\p{{Cc}}', ' ', 'g') as {column}"
    if kind in ("double", "float", "decimal"):
        return f"if(isfinite({column}::double), round({column}::double, 4), null) as {column}"
    if kind == "hugeint":
        return f"{column}::bigint as {column}"
    return column


class Marts:
    """Queries on the marts, in which `as_of()` is the moment that they describe."""

    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self.connection = connection
        connection.execute("use marts")
        self.site = self.one("from dim_site")
        self.as_of: datetime = self.site["as_of"]
        moment = literal(self.as_of.isoformat())
        connection.execute(f"create temp macro as_of() as timestamptz {moment}")
        delivered = "select distinct feed from fct_ingested_files where status = 'accepted'"
        self.feeds = {row["feed"] for row in self.rows(delivered)}

    def _first(self, sql: str, most: int) -> pa.Table:
        result = self.connection.sql(sql).limit(most)
        kinds = (kind.id for kind in result.types)
        return result.project(", ".join(map(_tidied, result.columns, kinds))).to_arrow_table()

    def excerpt(self, sql: str) -> Excerpt:
        rows = within(self._first(sql, MOST_ROWS), MOST_DOWNLOAD_BYTES)
        return Excerpt(rows, len(self.connection.sql(sql)) if len(rows) else 0)

    def rows(self, sql: str, most: int = MOST_ROWS) -> list[Row]:
        return within(self._first(sql, most), MOST_BYTES).to_pylist()

    def one(self, sql: str) -> Row:
        [row] = self.rows(sql)
        return row


def within(rows: pa.Table, most_bytes: int) -> pa.Table:
    while rows.nbytes > most_bytes:
        rows = rows.slice(0, len(rows) * 9 // 10)
    return rows


def grouped(rows: list[Row], name: str) -> dict[Any, list[Row]]:
    """Group rows by a column, in the order in which its values first appear."""
    groups: dict[Any, list[Row]] = {}
    for row in rows:
        groups.setdefault(row[name], []).append(row)
    return groups
