"""How far a time moves between the rows of one key, which gives away ids that are used again."""

import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from quayline.datasets import raw
from quayline.feeds.declaration import Feed
from quayline.files import replacing
from quayline.lake import Lake
from quayline.ledger import Delivery

_COVERS = b"covers"
_DAY = 86_400e6


def days_moved(
    lake: Lake, feed: Feed, keys: pa.DictionaryArray, times: pd.Series, others: list[Delivery]
) -> np.ndarray:
    """Return for each row the days between its key's earliest and latest time.

    Args:
        others: The deliveries whose rows count besides these.
    """
    codes, own = keys.indices.to_numpy(), _ticks(pa.array(times))
    first, last = np.full((2, len(keys.dictionary)), np.nan)
    if others:
        spans = _spans(lake, feed, others)
        spans = spans.filter(pc.is_in(spans["_key"], keys.dictionary))
        places = pc.index_in(spans["_key"], keys.dictionary).to_numpy()
        first[places], last[places] = _ticks(spans["first"]), _ticks(spans["last"])
    np.fmin.at(first, codes, own)
    np.fmax.at(last, codes, own)
    return ((last - first) / _DAY)[codes]


def _ticks(times: pa.Array | pa.ChunkedArray) -> np.ndarray:
    return times.cast(pa.int64()).to_numpy(zero_copy_only=False).astype(float)


def _spans(lake: Lake, feed: Feed, deliveries: list[Delivery]) -> pa.Table:
    """Return each key's first and last time. They are kept, so that a delivery is read once."""
    path = lake.site.work / "expectations" / f"{feed.name}.parquet"
    wanted = {own.version: own for own in deliveries}
    kept = pq.ParquetFile(path).read() if path.exists() else None
    covered = set(json.loads(kept.schema.metadata[_COVERS])) if kept is not None else set()
    if covered == wanted.keys():
        return kept
    if not covered <= wanted.keys():
        kept, covered = None, set()
    parts = [own.part for version, own in wanted.items() if version not in covered]
    key, time = lake.read_arrow(raw(feed), parts, ["_key", str(feed.steady_time)]).columns
    added = pa.table({"_key": key.cast(pa.large_string()), "first": time, "last": time})
    spans = pa.concat_tables([added] if kept is None else [kept, added])
    spans = spans.group_by("_key").aggregate([("first", "min"), ("last", "max")])
    spans = spans.rename_columns({"first_min": "first", "last_max": "last"})
    with replacing(path) as draft:
        pq.write_table(spans.replace_schema_metadata({_COVERS: json.dumps(list(wanted))}), draft)
    return spans
