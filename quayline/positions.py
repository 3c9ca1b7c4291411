"""The stored position reports: which times each delivery covers, and a period's rows by ship."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds
import pyarrow.parquet as pq

from quayline.datasets import raw
from quayline.feeds.declared.ais import AIS
from quayline.files import replacing
from quayline.lake import Lake
from quayline.ledger import Delivery, Ledger
from quayline.site import Site

# Reports and track minutes that are in memory together.
MOST_ROWS_AT_ONCE = 3_000_000
MINUTES_PER_DAY = 1440
_DAY = 86_400_000_000


@dataclass(frozen=True)
class Coverage:
    """A delivery, and its first and last report of each UTC day, in microseconds since 1970."""

    delivery: Delivery
    spans: list[list[int]]


def coverage(site: Site) -> list[Coverage]:
    """Return each loaded delivery's times, reading only those not seen before."""
    cache = site.work / "ais_coverage.json"
    known = json.loads(cache.read_text()) if cache.exists() else {}
    covered = []
    for delivery in Ledger(site, AIS.name).deliveries:
        if delivery.is_loaded:
            version = delivery.version
            spans = known[version] if version in known else _spans(site, delivery)
            covered.append(Coverage(delivery, spans))
    if (current := {each.delivery.version: each.spans for each in covered}) != known:
        with replacing(cache) as draft:
            draft.write_text(json.dumps(current))
    return covered


def _spans(site: Site, delivery: Delivery) -> list[list[int]]:
    file = pq.ParquetFile(Lake(site).path(raw(AIS), delivery.part))
    ends = [pd.Series([], dtype=int)]
    for batch in file.iter_batches(1_000_000, columns=["reported_at"]):
        ends.append(_ends_by_day(batch[0].cast(pa.int64()).to_pandas()).stack())
    return _ends_by_day(pd.concat(ends, ignore_index=True)).to_numpy().tolist()


def _ends_by_day(times: pd.Series) -> pd.DataFrame:
    return times.groupby(times // _DAY).agg(["min", "max"])


def reports_by_ships(
    site: Site, deliveries: Sequence[Delivery], first: pd.Timestamp, last: pd.Timestamp
) -> Iterator[pd.DataFrame]:
    """Yield the reports from one moment to another, for some ships at a time in order of MMSI.

    Of two rows for one ship and time, the newer comes later.
    """
    stored = raw(AIS)
    paths = [str(Lake(site).path(stored, delivery.part)) for delivery in deliveries]
    # Buffering ahead would hold whole files in memory.
    scanning = ds.ParquetFragmentScanOptions(pre_buffer=False)
    files = ds.dataset(
        paths, stored.schema, ds.ParquetFileFormat(default_fragment_scan_options=scanning)
    )
    is_within = (pc.field("reported_at") >= first) & (pc.field("reported_at") <= last)
    counts = pc.value_counts(files.to_table(["mmsi"], filter=is_within)["mmsi"])
    reports = pd.Series(counts.field("counts"), counts.field("values")).sort_index()
    minutes = np.minimum(reports * site.settings.ais.max_gap_minutes, MINUTES_PER_DAY)
    for _, ships in reports.groupby((reports + minutes).cumsum() // MOST_ROWS_AT_ONCE):
        is_theirs = (pc.field("mmsi") >= ships.index[0]) & (pc.field("mmsi") <= ships.index[-1])
        rows = files.to_table([*AIS.column_names, "_delivery"], filter=is_within & is_theirs)
        is_revised = rows["updated_at"].null_count < len(rows)
        frame = rows.to_pandas(split_blocks=True, self_destruct=True)
        if is_revised:
            received = frame["_delivery"].map({d.delivery: d.received_at for d in deliveries})
            frame = frame.take(frame["updated_at"].fillna(received).argsort(kind="stable"))
        yield frame.drop(columns=["updated_at", "_delivery"])
