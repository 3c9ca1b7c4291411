"""Whatever the shared reader learns, each feed that comes as a table has."""

import csv
import gzip
import io
import json
from datetime import UTC, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import pandas as pd
import pyarrow as pa
import pytest

from quayline.errors import QuaylineError
from quayline.feeds import FEEDS
from quayline.feeds.reading import FileReading
from quayline.settings import Layout, Settings
from tests.quayline.feeds.spreadsheets import workbook

ZONE = ZoneInfo("Europe/Berlin")
TABULAR = [feed for feed in FEEDS.values() if feed.required]
SPECIAL = {"mmsi": 440_123_450, "imo": 9_321_480, "nav_status": 1, "ship_type": 70}


def value(column, place, row):
    if column.name in SPECIAL:
        number = SPECIAL[column.name] + row
        return str(number) if column.kind == "text" and not column.is_numeral else number
    return {
        "text": f"Étoile 한라, {row}",
        # One in winter and one in summer, with a day that cannot be a month.
        "time": datetime(2026, 1 + 6 * row, 14, 8, 20) + timedelta(hours=place),
        "count": 1_260 + row,
        "number": 12.25 + row,
        "flag": bool(row),
    }[column.kind]


def typed_rows(feed):
    """Two rows, the second of which lacks its last value."""
    rows = [[value(own, place, row) for place, own in enumerate(feed.columns)] for row in (0, 1)]
    rows[1][-1] = None
    return rows


def text(feed, *, heading=str, time=str, number=str, missing="", around=list, **dialect):
    def written(cell):
        if isinstance(cell, datetime):
            return time(cell)
        return missing if cell is None else number(cell) if type(cell) in (int, float) else cell

    rows = [list(map(heading, feed.column_names)), *([*map(written, r)] for r in typed_rows(feed))]
    stream = io.StringIO()
    csv.writer(stream, **{"lineterminator": "\n"} | dialect).writerows(around(rows))
    return stream.getvalue()


def european(number):
    return f"{number:,}".translate(str.maketrans(",.", ".,"))


def total_below(rows):
    return [*rows, ["Total", *(cell if str(cell)[:2] == "12" else "" for cell in rows[1][1:])]]


def local(moment):
    return moment.replace(tzinfo=ZONE)


AS_TEXT = {
    "semicolons and decimal commas": {"delimiter": ";", "number": european},
    "tabs and windows line ends": {"delimiter": "\t", "lineterminator": "\r\n"},
    "old mac line ends, all quoted": {"lineterminator": "\r", "quoting": csv.QUOTE_ALL},
    "thousands commas": {"number": "{:,}".format},
    "whole numbers with a point": {"number": float},
    "titles": {"around": lambda rows: [["Export of 14 July"], [], *rows]},
    "a second header": {"around": lambda rows: [[f"항목{n}" for n in range(len(rows[0]))], *rows]},
    "empty rows and columns": {
        "around": lambda rows: [line for row in rows for line in (["", *row, ""], [""] * 3, [])]
    },
    "a total": {"around": total_below},
    "spelled headings": {"heading": lambda name: f" {name.replace('_', ' ').title()} "},
    "missing spelled out": {"missing": "#N/A"},
    "dotted times": {"time": "{:%d.%m.%Y %H:%M}".format},
    "american times": {"time": "{:%m/%d/%Y %I:%M %p}".format},
    "month names": {"time": "{:%d %b %Y %H:%M}".format},
    "epoch times": {"time": lambda moment: int(local(moment).timestamp())},
    "offsets": {"time": lambda moment: local(moment).astimezone(UTC).isoformat()},
    "excel's days": {"time": lambda moment: (moment - datetime(1899, 12, 30)) / timedelta(1)},
}


def json_lines(feed):
    records = (dict(zip(feed.column_names, row, strict=True)) for row in typed_rows(feed))
    return "\n".join(json.dumps(record, default=str) for record in records).encode()


AS_FILES = {
    "with a mark.CSV": lambda feed: text(feed).encode("utf-8-sig"),
    "packed.csv.gz": lambda feed: gzip.compress(text(feed).encode()),
    "later sheet.xlsx": lambda feed: workbook(
        Cover=[["Export"]], Rows=[feed.column_names, *typed_rows(feed)]
    ),
    "typed.parquet": lambda feed: pd.DataFrame(
        typed_rows(feed), None, feed.column_names
    ).to_parquet(),
    "lines.jsonl": json_lines,
}


@pytest.fixture(params=TABULAR, ids=lambda feed: feed.name)
def feed(request):
    return request.param


@pytest.fixture
def read(feed, tmp_path):
    def read(content, name="rows.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        reading = FileReading(path, feed, Layout(timezone=ZONE.key), Settings())
        rows = pa.concat_tables(reading.batches()).to_pylist()
        assert reading.rejected.empty, reading.rejected["reason"][0]
        return rows

    return read


def test_a_file_as_people_save_it_gives_the_clean_rows(feed, read):
    clean = read(text(feed))
    assert len(clean) == 2
    for name, form in AS_TEXT.items():
        assert read(text(feed, **form)) == clean, name
    for name, content in AS_FILES.items():
        assert read(content(feed), name) == clean, name


def test_what_could_be_read_in_two_ways_is_refused_with_its_setting(feed, read):
    unclear = {"date_order": text(feed, time=lambda moment: "03/04/2026 08:00")}
    unclear["encoding"] = text(feed).encode("cp949", "replace")
    # A latitude says what its own mark means.
    if any(column.kind == "number" for column in feed.columns) and feed.name != "ais":
        unclear["decimal"] = text(feed, number=lambda n: n if isinstance(n, int) else "24.500")
    for setting, content in unclear.items():
        with pytest.raises(QuaylineError, match=f"`{setting}`"):
            read(content)


def test_the_manual_lists_every_feed():
    page = (Path(__file__).parents[3] / "docs" / "feeds.md").read_text(encoding="utf-8")
    assert [name for name in FEEDS if f"[`{name}`](" not in page] == []
