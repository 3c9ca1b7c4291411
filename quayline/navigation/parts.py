"""Derived parts that are made again only when what they rest on has changed.

A part's file is named by a digest of its inputs. So its being there shows that it is current, even
after a crash.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from datetime import date
from typing import TypeVar

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from quayline.digests import digest
from quayline.lake import Dataset, Lake
from quayline.site import Site

# Raise this when a change would give some part other rows: sites then make theirs again.
NAVIGATION_REVISION = 1

Name = TypeVar("Name", str, date)
Frames = Sequence[pd.DataFrame]


def parts(site: Site, dataset: Dataset) -> list[str]:
    return Lake(site).parts(dataset)


def read(site: Site, dataset: Dataset, days: Collection[date] | None = None) -> pd.DataFrame:
    names = None if days is None else set(map(str, days))
    own = (part for part in parts(site, dataset) if names is None or _name(part) in names)
    return Lake(site).read(dataset, own)


def count(site: Site, dataset: Dataset) -> int:
    paths = (Lake(site).path(dataset, part) for part in parts(site, dataset))
    return sum(pq.read_metadata(path).num_rows for path in paths)


def refresh(
    site: Site,
    datasets: Sequence[Dataset],
    inputs: Mapping[Name, object],
    make: Callable[[Name], Iterable[Frames]],
) -> list[Name]:
    """Leave the datasets with a current part for each name, and no other. Return the names made.

    Args:
        inputs: For each name, all that its rows rest on.
        make: Yields a name's rows in batches, each with a frame for every dataset.
    """
    lake = Lake(site)
    wanted = {name: f"{name}_{digest(NAVIGATION_REVISION, own)}" for name, own in inputs.items()}
    present = [set(parts(site, dataset)) for dataset in datasets]
    due = [name for name, part in wanted.items() if not all(part in own for own in present)]

    for name in due:
        batches = [list(map(_table, datasets, frames)) for frames in make(name)]
        for index, dataset in enumerate(datasets):
            # The old part goes first: a crash may leave a gap to fill, but never a day twice.
            for part in [part for part in present[index] if _name(part) == str(name)]:
                lake.remove(dataset, part)
            lake.write_batches(dataset, wanted[name], (batch[index] for batch in batches))
    for dataset, own in zip(datasets, present, strict=True):
        for part in own.difference(wanted.values()):
            lake.remove(dataset, part)
    return due


def refresh_whole(
    site: Site, datasets: Sequence[Dataset], inputs: object, make: Callable[[], Frames]
) -> bool:
    """Keep datasets of one part each current. Return whether they were made again."""
    return bool(refresh(site, datasets, {"all": inputs}, lambda name: [make()]))


def _name(part: str) -> str:
    return part.partition("_")[0]


def _table(dataset: Dataset, rows: pd.DataFrame) -> pa.Table:
    if rows.empty:
        return dataset.schema.empty_table()
    table = pa.Table.from_pandas(rows[dataset.schema.names], preserve_index=False, nthreads=1)
    return table.cast(dataset.schema)
