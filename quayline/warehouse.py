"""Reading dbt's working database, and publishing its marts as one self-contained file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb
import pandas as pd

from quayline.dbt_launcher import LOCK_FILE
from quayline.files import locked, replacing
from quayline.lake import Lake
from quayline.site import Site
from quayline.sql import NO_DOWNLOADS, literal


@contextmanager
def working_database(site: Site, database: Path) -> Iterator[duckdb.DuckDBPyConnection]:
    """Attach dbt's database read-only as `working`, while dbt is kept out of it."""
    with locked(site.work / LOCK_FILE), duckdb.connect(config=NO_DOWNLOADS) as connection:
        connection.execute(f"set TimeZone = {literal(site.timezone)}")
        connection.execute(f"attach {literal(str(database))} as working (read_only)")
        yield connection


def sample(
    site: Site, database: Path, models: list[str], rows: int
) -> list[tuple[int, pd.DataFrame]]:
    """Return the row count and the first rows of each of dbt's models."""
    if not models:
        return []
    with working_database(site, database) as connection:
        listing = "select table_name, table_schema from information_schema.tables"
        schemas = dict(connection.execute(listing).fetchall())
        samples = []
        for model in models:
            if schemas[model] == "features":
                # Its view finds the Parquet file only from dbt's own folder.
                file = Lake(site).features_file(model)
                first = next(file.iter_batches(rows), file.schema_arrow.empty_table())
                samples.append((file.metadata.num_rows, first.to_pandas()))
            else:
                relation = connection.sql(f"from working.{schemas[model]}.{model}")
                samples.append((len(relation), relation.limit(rows).to_arrow_table().to_pandas()))
        return samples


def publish(site: Site, database: Path, marts: list[str]) -> dict[str, int]:
    """Copy the marts to a new file and rename it over the warehouse. Return their row counts.

    Readers of the old file keep it until they close it, so neither side ever waits.
    """
    label = "Simulated data. " if site.settings.site.simulated else ""
    counts = {}
    with replacing(site.warehouse) as draft, working_database(site, database) as connection:
        # The old storage format lets analysts open the file with DuckDB 1.x too.
        connection.execute(f"attach {literal(str(draft))} as published (storage_version 'v1.0.0')")
        connection.begin()
        connection.execute("create schema published.marts")
        for mart in marts:
            table = f"published.marts.{mart}"
            copied = connection.execute(f"create table {table} as from working.marts.{mart}")
            counts[mart] = copied.fetchall()[0][0]
        # CREATE TABLE AS drops comments.
        own = "database_name = 'working' and schema_name = 'marts' and table_name in ?"
        tables = f"select table_name, comment from duckdb_tables() where {own}"
        columns = (
            f"select table_name || '.' || column_name, comment from duckdb_columns() where {own}"
        )
        for kind, listing, lead in (("table", tables, label), ("column", columns, "")):
            for name, comment in connection.execute(listing, [marts]).fetchall():
                text = literal(lead + (comment or ""))
                connection.execute(f"comment on {kind} published.marts.{name} is {text}")
        connection.commit()
        connection.execute("detach published")
        # A log left by an analyst's crash would be replayed onto the new file, and ruin it.
        Path(f"{site.warehouse}.wal").unlink(missing_ok=True)
    return counts
