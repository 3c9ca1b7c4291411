import csv
import gzip
import io
import json
import zipfile
from contextlib import suppress
from datetime import datetime

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from quayline.errors import QuaylineError
from quayline.feeds import cells, formats, unpack
from quayline.feeds.declared.edi import CONTAINERS
from quayline.feeds.table import read_table
from quayline.feeds.vessel_calls import VESSEL_CALLS
from quayline.settings import Layout
from tests.quayline.feeds.spreadsheets import workbook
from tests.support import utc

HEADER = "call_id,vessel_name,berthed_at,load_moves,length_m"
ROWS = ["007,Étoile,2026-03-14 08:20:00,1260,199.125", "B2,한라,2026-03-15 19:00:00,98,"]
CLEAN = "\n".join([HEADER, *ROWS, ""])
TYPED = [
    ["007", "Étoile", datetime(2026, 3, 14, 8, 20), 1260, 199.125],
    ["B2", "한라", datetime(2026, 3, 15, 19), 98, None],
]


@pytest.fixture
def read(tmp_path):
    def read(content, name="calls.csv", **layout):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, VESSEL_CALLS, Layout(timezone="Asia/Seoul", **layout))

    return read


def assert_is_clean(reading):
    rows = reading.accepted
    assert rows["call_id"].tolist() == ["007", "B2"]
    assert rows["vessel_name"].tolist() == ["Étoile", "한라"]
    assert rows["berthed_at"].tolist() == [utc("2026-03-13 23:20"), utc("2026-03-15 10:00")]
    assert rows["load_moves"].tolist() == [1260, 98]
    assert rows["length_m"].fillna(-1).tolist() == [199.125, -1]


def zipped(**members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(f"{name}.csv", text)
    return buffer.getvalue()


AS_SAVED = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": CLEAN.replace(",", ";"),
    "titles": "Berth log, March\n,,,,\n\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n\n,,,,\n"),
    "header again": "\n".join([HEADER, ROWS[0], HEADER, ROWS[1]]),
    "spelled headings": CLEAN.replace(
        HEADER, "Call ID, Vessel Name,BERTHED-AT,loadMoves,Length (m)"
    ),
    "trailing commas": "\n".join([HEADER, *(row + ",," for row in ROWS)]),
    "short row": CLEAN.replace("98,", "98"),
    "padded quotes": CLEAN.replace("Étoile", ' "Étoile"'),
    "missing spelled out": CLEAN.replace("98,", "98,N/A"),
    "units": CLEAN.replace("199.125", "199.125 m"),
}


@pytest.mark.parametrize("form", AS_SAVED)
def test_a_csv_as_people_save_it_gives_the_clean_rows(read, form):
    reading = read(AS_SAVED[form], decimal=".")
    assert_is_clean(reading)
    assert reading.rejected.empty


def test_every_format_gives_the_same_rows(read):
    header = HEADER.split(",")
    frame = pd.DataFrame(TYPED, columns=header)
    zoned = frame.assign(berthed_at=frame["berthed_at"].dt.tz_localize("Asia/Seoul"))
    lines = frame.to_json(orient="records", lines=True, date_format="iso")

    assert_is_clean(read(workbook(Cover=[["Berth log"]], Calls=[[], header, *TYPED]), "a.xlsx"))
    assert_is_clean(read(frame.to_parquet(), "a.parquet"))
    assert_is_clean(read(zoned.to_parquet(), "a.parquet"))
    assert_is_clean(read(lines, "a.jsonl"))
    assert_is_clean(read(gzip.compress(CLEAN.encode()), "A.CSV.GZ", decimal="."))
    assert_is_clean(read(CLEAN.encode("utf-16"), encoding="utf-16", decimal="."))


def test_a_berth_merged_down_its_calls_is_each_calls_and_a_failed_formula_is_no_blank(read):
    rows = [
        ["berth", "berthed_at", "load_moves"],
        ["B1", "2026-03-14", 10],
        [None, "2026-03-15", 20],
        [],
        [None, "2026-03-16", 30],
        ["B2", "2026-03-17", "#REF!"],
    ]
    reading = read(workbook(["A2:A4"], Calls=rows), "a.xlsx")
    assert reading.accepted["berth"].fillna("").tolist() == ["B1", "B1", ""]
    assert reading.rejected[["row", "reason"]].values.tolist() == [
        [6, "load_moves '#REF!' is not a whole number"]
    ]


def test_all_tables_of_a_workbook_or_a_zip_are_read(read):
    header = HEADER.split(",")
    months = workbook(Jan=[header, TYPED[0]], Feb=[header, TYPED[1], ["X", "Y", "soon"]])
    reading = read(months, "a.xlsx")
    assert_is_clean(reading)
    assert reading.rejected[["part", "row"]].values.tolist() == [["sheet 'Feb'", 3]]
    assert read(months, "a.xlsx", sheet="Jan").accepted["call_id"].tolist() == ["007"]
    parts = zipped(a=f"{HEADER}\n{ROWS[0]}", b=f"{HEADER}\n{ROWS[1]}")
    assert_is_clean(read(parts, "a.zip", decimal="."))


