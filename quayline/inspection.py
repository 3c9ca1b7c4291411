"""`quayline inspect`: how a file would be read, without storing anything."""

import shutil
import tempfile
from pathlib import Path
from typing import TextIO

from quayline.errors import QuaylineError
from quayline.feeds.declaration import Feed
from quayline.feeds.reading import FileReading
from quayline.feeds.table import place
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
    settings = site.settings if site else Settings()
    reading = FileReading(path, feed, settings.layout(feed.name, name), settings)
    # The rows wait on disk: a file may yet be refused, and the remarks must survive `| head`.
    with tempfile.TemporaryFile("w+", encoding="utf-8", newline="") as waiting:
        try:
            for number, batch in enumerate(reading.batches()):
                write_csv(batch.select(feed.column_names), waiting, has_header=not number)
        except QuaylineError as error:
            raise QuaylineError(f"{path}: {error}") from None
        print(*map(printable, _remarks(reading)), sep="\n", file=remarks, flush=True)
        waiting.seek(0)
        shutil.copyfileobj(waiting, rows)


def _remarks(reading: FileReading) -> list[str]:
    accepted, rejected = reading.rows_accepted, reading.rows_rejected
    lines = [
        f"{reading.path}: {accepted + rejected:,} rows read, {accepted:,} accepted, "
        f"{rejected:,} rejected.",
        *(f"  {column} <- {heading}" for column, heading in reading.mapping.items()),
        f"Times with no offset are taken as {reading.layout.timezone}.",
        *reading.notes,
        *(
            f"Rejected {place(bad.part, bad.row)}: {bad.reason}."
            for bad in reading.rejected.head(MOST_REJECTS_SHOWN).itertuples()
        ),
    ]
    if rejected > MOST_REJECTS_SHOWN:
        lines.append(f"And {rejected - MOST_REJECTS_SHOWN:,} more.")
    return lines
