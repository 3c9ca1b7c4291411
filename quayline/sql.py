"""DuckDB connections for queries that users write."""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING

from quayline.errors import QuaylineError
from quayline.site import Site

if TYPE_CHECKING:
    import duckdb
    import pyarrow as pa

# DuckDB would otherwise download an extension as soon as a query hints at one.
NO_DOWNLOADS: dict[str, str | bool | int | float | list[str]] = {
    "autoinstall_known_extensions": False
}


def connect(timezone: str, database: Path | None = None) -> duckdb.DuckDBPyConnection:
    """Connect to a database read-only, or to memory, with no way to any other file."""
    import duckdb

    connection = duckdb.connect(database or ":memory:", bool(database), NO_DOWNLOADS)
    connection.execute(f"set TimeZone = {literal(timezone)}")
    connection.execute("set enable_external_access = false")
    return connection


def query(site: Site, sql: str) -> pa.Table:
    """Run a read-only query on the published warehouse, with `marts` as the default schema."""
    import duckdb

    if not site.warehouse.exists():
        raise QuaylineError(f"{site.root} has no warehouse yet. Make it with `quayline run`.")
    try:
        with connect(site.timezone, site.warehouse) as connection:
            connection.execute("use marts")
            result = connection.sql(sql)
            if result is None:
                raise QuaylineError("That is no query. Try: show tables")
            return result.to_arrow_table()
    except duckdb.Error as error:
        raise QuaylineError(first_line(error)) from None


def literal(text: str) -> str:
    """Quote text for the few statements that take no parameters."""
    return "'" + text.replace("'", "''") + "'"


def first_line(error: Exception) -> str:
    """Return DuckDB's message and its suggestions, without the drawn query or overloads."""
    return " ".join(re.split(r"\n\nLINE|Candidate functions:", str(error))[0].split())
