"""Files as they arrive: packed, cut off, oversized, damaged, and with drivers' names in them."""

import gzip
import io
import json
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from quayline.errors import QuaylineError
from quayline.feeds.edi import dcsa, json_values, messages, streams
from quayline.feeds.edi.reader import read_together
from quayline.feeds.edi.redaction import redact
from quayline.feeds.unpack import open_members
from quayline.settings import Layout
from tests.edi_support import BOX, columns, equipment, gate_out, interchange, message, read, x12

TRUCK = "TDT+1++3+31+HAULIER+++XA1:146::JO DRIVER"
ADVICE = message("COPINO", "BGM+104", TRUCK, "NAD+DR+++JO DRIVER", "CTA+IC+:JO DRIVER", equipment())
GOODS = "CNI+1", "RFF+BM:B1", "NAD+CN+++O?'NEIL ?+ CO??", "GID+1", "FTX+AAA+++TÉ", "SGP+A"
EDIFACT = interchange(
    ADVICE,
    gate_out(BOX, "202603060912", "TDT+20++3+++++XA1:::JO DRIVER"),
    gate_out(
        BOX, "soon", TRUCK, "FTX+AAI+++JO DRIVER", "RFF+ZZZ:JO DRIVER", "NAD+CA+T1++JO DRIVER"
    ),
    message("PAXLST", "NAD+FM+++O'DRIVER", "FTX+OSI++D+JO DRIVER", "TDT+1++3++:::JO DRIVER"),
    message("CUSCAR", "BGM+85", "TDT+20+1E+1+++++1:::AMBER", *GOODS),
)
REMARKS = "N1*D1*JO DRIVER", "K1*JO DRIVER", "N9*BM*B1*JO DRIVER", "N9*ZZ*JO DRIVER"
X12 = x12("322", "Q5*OA*20260306*0912", "N7*TSTU*100001", *REMARKS, "N1*CN*ACME")
EVENT = {
    "equipmentEventTypeCode": "GTOT",
    "eventDateTime": "2026-03-06T09:12:00Z",
    "equipmentReference": BOX,
    "truck": {"driverId": "JO DRIVER", "operator": {"name": "JO DRIVER"}, "crew": ["JO DRIVER"]},
    "transportCall": {"modeOfTransport": "TRUCK", "vessel": {"name": "AMBER"}},
}
JSON = json.dumps({"events": [EVENT] * 3})


def zipped(**files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return packed.getvalue()


def test_a_cut_off_message_is_rejected_alone(tmp_path):
    cut = interchange(gate_out("A"), gate_out("B"))[:-30]
    headless = interchange(gate_out("C")[30:], gate_out("D"))
    rows, reading = read(tmp_path, cut + headless + cut)
    assert columns(rows, "container_number") == ["A", "D", "A"]
    assert reading.rejected["reason"].str.contains("cut off").tolist() == [True, False, True]
    assert "may be cut off" in reading.notes[0]


def test_a_cut_off_json_file_keeps_its_whole_events(tmp_path):
    rows, reading = read(tmp_path, JSON[:-60])
    assert (len(rows), reading.rejected["reason"].tolist()) == (2, ["the JSON is cut off"])


def test_wrong_counts_and_other_messages_are_only_noted(tmp_path):
    text = interchange(gate_out().replace("UNT+5", "UNT+9"), message("BAPLIE")).replace(
        "Z+2", "Z+3"
    )
    rows, reading = read(tmp_path, text)
    assert len(rows) == 1
    assert reading.notes == [
        "Skipped messages: BAPLIE (1).",
        "Warning: the count of messages in UNZ, UNE or GE is wrong (1).",
        "Warning: the count of segments in UNT or SE is wrong (1).",
    ]


@pytest.mark.parametrize(
    ("declared", "encoding", "is_set"),
    [
        ("UNOC", "latin-1", False),
        ("UNOY", "utf-8", False),
        ("UNOC", "utf-8", True),
        ("UNOA", "cp1252", True),
        ("UNOC", "utf-16", True),
    ],
)
def test_text_is_in_the_declared_encoding_unless_the_site_knows_better(
    tmp_path, declared, encoding, is_set
):
    text = interchange(gate_out(BOX, "20260306", "FTX+AAA+++CAFÉ"), character_set=declared)
    feeds = {"edi": [{"encoding": encoding}] if is_set else []}
    rows, reading = read(tmp_path, text.encode(encoding), feeds=feeds)
    assert (columns(rows, "cargo_text"), reading.notes) == (["CAFÉ"], [])
    if is_set and encoding != "utf-16":
        assert "set `encoding`" in read(tmp_path, text.encode(encoding))[1].notes[0]


def test_the_size_of_a_batch_changes_nothing(tmp_path, monkeypatch):
    many = [gate_out(f"B{number}") for number in range(60)]
    grouped = interchange(*many).replace("'UNH", "'UNG+CODECO'UNH", 1).replace("UNZ", "UNE+60'UNZ")
    content = zipped(a=EDIFACT + X12 + grouped + interchange(*many, sender="B"), b=JSON)
    rows, reading = read(tmp_path, content, "a.zip")
    monkeypatch.setattr(streams, "CHUNK_BYTES", 100)
    monkeypatch.setattr(messages, "BLOCK_BYTES", 2_000)
    monkeypatch.setattr(json_values, "MAX_VALUE_CHARACTERS", 400)
    monkeypatch.setattr(dcsa, "BATCH_EVENTS", 2)
    again, in_batches = read(tmp_path, content, "a.zip")
    assert (len(rows), again, in_batches.notes) == (127, rows, reading.notes)
    assert in_batches.rejected.equals(reading.rejected)


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (b" \n", "is empty"),
        (b"container,in_at\nA,2026-01-01\n", "not EDIFACT, X12 or DCSA"),
        (EDIFACT.encode("utf-16"), "utf-16"),
        (EDIFACT[:60], "cut off before the end of its first message"),
        (b"UNH+1'" + b"FTX+A'" * 2**17, "a message is longer than"),
        (message("CODECO", "BGM+36+" + "A" * 60_000, *["EQD+CN+A"] * 2_000), "Split the message"),
        (b"[" * 40 + b"]" * 40, "more than 32 deep"),
        (b"[" * 100_000, "more than 32 deep"),
        (b'["' + b"A" * 2**21 + b'"]', "longer than 1 MiB"),
        (JSON.replace(", ", ",\n;", 1), "line 2 is not JSON"),
        (b'{"error": "no such page"}', "holds no DCSA event"),
    ],
    ids=lambda value: value if len(value) < 50 else "content",
)
def test_what_is_refused_whole(tmp_path, monkeypatch, content, complaint):
    monkeypatch.setattr(messages, "BLOCK_BYTES", 2**17)
    monkeypatch.setattr(messages, "MAX_MESSAGE_BYTES", 2**19)
    with pytest.raises(QuaylineError, match=complaint):
        read(tmp_path, content)


