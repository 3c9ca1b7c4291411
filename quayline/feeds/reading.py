"""Reading any feed's file, a batch at a time, so that memory need not grow with the file."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from pkgutil import resolve_name

import pandas as pd
import pyarrow as pa

from quayline.feeds.declaration import Feed
from quayline.feeds.table import READER_REVISION, Reading, read_table
from quayline.settings import Layout, Settings

# Yields at least one batch, whose accepted rows may be an Arrow table. A ``QuaylineError`` at any
# point refuses the whole file.
Reader = Callable[[Path, Feed, Layout, Settings], Iterable[Reading]]
# Reads those of some small files that it can in one pass. The others are left to the ``Reader``.
JointReader = Callable[[Sequence[Path], Layout, Settings], dict[Path, Reading]]
# Writes, at the second path, a copy of the first that reads into the same rows.
Redactor = Callable[[Path, Path, Layout], None]

# Beyond these, bad rows are only counted. The file itself is kept in any case.
MOST_REJECTS_KEPT = 1_000_000


def reading_digest(feed: Feed, layout: Layout, settings: Settings) -> str:
    """Return what changes whenever a file would be read differently."""
    parts = [str(READER_REVISION), layout.model_dump_json(exclude={"files"})]
    if feed.revision:
        parts.append(str(feed.revision))
    if feed.section:
        parts.append(getattr(settings, feed.section).model_dump_json())
    return hashlib.sha256(" ".join(parts).encode()).hexdigest()[:16]


@dataclass
class FileReading:
    """One pass over a file. The counts, rejects and notes are whole once ``batches`` has ended."""

    path: Path
    feed: Feed
    layout: Layout
    settings: Settings
    read_ahead: Reading | None = None
    rows_accepted: int = 0
    rows_rejected: int = 0
    mapping: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    _rejects: list[pd.DataFrame] = field(default_factory=list)

    def batches(self) -> Iterator[pa.Table]:
        for reading in self._readings():
            if self.rows_rejected < MOST_REJECTS_KEPT and len(reading.rejected):
                self._rejects.append(reading.rejected)
            self.rows_accepted += len(reading.accepted)
            self.rows_rejected += len(reading.rejected)
            self.mapping |= reading.mapping
            self.notes += [note for note in reading.notes if note not in self.notes]
            rows = reading.accepted
            is_arrow = isinstance(rows, pa.Table)
            yield rows if is_arrow else pa.Table.from_pandas(rows, preserve_index=False)

    @property
    def rejected(self) -> pd.DataFrame:
        return pd.concat(self._rejects, ignore_index=True) if self._rejects else pd.DataFrame()

    def _readings(self) -> Iterable[Reading]:
        if self.read_ahead:
            return [self.read_ahead]
        if not self.feed.reader:
            return self._table()
        reader: Reader = resolve_name(self.feed.reader)
        return reader(self.path, self.feed, self.layout, self.settings)

    def _table(self) -> Iterator[Reading]:
        """Yield a plain table, and count its keys while the caller stores it."""
        reading = read_table(self.path, self.feed, self.layout)
        keys = reading.accepted["_key"] if self.feed.key else pd.Series()
        with ThreadPoolExecutor(1) as worker:
            distinct = worker.submit(keys.nunique)
            yield reading
        if repeats := len(keys) - distinct.result():
            self.notes.append(
                f"{repeats:,} rows repeat a key. The newest row for each key is used."
            )
