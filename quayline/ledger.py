"""The ledger: every file content that a feed has received, and what came of it."""

from dataclasses import dataclass, fields
from datetime import datetime
from pathlib import Path, PurePosixPath
from typing import Literal

import numpy as np
import pyarrow as pa

from quayline.datasets import DELIVERIES
from quayline.feeds import FEEDS
from quayline.inbox import InboxFile, feed_files
from quayline.lake import Lake
from quayline.site import Site

# Where a feed has a joint reader, files up to this size share a part with their neighbours.
SMALL_BYTES = 2**16
DELIVERIES_PER_PART = 1_000


@dataclass
class Delivery:
    """One content of one file.

    Attributes:
        read_with: A digest of the settings that it was last read with.
        reason: Why it was refused. Beside the status "accepted": why today's settings cannot
            read it, so that it keeps the rows that earlier settings gave.
        completed_by: The delivery that has all of this one, which was cut off within a line.
    """

    feed: str
    delivery: int
    file: str
    sha256: str
    size_bytes: int
    received_at: datetime
    signature: str
    read_at: datetime
    read_with: str = ""
    status: Literal["accepted", "refused", "duplicate"] = "refused"
    is_withdrawn: bool = False
    is_in_inbox: bool = True
    rows_accepted: int = 0
    rows_rejected: int = 0
    reason: str | None = None
    notes: str | None = None
    completed_by: int | None = None

    @property
    def part(self) -> str:
        """The name of the part that holds its rows."""
        return self.shared_part if self.is_small else self.own_part

    @property
    def own_part(self) -> str:
        return f"{self.feed}-{self.delivery:06d}"

    @property
    def shared_part(self) -> str:
        return f"{self.feed}-small-{self.delivery // DELIVERIES_PER_PART:04d}"

    @property
    def version(self) -> str:
        """What changes whenever its rows may."""
        return f"{self.delivery} {self.sha256[:16]} {self.read_with}"

    @property
    def is_small(self) -> bool:
        return bool(FEEDS[self.feed].joint_reader) and self.size_bytes <= SMALL_BYTES

    @property
    def is_loaded(self) -> bool:
        return self.status == "accepted" and not self.is_withdrawn

    @property
    def needs_attention(self) -> bool:
        """A refusal matters until the file is corrected, removed or withdrawn."""
        return self.reason is not None and self.is_in_inbox and not self.is_withdrawn


_FIELDS = [field.name for field in fields(Delivery)]


def _values(column: pa.ChunkedArray) -> list:
    """Convert each distinct value once: the deliveries of a night share most of theirs."""
    encoded = column.combine_chunks().dictionary_encode("encode")
    return np.array(encoded.dictionary.to_pylist(), object)[encoded.indices.to_numpy()].tolist()


class Ledger:
    def __init__(self, site: Site, feed: str) -> None:
        self.site, self.feed = site, feed
        self._saved = Lake(site).read_arrow(DELIVERIES, [feed])
        self.deliveries = list(map(Delivery, *map(_values, self._saved.select(_FIELDS).columns)))

    def save(self) -> None:
        rows = pa.Table.from_pylist(list(map(vars, self.deliveries)), DELIVERIES.schema)
        if not rows.equals(self._saved):
            Lake(self.site).write(DELIVERIES, self.feed, rows)
            self._saved = rows

    def latest_by_file(self) -> dict[str, Delivery]:
        return {delivery.file: delivery for delivery in self.deliveries}

    def unseen(self, files: list[InboxFile] | None = None) -> list[InboxFile]:
        """Return those of the inbox's files that are new or were touched since the last ingest."""
        signatures = {name: last.signature for name, last in self.latest_by_file().items()}
        files = feed_files(self.site, self.feed) if files is None else files
        return [file for file in files if signatures.get(file.name) != file.signature]

    def copy_path(self, sha256: str, file: str) -> Path:
        """Return where a content is kept. The name keeps the ending that says its format."""
        ending = "".join(PurePosixPath(file).suffixes[-2:])[-24:]
        return self.site.store / "deliveries" / self.feed / f"{sha256}{ending}"
