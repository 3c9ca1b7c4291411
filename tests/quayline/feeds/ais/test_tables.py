import io

import pandas as pd
import pyarrow as pa
import pytest

from quayline.errors import QuaylineError
from quayline.feeds import delimited
from quayline.feeds.ais import reader, tables
from quayline.settings import Settings, SiteSettings
from tests.support import quayline, utc

EXPECTED = [
    [219000001, utc("2026-03-04 08:20"), 55.125, 12.625, 9.5, 268.9, 267, 1, 9107370, "TERN", 70],
    [219000002, utc("2026-03-04 08:21"), 55.375, 12.875, *[None] * 7],
]
OLD_NOAA = """\
MMSI,BaseDateTime,LAT,LON,SOG,COG,Heading,VesselName,IMO,CallSign,VesselType,Status,Length,Draft
219000001,2026-03-04T08:20:00,55.125,12.625,9.5,-140.7,267.0,TERN,IMO9107370,OX,1004,at anchor,99,4
219000002,2026-03-04T08:21:00,55.375,12.875,-0.1,-49.6,511.0,,IMO0000000,,,undefined,0,-12.8
"""
NEW_NOAA = """\
mmsi,base_date_time,longitude,latitude,sog,cog,heading,vessel_name,imo,vessel_type,status,length
219000001,2026-03-04 08:20:00,12.625,55.125,9.5,268.9,267,TERN,IMO9107370,70,1,99
219000002,2026-03-04 08:21:00,12.875,55.375,102.3,360.0,,,,0,15,
"""
DANISH = """\
# Timestamp,Type of mobile,MMSI,Latitude,Longitude,Navigational status,SOG,COG,Heading,IMO,Name,\
Ship type
04/03/2026 08:20:00,Class A,219000001,55.125,12.625,At anchor,9.5,268.9,267,9107370,TERN,Cargo
04/03/2026 08:21:00,Class B,219000002,55.375,12.875,Unknown value,,,,Unknown,,Undefined
"""
HEADER = "mmsi,reported_at,latitude,longitude,vessel_name\n"
RAW_UNITS = "id,at,y,x\n219000001,2026-03-04T08:20Z,33075000,7575000\n"


def first_columns(rows):
    return rows.astype(object).where(rows.notna(), None).iloc[:, :11].values.tolist()


def many(count, time="2026-03-04 08:20"):
    return "".join(f'{n + 1},{time},55.{n:04},12.5,"TWO\nLINES, {n}"\r\n' for n in range(count))


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(tables, "BLOCK_BYTES", 500)


@pytest.mark.parametrize(
    "text",
    [OLD_NOAA, NEW_NOAA, DANISH, DANISH.replace(",", ";").replace(".", ",")],
    ids=["old NOAA", "NOAA 2025", "Danish", "Danish with decimal commas"],
)
def test_published_layouts_need_no_settings(read, text):
    assert first_columns(read(text, "day.csv").rows) == EXPECTED


def test_a_day_is_read_as_noaa_packs_it_unless_it_is_cut_off(read):
    packed = pa.compress(NEW_NOAA.encode(), "zstd", asbytes=True)

    assert first_columns(read(packed, "ais-2026-03-04.csv.zst").rows) == EXPECTED
    with pytest.raises(QuaylineError, match="cannot be unpacked"):
        read(packed[:-9], "ais-2026-03-04.csv.zst")


def test_a_day_without_traffic_has_no_rows(read):
    assert read(HEADER, "day.csv").rows.empty


def test_ais_times_are_utc_wherever_the_site_is():
    settings = Settings(site=SiteSettings(timezone="Asia/Seoul"))

    assert settings.layout("ais", "day.csv").timezone == "UTC"


def test_columns_outrank_the_usual_headings(read):
    text = "mmsi,time,received,lat,lon\n1,08,2026-03-04 08:20,55.125,12.625\n"

    rows = read(text, "day.csv", columns={"reported_at": "received"}).rows

    assert first_columns(rows)[0][1:4] == EXPECTED[0][1:4]