MARKS = [bytes([mark]) for mark in b"'+:?*~,[{"]
DAMAGE = st.lists(
    st.tuples(st.floats(0, 1), st.integers(0, 12), st.binary(max_size=2) | st.sampled_from(MARKS)),
    min_size=1,
    max_size=5,
)


@pytest.mark.parametrize("text", [EDIFACT, X12 * 2, JSON], ids=["edifact", "x12", "dcsa"])
@given(damage=DAMAGE)
def test_a_damaged_file_is_read_or_refused_and_leaves_its_neighbours_alone(tmp_path, text, damage):
    content = text.encode()
    for place, lost, added in damage:
        at = int(place * len(content))
        content = content[:at] + added + content[at + lost :]
    with suppress(QuaylineError):
        rows, reading = read(tmp_path, content)
        for row in rows:
            assert row["occurred_at"] or not row["event"] or row["message_function"] == "cancel"
        paths = [tmp_path / "before.edi", reading.path, tmp_path / "after.edi"]
        for neighbour in paths[::2]:
            neighbour.write_text(text)
        together = read_together(paths, reading.layout, reading.settings)
        if own := together.get(reading.path):
            assert (own.accepted.to_pylist(), own.notes) == (rows, reading.notes)
            assert own.rejected.values.tolist() == reading.rejected.values.tolist()
        assert together[paths[0]].accepted.equals(together[paths[2]].accepted)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.edi", (EDIFACT + X12 + EDIFACT * 2 + ADVICE[:60]).encode()),
        ("a.edi", b"UNA:+.? ~".join([b"", *[EDIFACT.replace("'", "~").encode()] * 2])),
        ("a.edi", EDIFACT.replace("?'", "").replace("'", "\n").encode()),
        ("a.edi", EDIFACT.replace("UNOA", "UNOC").replace("DR", "D\r\nR").encode("latin-1")),
        ("a.json", JSON[:-20].encode()),
        ("a.gz", gzip.compress(EDIFACT.encode())),
        ("a.zip", zipped(a=X12, b=JSON)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_no_driver_is_named_in_rows_rejects_notes_or_a_redacted_copy(tmp_path, name, content):
    rows, reading = read(tmp_path, content, name)
    assert "DRIVER" not in repr([rows, reading.rejected.to_dict(), reading.notes])

    redact(tmp_path / name, tmp_path / "copy", Layout())
    copy = (tmp_path / "copy").read_bytes()
    kept, reread = read(tmp_path, copy, name)
    assert rows and (kept, reread.notes) == (rows, reading.notes)
    assert reread.rejected.equals(reading.rejected)
    texts = [member.read_whole() for member in open_members(tmp_path / name)]
    assert b"RIVER" not in b"".join(texts)
