import gzip
import io
import zipfile

import numpy as np
import pandas as pd
import pyais
import pytest
from hypothesis import given
from hypothesis import strategies as st

from quayline.demo.receiver import sentence
from quayline.errors import QuaylineError
from quayline.feeds.ais import nmea, reader, sentences, statics
from tests.support import utc

EPOCH, MOMENT = 1773476400, utc("2026-03-14 08:20")
MMSI = 440000001
SIX_BITS = [chr(value + (48 if value < 40 else 56)) for value in range(64)]


def encode(kind, mmsi=MMSI, **values):
    return pyais.encode_dict({"type": kind, "mmsi": mmsi, **values}, sentence_type="VDM", seq_id=3)


def position(mmsi=MMSI, kind=1, **values):
    return encode(kind, mmsi, **{"lat": 35.5, "lon": -129.25} | values)[0]


def named(name, mmsi=MMSI, **values):
    return encode(5, mmsi, shipname=name, **values)


def log(*lines, step=1):
    return "".join(f"{EPOCH + n * step},{line}\n" for n, line in enumerate(lines))


def known(column):
    return column.astype(object).where(column.notna(), None).tolist()


@pytest.fixture(autouse=True)
def plain_python(monkeypatch):
    """Only Python checks the loops' indices."""
    monkeypatch.setattr(sentences, "WORTH_COMPILING_BYTES", 2**62)


@pytest.mark.parametrize(
    ("form", "milliseconds"),
    [
        (r"\c:1773476400*00\{}", 0),
        (r"\s:2573135,c:1773476400250*00\{}", 250),
        (r"\g:1-1-7*00\\s:A,c:1773476400*00\{}", 0),
        (r"\c:1773476400*00\\c:1773470000*00\{}", 0),
        (r"2026-03-15 00:00:00 \c:1773476400*00\{}", 0),
        ("1773476400,{}", 0),
        ("\ufeff1773476400.5 {}", 500),
        ("north;1773476400125;{}", 125),
        ("2026-03-14 09:20:00, {}", 0),
        ("2026-03-14,09:20:00,{}", 0),
        ("[2026-03-14T08:20:00.75Z] {}", 750),
        ("14/03/2026 09:20:00\t{}", 0),
        ("20260314092000 - {}", 0),
        ("440000001,10.20.30.40,2026-03-14 09:20:00,{}", 0),
        ('{{"time":1773476400,"nmea":"{}"}}', 0),
        ('"2026-03-14 09:20:00","{}"', 0),
        ("{},s41600,d-054,T49.31002477,r003679930,1773476400", 0),
        ("{},2026-03-14 09:20:00,north", 0),
        (f"${sentence('PGHP,1,2026,3,14,8,20,0,39,219,,2190047,1,40')[1:]}\r\n{{}}", 39),
    ],
)
def test_a_time_may_be_written_in_any_of_these_ways(read, form, milliseconds):
    rows = read(form.format(position()), timezone="Europe/Paris").rows

    assert rows["reported_at"].tolist() == [MOMENT + pd.Timedelta(milliseconds=milliseconds)]
    assert rows[["mmsi", "latitude", "longitude"]].values.tolist() == [[MMSI, 35.5, -129.25]]


@given(st.datetimes(pd.Timestamp("1971"), pd.Timestamp("2099-12-31")))
def test_a_gatehouse_line_gives_any_date(read, moment):
    fields = ",".join(map(str, moment.timetuple()[:6]))

    rows = read(f"${sentence(f'PGHP,1,{fields},0,219,,,1,40')[1:]}\n{position()}").rows

    assert rows["reported_at"].tolist() == [utc(moment).floor("s")]


@pytest.mark.parametrize("block_bytes", [100, 2**20])
def test_a_log_in_local_time_runs_on_through_the_repeated_hour(read, block_bytes, monkeypatch):
    monkeypatch.setattr(nmea, "BLOCK_BYTES", block_bytes)
    times = pd.date_range("2026-10-24 23:30", periods=18, freq="10min", tz="UTC")
    text = "".join(f"{t:%F %T}, {position()}\n" for t in times.tz_convert("Europe/Paris"))

    assert read(text, timezone="Europe/Paris").rows["reported_at"].tolist() == list(times)


