"""The reader that every tabular feed shares."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from quayline.errors import QuaylineError
from quayline.feeds.cells import Cells
from quayline.feeds.declaration import Feed
from quayline.feeds.formats import read_cells
from quayline.feeds.mapping import match_headings, wanted_headings
from quayline.feeds.selecting import run_select
from quayline.feeds.values import Typed, type_rows
from quayline.settings import Layout

# Raise this when a change would read some file differently: sites then read theirs again.
READER_REVISION = 1
MAX_KEPT_CHARACTERS = 4_000


@dataclass(frozen=True)
class Reading:
    """What came of one file. Each row that was read is either accepted or rejected.

    Attributes:
        accepted: All of the feed's columns, and ``_key``.
        rejected: ``part``, ``row``, ``reason`` and the row's ``cells``.
        mapping: The heading from which each column came.
    """

    accepted: pd.DataFrame | pa.Table
    rejected: pd.DataFrame
    mapping: dict[str, str]
    notes: list[str]


def place(part: str, row: int) -> str:
    return f"{part}, row {row}" if part else f"row {row}"


def read_table(path: Path, feed: Feed, layout: Layout) -> Reading:
    """Read a file, or refuse it whole with a ``QuaylineError`` that leaves out its name."""
    tables = []
    for cells in read_cells(path, layout, wanted_headings(feed, layout)):
        try:
            if layout.select:
                cells = run_select(cells, layout.select, layout.timezone or "UTC")
            tables.append((cells, match_headings(cells, feed, layout)))
        except QuaylineError as error:
            raise QuaylineError(f"{cells.part}: {error}" if cells.part else str(error)) from None
    reading = read_rows(tables, feed, layout)
    accepted = reading.accepted
    if accepted.empty and len(reading.rejected):
        raise all_rejected(reading.rejected)
    if feed.key:
        accepted["_key"] = feed.key(accepted)
    return reading


def all_rejected(rejected: pd.DataFrame) -> QuaylineError:
    first = rejected.iloc[0]
    where = place(first["part"], first["row"])
    return QuaylineError(f"none of its rows can be read, first {where}: {first['reason']}.")


def read_rows(
    matched: list[tuple[Cells, dict[str, int]]],
    feed: Feed,
    layout: Layout,
    review: Callable[[Typed], None] = lambda typed: None,
) -> Reading:
    """Type tables, each given with the positions of the feed's columns in it.

    Args:
        review: May change or reject the typed rows, by rules of the feed's own.
    """
    tables, mapped = [], []
    mapping: dict[str, str] = {}
    for cells, matches in matched:
        unused = [h for i, h in enumerate(cells.headings) if h and i not in matches.values()]
        if unused:
            cells.notes.append(f"Columns not used: {', '.join(unused)}.")
        tables.append(cells)
        mapped.append(pa.table({name: cells.columns[i] for name, i in matches.items()}))
        mapping |= {name: cells.headings[i] for name, i in matches.items()}

    starts = np.cumsum([0, *map(len, mapped)])

    def locate(position: int) -> str:
        index = np.searchsorted(starts, position, side="right") - 1
        return place(tables[index].part, tables[index].rows[position - starts[index]])

    text = pa.concat_tables(mapped, promote_options="default")
    typed = type_rows(text, feed, layout, locate)
    review(typed)
    rejected = pd.concat(
        [
            _rejects(cells, typed.reasons, start)
            for cells, start in zip(tables, starts, strict=False)
        ],
        ignore_index=True,
    )
    accepted = typed.rows.drop(index=list(typed.reasons)) if typed.reasons else typed.rows
    notes = [note for cells in tables for note in cells.notes] + typed.notes
    return Reading(accepted.reset_index(drop=True), rejected, mapping, list(dict.fromkeys(notes)))


def _rejects(cells: Cells, reasons: dict[int, str], start: int) -> pd.DataFrame:
    own = np.array([p - start for p in reasons if 0 <= p - start < len(cells.rows)], int)
    values = zip(*(column.take(own).to_pylist() for column in cells.columns), strict=True)
    rows = [
        (
            cells.rows[position],
            reasons[start + position],
            json.dumps(dict(zip(cells.headings, row, strict=True)), ensure_ascii=False),
        )
        for position, row in zip(own, values, strict=True)
    ]
    kept = [
        (cells.part, row, reason, text[:MAX_KEPT_CHARACTERS])
        for row, reason, text in sorted([*rows, *cells.broken])
    ]
    return pd.DataFrame(kept, columns=["part", "row", "reason", "cells"])
