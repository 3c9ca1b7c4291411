"""What each standard's messages give."""

import json

import pytest

from quayline.errors import QuaylineError
from quayline.settings import load_settings
from tests.edi_support import BOX, columns, equipment, gate_out, interchange, message, read, x12
from tests.support import utc

SEOUL = {"timezone": "Asia/Seoul"}


@pytest.mark.parametrize(
    ("kind", "segments", "event"),
    [
        ("COARRI", ["BGM+98", equipment(), "DTM+203:202603060912:203"], "IN"),
        ("COARRI", ["BGM+270", equipment(), "DTM+7:202603060912:203"], "LOAD"),
        ("CODECO", ["BGM+34", equipment(), "DTM+7:202603060912:203"], "GATE_IN"),
        ("CODECO", ["BGM+999", equipment(), "DTM+7:202603060912:203"], None),
        ("CODECO", ["BGM+36", "RFF+BM:B1", "EQD+CH+ABCZ123456", "DTM+7:202603060912:203"], None),
        ("COPINO", ["BGM+661", "DTM+137:202603060912:203", equipment()], "CP"),
        ("COPINO", ["BGM+104", "DTM+137:202603060912:203", equipment(status="2+5")], None),
        ("COPINO", ["BGM+104", "DTM+137:202603060912:203", equipment(status="3+4")], None),
        ("CUSRES", ["BGM+962", "DTM+9:202603060912:203", "GEI+5+4", equipment()], "CR"),
        ("CUSRES", ["BGM+962", "DTM+9:202603060912:203", "GIS+1", equipment()], None),
        ("CUSRES", ["BGM+962", "DTM+9:202603060912:203", "GIS+4:120:ZZZ", equipment()], None),
        ("COREOR", ["BGM+12", equipment(), "DTM+36:202603060912:203"], "DUE"),
        ("IFTSTA", ["BGM+23", "CNI+1", "STS+1+29", "DTM+334:202603060912", equipment()], "IN"),
        ("IFTSTA", ["CNI+1", "STS+1+OA", f"RFF+EQ:{BOX}", "DTM+334:202603060912"], "OUT"),
        ("COPRAR", ["BGM+118", equipment(), "DTM+203:202603060912:203"], None),
    ],
)
def test_which_edifact_message_gives_which_event(tmp_path, kind, segments, event):
    rows, reading = read(tmp_path, interchange(message(kind, *segments)))
    expected = [(BOX, event, utc("2026-03-06 09:12"))] if event else []
    assert columns(rows, "container_number", "event", "occurred_at") == expected
    assert not reading.rows_rejected


def test_times_go_by_their_length_and_their_zone(tmp_path):
    times = {
        "260306:101": "2026-03-05 15:00",
        "20260306:203": "2026-03-05 15:00",
        "2603060912:201": "2026-03-06 00:12",
        "260306091230:202": "2026-03-06 00:12:30",
        "20260306091230": "2026-03-06 00:12:30",
        "202603062400:203": "2026-03-06 15:00",
        "202603060912-0330:205": "2026-03-06 12:42",
        "202603060912?+01:303": "2026-03-06 08:12",
        "202603060912UTC:303": "2026-03-06 09:12",
    }
    bad = ["202600060912", "202602300912", "202603060961", "202603060912XYZ", "19000101", ""]
    text = interchange(*(gate_out(BOX, time) for time in [*times, *bad]))
    rows, reading = read(tmp_path, text, site=SEOUL)
    assert columns(rows, "occurred_at") == list(map(utc, times.values()))
    assert reading.rejected["row"].tolist() == list(range(10, 16))
    assert "'202600060912', which is not a time" in reading.rejected["reason"][0]


def test_a_gate_report_with_no_number_does_not_speak_for_its_whole_bill(tmp_path):
    rows, reading = read(tmp_path, gate_out("", "202603060912", "RFF+BM:B1"))
    assert (rows, reading.rejected["reason"].tolist()) == ([], ["CODECO OUT names no container"])


def test_an_hour_that_a_clock_change_repeats_or_skips_takes_the_earlier_offset(tmp_path):
    text = interchange(gate_out(BOX, "202610250230"), gate_out(BOX, "202603290230"))
    rows, _ = read(tmp_path, text, site={"timezone": "Europe/Berlin"})
    assert columns(rows, "occurred_at") == [utc("2026-10-25 00:30"), utc("2026-03-29 01:30")]


