"""From deliveries' copies to their rows in the lake.

A port may send thousands of files a day, of one message each. Those are read together and share
parts, since a pass and a Parquet file for each would cost far more than their content.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from quayline.copies import copy_of
from quayline.datasets import raw
from quayline.feeds.declaration import Feed
from quayline.feeds.reading import FileReading, JointReader, reading_digest
from quayline.feeds.table import Reading
from quayline.inbox import InboxFile
from quayline.lake import Lake
from quayline.ledger import DELIVERIES_PER_PART, Delivery, Ledger


class DeliveryRows:
    """Takes deliveries in their order. The last one's rows are in the lake after ``flush``."""

    def __init__(self, ledger: Ledger, feed: Feed, inbox: dict[str, InboxFile]) -> None:
        self.ledger, self.feed, self.inbox = ledger, feed, inbox
        self.settings, self.lake, self.dataset = ledger.site.settings, Lake(ledger.site), raw(feed)
        self._shared_part = ""
        self._ahead: dict[int, Reading] = {}
        self._waiting: dict[int, list[pa.Table]] = {}

    def turn_to(self, delivery: Delivery) -> None:
        """Get ready to ``load`` a delivery. An error here is no fault of its file."""
        if self.feed.joint_reader and delivery.shared_part != self._shared_part:
            self.flush()
            self._shared_part = delivery.shared_part
            self._ahead = dict(self._read_ahead(delivery, resolve_name(self.feed.joint_reader)))

    def load(self, delivery: Delivery) -> FileReading:
        """Replace a delivery's rows, and return its finished reading."""
        layout = self.settings.layout(self.feed.name, delivery.file)
        ahead = self._ahead.pop(delivery.delivery, None)
        reading = FileReading(self._copy(delivery), self.feed, layout, self.settings, ahead)
        # A crash may have left rows of another size of file under this number.
        if delivery.is_small:
            self._waiting[delivery.delivery] = list(_numbered(reading, delivery))
            self.lake.remove(self.dataset, delivery.own_part)
        else:
            self.lake.write_batches(self.dataset, delivery.part, _numbered(reading, delivery))
            self._waiting[delivery.delivery] = []
        return reading

    def flush(self) -> None:
        replaced, self._waiting = self._waiting, {}
        tables = [rows for batches in replaced.values() for rows in batches]
        if (path := self.lake.path(self.dataset, self._shared_part)).exists():
            kept = pq.ParquetFile(path).read().filter(~pc.field("_delivery").isin(list(replaced)))
            tables += [self.dataset.schema.empty_table(), kept]
        if tables and replaced:
            rows = pa.concat_tables(tables, promote_options="default").combine_chunks()
            self.lake.write(self.dataset, self._shared_part, rows)

    def _copy(self, delivery: Delivery) -> Path:
        return copy_of(self.ledger, delivery, self.inbox.get(delivery.file))

    def _read_ahead(self, first: Delivery, read: JointReader) -> Iterator[tuple[int, Reading]]:
        """Read the small deliveries that are due, from this one to the last of its part."""
        last = first.delivery - first.delivery % DELIVERIES_PER_PART + DELIVERIES_PER_PART - 1
        alike: dict[str, list[tuple[Delivery, Path]]] = defaultdict(list)
        for delivery in self.ledger.deliveries[first.delivery - 1 : last]:
            layout = self.settings.layout(self.feed.name, delivery.file)
            digest = reading_digest(self.feed, layout, self.settings)
            if delivery.is_small and delivery.read_with != digest:
                # Whatever goes wrong here shows again, with its file, when that is read alone.
                with suppress(Exception):
                    alike[digest].append((delivery, self._copy(delivery)))
        for group in filter(None, alike.values()):
            layout = self.settings.layout(self.feed.name, group[0][0].file)
            with suppress(Exception):
                readings = read([path for _, path in group], layout, self.settings)
                yield from (
                    (own.delivery, readings[path]) for own, path in group if path in readings
                )


def _numbered(reading: FileReading, delivery: Delivery) -> Iterator[pa.Table]:
    for rows in reading.batches():
        order = np.arange(reading.rows_accepted - len(rows), reading.rows_accepted)
        numbers = np.full(len(rows), delivery.delivery)
        yield rows.append_column("_delivery", [numbers]).append_column("_order", [order])