@given(
    st.sampled_from([1, 2, 3, 18, 19, 27]),
    st.lists(st.integers(0, 63), min_size=51, max_size=51),
)
def test_any_position_report_decodes_as_pyais_decodes_it(read, kind, sixes):
    payload = "".join(SIX_BITS[value] for value in [kind, *sixes])[: {19: 52, 27: 16}.get(kind, 28)]
    line = sentence(f"BSVDM,1,1,,B,{payload},0")

    rows, theirs = read(log(position(), line)).rows[1:], pyais.decode(line)

    is_sound = abs(theirs.lat) <= 90 and abs(theirs.lon) <= 180 and 0 < theirs.mmsi < 2**30 - 1
    assert len(rows) == is_sound
    for ours in rows.itertuples():
        speed = theirs.speed if theirs.speed < (63 if kind == 27 else 102.3) else np.nan
        course, heading = (
            angle if angle < 360 else np.nan
            for angle in (theirs.course, getattr(theirs, "heading", 511))
        )
        status = int(getattr(theirs, "status", 15))
        assert ours.mmsi == theirs.mmsi
        assert ours[3:9] == pytest.approx(
            (theirs.lat, theirs.lon, speed, course, heading, status if status < 15 else np.nan),
            abs=1e-6,
            nan_ok=True,
        )


def test_what_is_not_available_is_null_and_a_report_without_a_position_is_counted(read):
    blank = position(speed=102.3, course=360, heading=511, status=15)

    reading = read(log(*named(""), blank, position(lat=91, lon=181)))

    assert reading.rows.iloc[:, 4:].isna().values.tolist() == [[True] * 10]
    assert reading.notes[0].endswith(": 1 no position.")


def test_reports_carry_what_their_ship_last_said_of_itself(read):
    first = named("EGRET", imo=9107370, ship_type=71, to_bow=150, to_stern=49, draught=9.5)
    lines = [position(), *first, position(2), position(), *named("EGRET", draught=11), position()]

    rows = read(log(*lines)).rows

    assert known(rows["draught_m"]) == [9.5, None, 9.5, 11]
    assert rows.iloc[3, 8:12].tolist() == [9107370, "EGRET", 71, 199]
    assert known(read(log(position(), *first, step=8).replace("6400", "5000")).rows["imo"]) == [
        None
    ]


def test_small_craft_give_their_particulars_in_types_19_and_24(read):
    parts = encode(24, partno=0, shipname="TERN") + encode(24, partno=1, ship_type=37, to_bow=12)
    extended = position(2, 19, shipname="SKUA", ship_type=30, to_bow=20, to_stern=4)

    rows = read(log(*parts, position(kind=18), extended)).rows

    assert rows[["vessel_name", "ship_type", "length_m"]].values.tolist() == [
        ["TERN", 37, 12],
        ["SKUA", 30, 24],
    ]


def test_halves_find_each_other_past_other_lines_and_other_receivers(read):
    one, two = named("ONE", 1, draught=1), named("TWO", 2, draught=2)
    gps, reports = "$GPGLL,5250.5,N,00542.3,E,214233.00,A,A*62", [position(1), position(2)]
    stations = [f"{one[0]},r01", f"{two[0]},r02", gps, f"{one[1]},r01", f"{two[1]},r02"]
    groups = [rf"\g:{n + 1}-2-{g}*00\{own[n]}" for n in (0, 1) for g, own in enumerate((one, two))]

    for lines in (stations, groups):
        reading = read(log(*lines, *reports))
        assert reading.rows["vessel_name"].tolist() == ["ONE", "TWO"]
        assert not reading.notes


def test_a_position_report_may_come_in_fragments_of_which_only_the_first_has_a_time(read):
    payload = position().split(",")[5]
    halves = sentence(f"AIVDM,2,1,7,A,{payload[:9]},0"), sentence(f"AIVDM,2,2,7,A,{payload[9:]},0")

    assert read(log(halves[0]) + halves[1]).rows.equals(read(log(position())).rows)


def test_bad_checksums_and_orphans_are_counted_and_a_reused_id_joins_nothing(read):
    first_half, second_half = named("LOST")[0], named("OTHER", 2)[1]
    garbled, cut = position().replace(",1", ",2", 3), position()[:30]
    short = sentence("AIVDM,1,1,,A,13aDq30P00,0")

    reading = read(log(first_half, garbled, cut, short, second_half, position(), step=5))

    assert known(reading.rows["vessel_name"]) == [None]
    assert reading.notes == [
        "Skipped of 6 AIS sentences: 2 bad checksum or form (first on line 2), 2 orphaned, "
        "1 wrong length."
    ]


def test_a_report_without_a_time_is_rejected_with_its_line(read):
    reading = read(f"{log(position())}\r\n{position()}\n")

    assert len(reading.rows) == 1
    assert reading.rejected[["row", "reason"]].values.tolist() == [
        [3, "has no time between 1971 and 2099"]
    ]


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (position(), "its sentences have no times. An AIS message has no date"),
        (f"08:20:00 {position()}", "no times, and '08:20:00' is not one"),
        (f"2026-03-14 {position()}", "its sentences have no times"),
        (f"03/04/2026 08:20 {position()}", "row 1 has '03/04/2026 08:20'.*Set `date_order`"),
        (log(position()[:-1] + "x"), "none of its AIS sentences has a right checksum"),
        (log(position()).encode("utf-16"), "no AIS sentence.*utf-16"),
        ("", "it is empty"),
    ],
)
def test_a_useless_log_is_refused_with_the_cause(read, content, reason):
    with pytest.raises(QuaylineError, match=reason):
        read(content)