def test_a_box_takes_the_headers_facts_and_never_its_neighbours(tmp_path):
    report = message(
        "COARRI",
        *("BGM+44+D1+5", "TDT+20+1E+1++SEA+++9321483:146::AMBER", "LOC+11+KRPUS", "NAD+CF+ONE"),
        *(equipment("tstu 100001-9"), "RFF+BM:B1", "RFF+BH:H1", "DTM+203:202603020815:203"),
        *("LOC+11+JPTYO", "LOC+9+CNSHA", "MEA+AAE+T+KGM:4000", "MEA+AAE+G+LBR:2204,6"),
        *("TDT+30+T7+2+25", "NAD+CF+TWO", equipment("B", "+4"), "DTM+203:202603020816:203"),
    )
    rows, _ = read(tmp_path, report)
    names = "container_number", "carrier", "bill_of_lading", "weight_kg", "run_id", "origin_country"
    assert columns(rows, *names) == [
        (BOX, "TWO", "B1 H1", 1000, "T7", "CN"),
        ("B", "ONE", None, None, None, None),
    ]
    shared = set(columns(rows, "location", "vessel_name", "message_function"))
    assert shared == {("KRPUS", "AMBER", "replace")}


def test_a_manifest_ties_bills_goods_and_boxes(tmp_path):
    manifest = message(
        "CUSCAR",
        *("BGM+85", equipment("A"), equipment("SPARE"), "CNI+1", "RFF+BM:B1"),
        *(
            "NAD+CN++TO ORDER:-",
            "NAD+N1++ACME:1 MAIN ST",
            "GID+1",
            f"FTX+AAA+++{'X' * 68}PE:AS:DRY",
        ),
        *("SGP+A", "SGP+B", "CST++071310", "GID+2", "FTX+AAA+++RICE", "SGP+A"),
        *("RFF+BM:B2", "NAD+CN+++BOLT:LTD", "GID+1", "FTX+AAA+++NUTS", "SGP+A"),
        *("CNI+2+B3", "GID+1", "FTX+AAA+++TEA"),
    )
    rows, _ = read(tmp_path, manifest)
    peas = f"{'X' * 68}PEAS DRY"
    names = "container_number", "bill_of_lading", "owner_text", "cargo_text", "hs_code", "iso_type"
    assert columns(rows, *names) == [
        ("A", "B1", "ACME", f"{peas}; RICE", "071310", "45G1"),
        ("B", "B1", "ACME", peas, "071310", None),
        ("A", "B2", "BOLT LTD", "NUTS", None, "45G1"),
        ("SPARE", None, None, None, None, "45G1"),
        (None, "B3", None, "TEA", None, None),
    ]
    assert set(columns(rows, "event")) == {None}


def test_goods_that_name_no_box_are_in_all_of_them(tmp_path):
    goods = "GID+1", "PIA+5+1:MF", "PIA+1+0901:HS", "FTX+AAA+++COFFEE"
    rows, _ = read(tmp_path, message("IFTMCS", "BGM+705+B1", *goods, *map(equipment, "AB")))
    assert set(columns(rows, "bill_of_lading", "cargo_text", "hs_code")) == {
        ("B1", "COFFEE", "0901")
    }


def test_each_document_of_a_customs_response_has_its_own_status(tmp_path):
    documents = "DOC+1", "RFF+BM:HELD", "GIS+7", "DOC+2", "RFF+BM:FREE", "GIS+1", "GIS+4"
    rows, reading = read(tmp_path, interchange(message("CUSRES", "BGM+962", *documents)))
    assert columns(rows, "bill_of_lading", "occurred_at") == [("FREE", utc("2026-03-10 12:00"))]
    assert reading.notes == ["Codes with no event: CUSRES 7 (1)."]


def test_a_site_overrides_one_senders_codes(tmp_path):
    report = message("COARRI", "BGM+44:::LOADING REPORT", equipment(), "DTM+203:202603020815")
    text = interchange(report, sender="ODD") + interchange(report, gate_out())
    rows, reading = read(tmp_path, text)
    assert columns(rows, "event") == ["IN", "IN", "OUT"]
    assert "disagree on discharge or loading" in reading.notes[0]
    codes = {"odd": {"COARRI": {"44": "LOAD"}}, "*": {"CODECO": {"36": "none"}}}
    assert columns(read(tmp_path, text, edi={"codes": codes})[0], "event") == ["LOAD", "IN"]


def test_a_mistyped_override_is_named(tmp_path):
    (tmp_path / "s.toml").write_text('[edi.codes.A]\nCOARRI = { 44 = "LAOD" }')
    with pytest.raises(QuaylineError, match="Did you mean 'LOAD'"):
        load_settings(tmp_path / "s.toml")