def test_a_bad_row_is_rejected_alone_with_its_number_and_reason(read):
    reading = read(
        "Title\n"
        "call_id,berthed_at,unberthed_at,load_moves\n"
        "good,2026-03-14 08:00,,5\n"
        "\n"
        "a,2026-02-30 08:00,,5\n"
        "b,2026-03-14 08:00,2026-03-13 08:00,5\n"
        "c,2026-03-14 08:00,,-5\n"
        "d,2026-03-14 08:00,,5.5\n"
        "e,2026-03-14 08:00,,5,extra\n"
        "g,,,20\n"
        "f,2026-03-14 08:00,2026-03-1"
    )
    reasons = dict(zip(reading.rejected["row"], reading.rejected["reason"], strict=True))

    assert reading.accepted["call_id"].tolist() == ["good"]
    assert list(reasons) == [5, 6, 7, 8, 9, 10, 11]
    assert "berthed_at '2026-02-30 08:00' is not a time" in reasons[5]
    assert "is before berthed_at" in reasons[6]
    assert "below 0" in reasons[7]
    assert "not a whole number" in reasons[8]
    assert "5 cells where the header has 4" in reasons[9]
    assert "no planned_berthing_at or berthed_at" in reasons[10]
    assert "cut off" in reasons[11]
    assert json.loads(reading.rejected["cells"][0])["call_id"] == "a"