def test_a_log_is_known_by_its_content_however_it_is_named_packed_or_saved(read):
    text = "epoch,sentence\n" + log(*named("EGRET"), position())
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as file:
        file.writestr("2026/03/14", text)

    for reading in (
        read(text.replace("\n", "\r"), "port.csv"),
        read(gzip.compress(text.encode()), "port.nm4.gz"),
        read(archive.getvalue(), "port.zip"),
        read(text.encode("utf-16"), encoding="utf-16"),
    ):
        assert reading.rows.equals(read(text).rows)


@pytest.mark.parametrize(
    ("module", "limit", "text", "reason"),
    [
        (nmea, "MAX_LINE_BYTES", log(position()) + "x" * 9_000, "a line is longer than"),
        (reader, "MAX_STREAMED_BYTES", log(position()) * 99, "it holds more than"),
        (statics, "MOST_SHIPS", log(*(encode(24, n, partno=0)[0] for n in range(999))), "ships"),
    ],
    ids=["line", "size", "ships"],
)
def test_a_log_past_a_limit_is_refused(read, monkeypatch, module, limit, text, reason):
    monkeypatch.setattr(nmea, "BLOCK_BYTES", 4_000)
    monkeypatch.setattr(module, limit, 900)

    with pytest.raises(QuaylineError, match=reason):
        read(gzip.compress(text.encode()), "port.log.gz")


def test_a_log_of_the_shortest_sentences_fits_the_scanners_arrays():
    data = f"{sentence('AIVDM,1,1,,,,')}\n".encode() * 200 + b"!,,VDM,,,\n"

    assert len(sentences.Sentences.scan(data).line) == 200


PIECES = st.sampled_from(
    [
        *(own.encode() for own in (position(), position(2, 27), *named("EGRET"))),
        *(own.encode() for own in (*encode(24, partno=1), sentence("AIVDM,1,1,,A,,0"))),
        *rb"\c:1773476400*00\ \g:1-2- \c: \ 1773476400, 2026-03-14 ,r $PGHP,1,2026,3,".split(),
        *(b"!AIVDM", b"!AIVDM,1,1,,A,", b",", b"*", b" ", b"\r", b"\r\n", b"9" * 30),
        *(b"\n", b"\n1773476401,") * 6,
    ]
)
NOISE = st.lists(PIECES | st.binary(max_size=6), max_size=40).map(b"".join)


@given(NOISE)
def test_noise_costs_no_sound_line_and_reads_alike_when_compiled(read, monkeypatch, noise):
    content = log(position(7)).encode() + noise + b"\n" + log(position(8)).encode() + noise
    monkeypatch.setattr(sentences, "WORTH_COMPILING_BYTES", 2**62)
    plain = read(content, date_order="dmy")
    monkeypatch.setattr(sentences, "WORTH_COMPILING_BYTES", 0)
    compiled = read(content, date_order="dmy")

    assert plain.rows["mmsi"].isin([7, 8]).sum() == 2
    assert compiled.rows.equals(plain.rows)
    assert compiled.notes == plain.notes


@given(NOISE, st.integers(60, 400))
def test_where_the_blocks_end_changes_nothing(read, monkeypatch, noise, block_bytes):
    start = log(*named("EGRET"), *encode(24, partno=1), position()).encode()
    content = start + noise + b"\r\n" + start
    monkeypatch.setattr(nmea, "BLOCK_BYTES", 2**20)
    whole = read(content, date_order="dmy")
    monkeypatch.setattr(nmea, "BLOCK_BYTES", block_bytes)
    parted = read(content, date_order="dmy")

    assert parted.rows.equals(whole.rows)
    assert parted.rejected.values.tolist() == whole.rejected.values.tolist()
    assert parted.notes == whole.notes


@given(st.integers(1, 46), st.integers(1, 255))
def test_a_changed_byte_never_gives_another_position(read, place, change):
    line = bytearray(position().encode())
    line[place] ^= change

    rows = read(log(position()).encode() + b"1773476400," + line).rows

    assert len(rows.drop_duplicates()) == 1


@given(st.sampled_from(["5", "C", "H"]), st.text(SIX_BITS, min_size=71, max_size=71))
def test_any_static_message_leaves_the_log_readable(read, kind, rest):
    payload = (kind + rest)[: {"5": 71, "C": 52, "H": 28}[kind]]

    assert MMSI in read(log(sentence(f"AIVDM,1,1,,A,{payload},0"), position())).rows["mmsi"].values