def test_x12_statuses(tmp_path):
    def status(code, *more):
        return x12("315", f"B4***{code}*20260302*0815**TSTU*100001*L*45G1*KRPUS*UN", *more)

    zoned = status("OA", "R4*5*UN*KRPUS", "DTM*140*20260302*081500*UT")
    disputed = status("UV", "N9*EQ*TSTU1000024")
    rows, reading = read(tmp_path, status("CR") + status("CT") + zoned + disputed, site=SEOUL)
    assert columns(rows, "container_number", "event", "occurred_at") == [
        (BOX, "CR", utc("2026-03-01 23:15")),
        (BOX, "OUT", utc("2026-03-02 08:15")),
        (BOX, "IN", utc("2026-03-01 23:15")),
    ]
    assert "N9*EQ names another box" in reading.notes[-1]


def test_a_terminals_activity_is_of_its_boxes_and_not_their_chassis(tmp_path):
    box = "N7*TSTU*1234*1000*G*******CN******K*7****22G1", "W2*TSTU*1234**CC*E", "R4*5*K*2709"
    text = x12("322", "Q5*OA*20260702*0815*PT", *box, "N7*ABCZ*123456*********CH")
    rows, _ = read(tmp_path, text)
    assert columns(
        rows, "container_number", "occurred_at", "weight_kg", "is_empty", "location"
    ) == [("TSTU0012347", utc("2026-07-02 15:15"), 1000, True, "2709")]


def test_a_customs_status_is_of_its_own_bill(tmp_path):
    def status(bill, code):
        return f"X4*{bill}*1*01*E*20260304*1030*{code}"

    loops = status("B1", "1C"), "N7*TSTU*1000019", status("B2", "1H"), "N7*X*1", status("B3", "1B")
    rows, _ = read(tmp_path, x12("350", "M10*SEAU", "P4*2709", *loops))
    assert columns(rows, "container_number", "bill_of_lading") == [(BOX, "B1"), (None, "B3")]


FLAT = {
    "eventDateTime": "2026-03-02T08:15:00+09:00",
    "equipmentEventTypeCode": "DISC",
    "equipmentReference": BOX,
    "emptyIndicatorCode": "Laden",
    "transportCall": {"unLocationCode": "KRPUS", "modeOfTransport": "VESSEL"},
    "documentReferences": [
        {"documentReferenceType": "BKG", "documentReferenceValue": "K1"},
        {"documentReferenceType": "TRD", "documentReferenceValue": "B1"},
    ],
}
NESTED = {
    "eventDateTime": "2026-03-01T23:15:00Z",
    "eventClassification": {"eventClassifierCode": "ACT", "equipmentEventTypeCode": "DISC"},
    "equipmentDetails": {"equipmentReference": BOX, "emptyIndicatorCode": "LADEN"},
    "eventLocation": {"UNLocationCode": "KRPUS"},
    "shipmentDetails": {"documentReference": {"typeCode": "TRD", "reference": "B1"}},
}


@pytest.mark.parametrize(
    "content",
    [
        [FLAT],
        FLAT,
        {"equipmentEvent": [FLAT], "shipmentEvent": []},
        {"events": [NESTED]},
        [{"metadata": {"eventID": "1"}, "payload": FLAT}],
        [FLAT | {"eventClassifierCode": "EST"}, FLAT],
        [FLAT | {"transportCall": {"modeOfTransport": "RAIL"}}, FLAT],
    ],
)
def test_dcsa_layouts_give_the_one_actual_discharge(tmp_path, content):
    rows, _ = read(tmp_path, "\ufeff" + json.dumps(content, indent=1), "a.json")
    names = "container_number", "event", "occurred_at", "location", "bill_of_lading", "is_empty"
    assert columns(rows, *names) == [(BOX, "IN", utc("2026-03-01 23:15"), "KRPUS", "B1", False)]


def test_padded_codes_a_named_un_list_and_a_box_given_as_a_reference(tmp_path):
    text = interchange(
        message("CODECO", "BGM+036", equipment(), "DTM+181:202603060912:203"),
        message("CUSRES", "BGM+962", "DTM+58:202603041030:203", "GIS+4:109:6", f"RFF+AAQ:{BOX}"),
    )
    rows, _ = read(tmp_path, text)
    assert columns(rows, "container_number", "event") == [(BOX, "OUT"), (BOX, "CR")]
