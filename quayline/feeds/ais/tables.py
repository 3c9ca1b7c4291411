"""Tables of position reports, a block of rows at a time."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from quayline.feeds.ais import values, vocabulary
from quayline.feeds.cells import Cells, plain
from quayline.feeds.declaration import Feed
from quayline.feeds.formats import read_blocks
from quayline.feeds.mapping import match_headings, wanted_headings
from quayline.feeds.selecting import select_blocks
from quayline.feeds.table import Reading, place, read_rows
from quayline.feeds.unpack import Member
from quayline.feeds.values import Typed
from quayline.settings import Layout

BLOCK_BYTES = 2**24
_WORDS = {"nav_status": vocabulary.STATUSES, "ship_type": vocabulary.SHIP_TYPES, "imo": {}}
# A code, as in 5, 5.0, "5 - moored" or IMO9107370.
_CODE = re.compile(r"(?i)(?:imo ?)?([0-9]{1,10})(?:[.,]0+)?(?:$| *[-:=( ] *[a-z])")
_GROUPED_IMO = re.compile(r"^(\d)[.,' ](\d{3})[.,' ](\d{3})$")
_LABEL = re.compile(r"(?i)\D*\(([0-9]{1,3})\)$")


@dataclass(frozen=True)
class TableBlock:
    cells: Cells
    matches: dict[str, int]
    feed: Feed

    @property
    def written_times(self) -> pa.ChunkedArray:
        is_danish = self._has_heading(vocabulary.DANISH_HEADING)
        return self.cells.columns[self.matches["reported_at"]][: 0 if is_danish else None]

    def locate(self, position: int) -> str:
        return place(self.cells.part, self.cells.rows[position])

    def read(self, layout: Layout) -> Reading:
        cells = replace(self.cells, columns=list(self.cells.columns))
        for name in _WORDS.keys() & self.matches.keys():
            cells.columns[self.matches[name]] = self._as_codes(name)
        known = {"decimal": layout.decimal or self._decimal_mark()}
        if self._has_heading(vocabulary.DANISH_HEADING):
            known["date_order"] = layout.date_order or "dmy"
        layout = layout.model_copy(update=known)
        return read_rows([(cells, self.matches)], self.feed, layout, self._review)

    def _has_heading(self, heading: str) -> bool:
        return heading in map(plain, self.cells.headings)

    def _decimal_mark(self) -> str:
        """A latitude is below 100, so its mark parts no thousands."""
        latitudes = self.cells.columns[self.matches["latitude"]][:1_000]
        commas, points = (pc.sum(pc.count_substring(latitudes, mark), min_count=0) for mark in ",.")
        return "," if commas.as_py() > points.as_py() else "."

    def _as_codes(self, name: str) -> pa.ChunkedArray:
        """Turn words into codes. An unknown word costs its value, not the position."""
        column = self.cells.columns[self.matches[name]].combine_chunks().dictionary_encode()
        codes, unknown = [], []
        for text in column.dictionary.to_pylist():
            number = _CODE.match(_GROUPED_IMO.sub(r"\1\2\3", text)) or _LABEL.match(text)
            code = int(number[1]) if number else _WORDS[name].get(plain(text))
            if name == "ship_type" and code:
                code = vocabulary.NOAA_SERVICES.get(code, code)
            elif code is None and name != "imo" and len(plain(text)) > len("null"):
                unknown.append(text[:40])
            codes.append("" if code is None else str(code))
        if unknown:
            self.cells.notes.append(f"Words such as {min(unknown)!r} are no {name}: left empty.")
        return pa.chunked_array([pa.array(codes, pa.string()).take(column.indices)])

    def _review(self, typed: Typed) -> None:
        rows = typed.rows
        if self._has_heading(vocabulary.NOAA_HEADING):
            course = rows["course_deg"]
            rows["course_deg"] = course.mask(
                course < 0, (course + vocabulary.NOAA_COURSE_WRAP).round(1)
            )
        for name in values.OPTIONAL:
            rows[name] = rows[name].where(values.is_available(name, _numbers(rows[name])))
        mmsi, latitude, longitude = (_numbers(rows[n]) for n in ("mmsi", "latitude", "longitude"))
        typed.reject(~values.is_mmsi(mmsi), "mmsi {!r} is not an MMSI", self._text("mmsi"))
        typed.reject(
            (latitude == values.NO_LATITUDE) | (longitude == values.NO_LONGITUDE),
            "its position is not available",
        )
        typed.reject(
            ~values.is_on_earth(latitude, longitude),
            "latitude {!r} and longitude {!r} are not degrees; raw units need a `select` that "
            "divides them by 600000",
            self._text("latitude"),
            self._text("longitude"),
        )

    def _text(self, name: str) -> pd.Series:
        return self.cells.columns[self.matches[name]].to_pandas()


def _numbers(column: pd.Series) -> np.ndarray:
    return column.to_numpy(float, na_value=np.nan)


def table_blocks(member: Member, feed: Feed, layout: Layout) -> Iterator[TableBlock]:
    wanted = wanted_headings(feed, layout).union(*vocabulary.HEADINGS.values())
    every_block = read_blocks(member, layout, wanted, BLOCK_BYTES)
    for _, sheet in groupby(every_block, lambda cells: cells.part):
        zone = layout.timezone or "UTC"
        for cells in select_blocks(sheet, layout.select, zone) if layout.select else sheet:
            matches = match_headings(cells, feed, _with_usual_headings(cells, layout))
            yield TableBlock(cells, matches, feed)


def _with_usual_headings(cells: Cells, layout: Layout) -> Layout:
    taken = set(map(plain, layout.columns.values()))
    free = {plain(heading): heading for heading in cells.headings if plain(heading) not in taken}
    usual = {
        name: free[found[0]]
        for name, headings in vocabulary.HEADINGS.items()
        if (found := [own for own in (plain(name), *headings) if own in free])
    }
    return layout.model_copy(update={"columns": usual | layout.columns})
