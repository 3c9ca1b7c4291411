"""Parquet datasets: what Python hands to dbt, and dbt to Python."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from quayline.errors import QuaylineError
from quayline.files import replacing
from quayline.site import Site

# Every dataset has this part with no rows, so that dbt finds a typed table on a fresh site.
EMPTY_PART = "_empty"
# Ids and times outgrow any dictionary, and the sooner the writer gives up on theirs the better.
_DICTIONARY_BYTES = 2**17


@dataclass(frozen=True)
class Dataset:
    """A folder of Parquet parts. It lies under store/ if kept, else under .work/."""

    name: str
    schema: pa.Schema
    is_kept: bool = True


def moment_part(model: str, moment: pd.Timestamp) -> str:
    """Name the part that holds one model's output for one moment."""
    return f"{model}-{moment.tz_convert('UTC'):%Y%m%dT%H%M%S}"


def _joined(dataset: Dataset, tables: list[pa.Table], columns: list[str] | None) -> pa.Table:
    """Join parts, of which the older ones may lack columns."""
    empty = dataset.schema.empty_table().select(columns or dataset.schema.names)
    return pa.concat_tables([empty, *tables], promote_options="default")


@dataclass(frozen=True)
class Lake:
    site: Site

    def path(self, dataset: Dataset, part: str) -> Path:
        home = self.site.store if dataset.is_kept else self.site.work
        return home / "lake" / dataset.name / f"{part}.parquet"

    def parts(self, dataset: Dataset, name: str = "") -> list[str]:
        """Return the stored parts in order: all of them, or those called `<name>-...`."""
        pattern = f"{name}-*.parquet" if name else "*.parquet"
        paths = self.path(dataset, EMPTY_PART).parent.glob(pattern)
        return sorted(path.stem for path in paths if path.stem != EMPTY_PART)

    def write(self, dataset: Dataset, part: str, rows: pd.DataFrame | pa.Table) -> None:
        """Replace one part, atomically."""
        if isinstance(rows, pd.DataFrame) and len(rows):
            rows = pa.Table.from_pandas(rows, schema=dataset.schema, preserve_index=False)
        self.write_batches(dataset, part, [rows])

    def write_batches(self, dataset: Dataset, part: str, batches: Iterable[pa.Table]) -> None:
        """Replace one part, atomically, with rows that need not fit in memory together."""
        schema = dataset.schema
        with (
            replacing(self.path(dataset, part)) as draft,
            pq.ParquetWriter(draft, schema, dictionary_pagesize_limit=_DICTIONARY_BYTES) as file,
        ):
            for rows in filter(len, batches):
                file.write_table(rows.select(schema.names).cast(schema))

    def head(
        self, dataset: Dataset, parts: Iterable[str], most: int, columns: list[str] | None = None
    ) -> pd.DataFrame:
        """Return the first rows of those of the parts that exist."""
        tables: list[pa.Table] = []
        for file in self._files(dataset, parts):
            if (wanted := most - sum(map(len, tables))) <= 0:
                break
            tables += map(pa.table, islice(file.iter_batches(wanted, columns=columns), 1))
        return _joined(dataset, tables, columns).to_pandas(split_blocks=True)

    def read(
        self, dataset: Dataset, parts: Iterable[str], columns: list[str] | None = None
    ) -> pd.DataFrame:
        """Return the rows of those of the parts that exist."""
        return self.read_arrow(dataset, parts, columns).to_pandas()

    def read_arrow(
        self, dataset: Dataset, parts: Iterable[str], columns: list[str] | None = None
    ) -> pa.Table:
        tables = [file.read(columns) for file in self._files(dataset, parts)]
        return _joined(dataset, tables, columns)

    def _files(self, dataset: Dataset, parts: Iterable[str]) -> Iterator[pq.ParquetFile]:
        paths = (self.path(dataset, part) for part in parts)
        return (pq.ParquetFile(path) for path in paths if path.exists())

    def remove(self, dataset: Dataset, part: str) -> None:
        self.path(dataset, part).unlink(missing_ok=True)

    def declare(self, datasets: Iterable[Dataset]) -> None:
        for dataset in datasets:
            self.write(dataset, EMPTY_PART, pd.DataFrame())

    def features(self, name: str) -> pd.DataFrame:
        """Return a table that dbt wrote for the models."""
        return self.features_file(name).read().to_pandas()

    def features_file(self, name: str) -> pq.ParquetFile:
        path = self.site.work / "lake" / f"{name}.parquet"
        if not path.exists():
            raise QuaylineError(f"{name} is not built yet. Materialize it, or use `quayline run`.")
        return pq.ParquetFile(path)
