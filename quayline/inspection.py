"""`quayline inspect`: how a file would be read, without storing anything."""

from pathlib import Path
from typing import TextIO

import pyarrow as pa

from quayline.errors import QuaylineError
from quayline.feeds.declaration import Feed
from quayline.feeds.table import place, read_table
from quayline.output import printable, write_csv
from quayline.settings import Settings
from quayline.site import Site

MOST_REJECTS_SHOWN = 20


def inspect(feed: Feed, path: Path, site: Site | None, rows: TextIO, remarks: TextIO) -> None:
    """Write the accepted rows as CSV, and the mapping, notes and rejects as remarks."""
    if not path.is_file():
        raise QuaylineError(f"{path} is not a file.")
    name = path.name
    if site and path.resolve().is_relative_to(site.inbox / feed.name):
        name = path.resolve().relative_to(site.inbox / feed.name).as_posix()
    layout = (site.settings if site else Settings()).layout(feed.name, name)
    try:
        reading = read_table(path, feed, layout)
    except QuaylineError as error:
        raise QuaylineError(f"{path}: {error}") from None

    accepted, rejected = reading.accepted, reading.rejected
    lines = [
        f"{path}: {len(accepted) + len(rejected):,} rows read, {len(accepted):,} accepted, "
        f"{len(rejected):,} rejected.",
        *(f"  {column} <- {heading}" for column, heading in reading.mapping.items()),
        f"Times with no offset are taken as {layout.timezone}.",
        *reading.notes,
        *(
            f"Rejected {place(bad.part, bad.row)}: {bad.reason}."
            for bad in rejected.head(MOST_REJECTS_SHOWN).itertuples()
        ),
    ]
    if len(rejected) > MOST_REJECTS_SHOWN:
        lines.append(f"And {len(rejected) - MOST_REJECTS_SHOWN:,} more.")
    print(*map(printable, lines), sep="\n", file=remarks, flush=True)
    write_csv(pa.Table.from_pandas(accepted[feed.column_names], preserve_index=False), rows)