@pytest.mark.parametrize(
    ("content", "name", "layout", "cause"),
    [
        ("", "a.csv", {}, "empty"),
        ("ATB,Ship\n2026-03-14,A\n", "a.csv", {}, r"'ATB', 'Ship'.*columns ="),
        ("ATB,Ship\n", "a.csv", {"columns": {"berthed_at": "ATBB"}}, "Did you mean 'ATB'"),
        (
            "berthed_at,Berthed At\n2026-03-14,2026-03-15\n",
            "a.csv",
            {"columns": {"berthed_at": "BERTHED AT"}},
            "two columns",
        ),
        ("berthed_at\nsoon\n", "a.csv", {}, "row 2: berthed_at 'soon'"),
        (CLEAN.encode("cp949", "replace"), "a.csv", {}, "line 3 .*`encoding`"),
        ('berthed_at,berth\n2026-03-14,"1\n2026-03-15,2\n', "a.csv", {}, "row 2 opens a quote"),
        ('berth,berthed_at\n"1,2026-03-14\n2,2026-03-15\n', "a.csv", {}, "row 2 opens a quote"),
        (CLEAN, "a.pdf", {}, "must end in"),
        (CLEAN, "a.xlsx", {}, "not a readable workbook"),
        (CLEAN, "a.parquet", {}, "not readable Parquet"),
        (gzip.compress(CLEAN.encode())[:-9], "a.csv.gz", {}, "cannot be unpacked"),
        (CLEAN, "a.csv", {"select": "select nope as berthed_at from raw"}, "`select` failed.*nope"),
        (CLEAN, "a.csv", {"select": "drop view raw"}, "one query"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_a_bad_file_is_refused_with_its_cause(read, content, name, layout, cause):
    with pytest.raises(QuaylineError, match=cause):
        read(content, name, **layout)


def test_a_file_that_unpacks_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(unpack, "MAX_BYTES", 5_000)
    for content, name in (
        (gzip.compress(b"0" * 6_000), "a.csv.gz"),
        (zipped(a="0" * 6_000), "a.zip"),
    ):
        with pytest.raises(QuaylineError, match="Split it"):
            read(content, name)


def test_a_small_file_of_too_many_rows_or_one_endless_row_is_refused(read, monkeypatch):
    monkeypatch.setattr(cells, "MAX_CELLS", 1_000)
    far_corner = workbook(Calls=[HEADER.split(","), *[[]] * 300, TYPED[0]])
    for content, name in ((HEADER + "\n" * 300, "a.csv"), (far_corner, "a.xlsx")):
        with pytest.raises(QuaylineError, match=r"1,000 cells\. Split it"):
            read(content, name)
    for name in ("a.csv.gz", "a.jsonl.gz"):
        with pytest.raises(QuaylineError, match="a row is longer than 4 MiB"):
            read(gzip.compress(b"[" * 2**23, 1), name)


def test_json_nested_too_deeply_costs_its_own_row(read):
    reading = read(
        '{"berthed_at": "2026-03-14"}\n' + '{"a":' * 5_000 + "1" + "}" * 5_000, "a.jsonl"
    )
    assert (len(reading.accepted), reading.rejected["row"].tolist()) == (1, [2])


def test_a_character_that_spans_two_pieces_of_the_file_is_whole(read, monkeypatch):
    monkeypatch.setattr(formats, "_PIECE_BYTES", 1)
    assert_is_clean(read("선박\r\n" + CLEAN.replace("\n", "\r\n"), decimal="."))


def test_a_total_is_no_row_but_a_carrier_may_be_called_total(read):
    reading = read("carrier,berthed_at,teu\nTotal,2026-03-14,5\nTotal,,5\n")
    assert (len(reading.accepted), len(reading.rejected)) == (1, 0)
    assert reading.notes == ["Skipped 1 rows of totals."]


def test_ids_lose_a_point_only_if_all_of_them_have_gained_one(read):
    text = (
        "call_id,berth,imo,berthed_at\n51.0,1.0,9 321 483,2026-03-14\n52.0,1.5,IMO 9,2026-03-15\n"
    )
    assert read(text).accepted[["call_id", "berth", "imo"]].values.tolist() == [
        ["51", "1.0", "9321483"],
        ["52", "1.5", "IMO 9"],
    ]


def test_columns_maps_headings_and_leaves_our_own_names_working(read):
    text = "선박,접안\n" + CLEAN.replace("berthed_at", "ATB")
    reading = read(text, columns={"berthed_at": "ATB"}, decimal=".")
    assert_is_clean(reading)
    assert reading.mapping["berthed_at"] == "ATB"


def test_select_builds_columns_and_keeps_the_files_row_numbers(read):
    text = (
        "Log\nday,clock,kind\n2026-03-14,08:20,box\n2026-03-14,09:00,ferry\n2026-03-15,late,box\n"
    )
    query = "select _row, day || ' ' || clock as berthed_at from raw where kind = 'box'"
    reading = read(text, select=query)
    assert reading.accepted["berthed_at"].tolist() == [utc("2026-03-13 23:20")]
    assert reading.rejected["row"].tolist() == [5]


def test_select_can_read_nothing_but_the_file(read, tmp_path):
    (tmp_path / "other.csv").write_text(CLEAN)
    with pytest.raises(QuaylineError, match="disabled"):
        read(CLEAN, select=f"select * from '{tmp_path / 'other.csv'}'")


def test_a_call_without_an_id_is_known_by_terminal_ship_and_berthing(read):
    reading = read("terminal,vessel_name,berthed_at\nT1,Blue  star,2026-03-14 09:00\n")
    assert reading.accepted["_key"].tolist() == ["T1|BLUE STAR|2026-03-14T00:00:00Z"]


def test_na_is_a_service_unless_the_file_uses_it_for_missing_numbers(read):
    text = "berthed_at,service,teu\n2026-03-14,NA,{}\n"
    assert read(text.format(5)).accepted["service"].tolist() == ["NA"]
    assert read(text.format("NA")).accepted["service"].isna().all()


NAMES = st.text("ab ,;\"'\té한", max_size=8).map(lambda text: f"x{text}x")


@given(st.lists(st.tuples(NAMES, st.booleans()), min_size=1, max_size=8), st.sampled_from(",;\t|"))
def test_every_row_written_is_accepted_as_written_or_rejected(read, rows, delimiter):
    rows = [("first", True), *rows]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter)
    writer.writerow(["vessel_name", "berthed_at"])
    writer.writerows((name, "2026-03-14" if is_good else "never") for name, is_good in rows)

    reading = read(text.getvalue())

    assert reading.accepted["vessel_name"].tolist() == [name for name, is_good in rows if is_good]
    assert reading.rejected["row"].tolist() == [n + 2 for n, row in enumerate(rows) if not row[1]]


@given(st.lists(st.text('0123456789-/.:,e+ "TZ\n\0\u0663', max_size=22), max_size=6))
def test_garbage_is_rejected_or_refused_and_never_crashes(read, lines):
    text = "berthed_at;teu\n2026-03-14;1\n" + "\n".join(f"{line};{line}" for line in lines)
    with suppress(QuaylineError):
        assert read(text).accepted["berthed_at"][0] == utc("2026-03-13 15:00")


def test_a_box_is_full_or_empty_in_the_trades_words(tmp_path):
    words = {"E": True, "MT": True, "Empty": True, "yes": True, "F": False, "Full": False}
    path = tmp_path / "boxes.csv"
    rows = "".join(f"{word},2026-03-14 08:20,{word}\n" for word in words)
    path.write_text(f"container_number,in_at,is_empty\n{rows}")
    boxes = read_table(path, CONTAINERS, Layout()).accepted
    assert dict(zip(boxes["container_number"], boxes["is_empty"], strict=True)) == words