def test_raw_units_are_refused_until_a_select_divides_them(read):
    columns = {"mmsi": "id", "reported_at": "at", "latitude": "y", "longitude": "x"}
    select = """select id as mmsi, "at" as reported_at,
        y::double / 600000 as latitude, x::double / 600000 as longitude from raw"""

    with pytest.raises(QuaylineError, match="not degrees; raw units need a `select`"):
        read(RAW_UNITS, "day.csv", columns=columns)
    assert first_columns(read(RAW_UNITS, "day.csv", select=select).rows)[0][:4] == EXPECTED[0][:4]


def test_a_row_without_a_ship_or_a_place_is_rejected_but_an_unknown_word_costs_no_position(read):
    rows = ["1,91,181,", "0,55,12,", "1,55,,", "1,55,12,Drifting about", "2,55,12,5 - Moored"]
    text = "time,mmsi,lat,lon,status\n" + "".join(f"2026-03-04 08:20,{row}\n" for row in rows)

    reading = read(text, "day.csv")

    assert reading.rejected["reason"].tolist() == [
        "its position is not available",
        "mmsi '0' is not an MMSI",
        "has no longitude",
    ]
    assert reading.rows["nav_status"].fillna(-1).tolist() == [-1, 5]
    assert "Words such as 'Drifting about' are no nav_status: left empty." in reading.notes


def test_a_table_with_a_column_of_sentences_is_still_a_table(read):
    text = 'mmsi,time,lat,lon,nmea\n7,2026-03-04 08:20,55,12,"!AIVDM,1,1,,A,1,0*00"\n'

    assert read(text, "day.csv").rows["mmsi"].tolist() == [7]


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet"])
@pytest.mark.parametrize("select", [None, "select * from raw"])
def test_blocks_give_the_rows_and_the_row_numbers_of_the_whole(read, monkeypatch, suffix, select):
    text = f"{HEADER}{many(30)}9,never,55,12,\n{many(9)}"
    cells = pd.read_csv(io.StringIO(text), dtype=str)
    forms = {"jsonl": cells.to_json(orient="records", lines=True), "parquet": cells.to_parquet()}
    whole = read(forms.get(suffix, text), f"day.{suffix}", select=select)
    monkeypatch.setattr(tables, "BLOCK_BYTES", 500)

    parted = read(forms.get(suffix, text), f"day.{suffix}", select=select)

    assert len(whole.rows) == 39
    assert parted.rows.equals(whole.rows)
    assert parted.rejected["row"].tolist() == [32 if suffix == "csv" else 31]


def test_a_select_sees_the_whole_of_a_large_table_as_often_as_it_likes(read, small_blocks):
    select = "select * from raw where mmsi::int = (select max(mmsi::int) from raw)"

    reading = read(f"{HEADER}{many(40)}1,2,3,4,5,6\n", "day.csv", select=select)

    assert reading.rows["mmsi"].tolist() == [40]
    assert reading.rejected["row"].tolist() == [42]
    assert "`select` made 1 rows of 40." in reading.notes
    with pytest.raises(QuaylineError, match=r"`select` failed.*try_cast"):
        read(f"{HEADER}{many(40)}x,,,,\n", "day.csv", select=select)


def test_a_date_at_the_end_of_a_large_table_settles_those_at_its_start(read, small_blocks):
    start = HEADER + many(30, "03/04/2026 08:20")

    rows = read(start + many(1, "03/14/2026 08:20"), "day.csv").rows

    assert rows["reported_at"][0] == utc("2026-03-04 08:20")
    with pytest.raises(QuaylineError, match=r"row 2 has '03/04/2026 08:20'.*`date_order`"):
        read(start, "day.csv")


def test_a_file_of_bad_rows_is_refused_without_reading_on(read, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_ROWS", 20)
    monkeypatch.setattr(reader, "MOST_LEADING_REJECTS", 10)

    with pytest.raises(QuaylineError, match="rows can be read, first row 2: reported_at 'never'"):
        read(HEADER + many(50, "never") + many(1), "day.csv")


def test_inspect_shows_the_rows_and_the_mapping(tmp_path):
    (tmp_path / "day.csv").write_text(OLD_NOAA)

    done = quayline("inspect", "ais", tmp_path / "day.csv")

    assert done.stdout.splitlines()[1] == (
        "219000001,2026-03-04T08:20:00Z,55.125,12.625,9.5,268.9,267,1,9107370,TERN,70,99,4,"
    )
    assert "reported_at <- BaseDateTime" in done.stderr
