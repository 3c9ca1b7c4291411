"""From messages to visits, through real dbt. One site holds every case, a box each."""

import json
import shutil

import pandas as pd
import pytest

from quayline.box_summary import summarize_boxes
from quayline.demo import edi_files
from quayline.demo.boxes import simulate_boxes
from quayline.demo.quay import TIMEZONE
from quayline.feeds.declared.edi import EDI
from quayline.ingest import ingest
from quayline.site import SETTINGS_FILE, Site
from quayline.sql import query
from tests.edi_support import equipment, interchange, message, x12
from tests.support import build, drop, simulated_calls, utc

# The cases happen in the simulated port's spring of 2010, beside its own boxes.
AS_OF = utc("2010-05-10 04:00")
MARTS = "fct_container_visits", "fct_container_events"
SETTINGS = f'[site]\ntimezone = "{TIMEZONE}"\nunlocode = "KRPUS"\n{edi_files.SETTINGS}'


def sent(time, *messages, sender="TOS"):
    return interchange(*messages, sender=sender, sent=f"10{time[:4]}:{time[4:]}")


def report(kind, head, box, time, *more, status="3+5", at=None):
    dated = f"DTM+7:2010{time}:203"
    return sent(at or time.ljust(8, "0"), message(kind, head, equipment(box, status), dated, *more))


def discharge(box, time, *more, head="+9", **options):
    return report("COARRI", f"BGM+44+{head}", box, time, *more, **options)


def gate_out(box, time, *more, head="+9", **options):
    return report("CODECO", f"BGM+36+{head}", box, time, *more, **options)


def release(time, subject):
    return sent(time, message("CUSRES", "BGM+962", f"DTM+58:2010{time}:203", "GIS+4", subject))


def order(time, box, due):
    return sent(time, message("COREOR", "BGM+129++9", f"DTM+400:2010{due}", equipment(box)))


def manifest(time, bill, goods, *more, head="85++9"):
    lines = "CNI+1", f"RFF+BM:{bill}", "NAD+CN+++ACME", "GID+1", f"FTX+AAA+++{goods}"
    return sent(time, message("CUSCAR", f"BGM+{head}", *lines, *more), sender="LINE")


def status(code, box, time, place="KRPUS"):
    return x12("315", f"B4***{code}*2010{time[:4]}*{time[4:]}***{box}*L**{place}*UN")


def tracked(box, code, time, **more):
    event = {"equipmentReference": box, "equipmentEventTypeCode": code, "eventDateTime": time}
    return event | more


FIRST = [
    *(
        discharge(box, "05010800")
        for box in "FIXED UNDONE REDONE RESENT LATEFIX EARLYFIX WHOLE ECHO TYPO GONE".split()  # noqa: SIM905
    ),
    gate_out("FIXED", "05030900", head="G1+9"),
    gate_out("FIXED", "05030915", head="G2+5'RFF+ACW:G1"),
    gate_out("FIXED", "05030910", head="G3+5'RFF+ACW:G2", at="05031000"),
    gate_out("UNDONE", "05030900"),
    gate_out("UNDONE", "05030930", head="+5"),
    gate_out("UNDONE", "05030900", head="+1", at="05031000"),
    gate_out("REDONE", "05030900", head="G1+9"),
    gate_out("REDONE", "05030900", head="G2+1"),
    gate_out("REDONE", "05030900", head="G3+9"),
    gate_out("RESENT", "05030900", head="G1+9"),
    gate_out("RESENT", "05030900", head="G1+1"),
    gate_out("LATEFIX", "05030900", head="G1+9"),
    gate_out("LATEFIX", "05030930", head="G1+5", at="05120000"),
    gate_out("EARLYFIX", "05030900", head="E2+1'RFF+ACW:E1"),
    gate_out("WHOLE", "05030900", head="W1+9"),
    sent("05031000", message("CODECO", "BGM+36+W2+1", "RFF+ACW:W1")),
    gate_out("TYPO", "05030900", head="T1+9"),
    gate_out("MEANT", "05030900", head="T2+5'RFF+ACW:T1", at="05031000"),
    gate_out("ECHO", "05011200"),
    status("UV", "ECHO", "05011700"),
    status("OA", "ECHO", "05012100"),
    status("UV", "ECHO", "04250000", "SGSIN"),
    gate_out("BACKWARDS", "05020800"),
    discharge("RENAMED", "05010800", head="D1+9"),
    # Two voyages, with an empty's stay between them. This sender calls every report a replacement.
    manifest("03010000", "B1", "PEAS", "SGP+BACK"),
    discharge("BACK", "03050800", head="1+5"),
    release("03060800", "EQD+CN+BACK"),
    gate_out("BACK", "03070800", head="1+5"),
    report("CODECO", "BGM+34", "BACK", "03070800", status="2+4"),
    report("COARRI", "BGM+46", "BACK", "03100800", status="2+4"),
    manifest("04200000", "B2", "RICE", "SGP+BACK"),
    release("04290800", "EQD+CN+BACK"),
    discharge("BACK", "05010800", head="1+5"),
    discharge("UNSEEN", "03200800"),
    discharge("UNSEEN", "05010800"),
    discharge("STALE", "01020800"),
    discharge("DIRECT", "05010800"),
    gate_out("DIRECT", "0501"),
    *(discharge(box, "05010800", "RFF+BM:LINE777001") for box in ("BILL1", "BILL2")),
    manifest("04200000", "LINE777001", "TYRES"),
    x12("350", "P4*2709", "X4*777001*1*01*E1*20100502*1000*1C"),
    discharge("OTHERBILL", "05010800", "RFF+BM:SHIP777001"),
    release("05020800", "RFF+BM:ELSE777001"),
    manifest("05050000", "B3", "TEA", "SGP+COMING"),
    release("05060800", "RFF+BM:B3"),
    discharge("COMING", "05110800"),
    manifest("01010000", "B4", "TEA", "SGP+NEVER"),
    manifest("05050000", "B5", "TEA", "LOC+11+JPTYO", "SGP+PASSING"),
    manifest("05050000", "B6", "TEA", "SGP+CALLEDOFF", head="85+M1+9"),
    sent("05060000", message("CUSCAR", "BGM+85+M1+1"), sender="LINE"),
    discharge("EXTENDED", "05010800"),
    order("04300000", "EXTENDED", "0508"),
    order("05070000", "EXTENDED", "0515"),
    order("05110000", "EXTENDED", "0520"),
    discharge("EMPTY", "05010800", status="3+4"),
    gate_out("EMPTY", "05020800", status="3+4"),
    discharge("RELAY", "05010800", status="+5"),
    report("COARRI", "BGM+46", "RELAY", "05030800", status="+5"),
    manifest("04200000", "B8", "TEA", "SGP+AWAITED", head="85+M2+9"),
    discharge("ADVISED", "05010800"),
    sent("05020800", message("COPINO", "BGM+104+P1+9", equipment("ADVISED"))),
    sent("05030800", message("COPINO", "BGM+104+P2+1", "RFF+ACW:P1", "EQD+CN+ADVISED")),
    sent("05040800", message("COPINO", "BGM+104+P3+9", equipment("ADVISED"))),
    release("05020800", "EQD+CN+ADVISED"),
    sent("05030800", message("CUSRES", "BGM+962++1", "EQD+CN+ADVISED")),
    discharge("BOTH", "05010805"),
    gate_out("BOTH", "05040800"),
]
SECOND = [
    gate_out("RESENT", "05030900", head="G1+9", at="05040000"),
    gate_out("RESENT", "05030900", head="G9+7", at="05040000"),
    gate_out("EARLYFIX", "05030900", head="E1+9"),
    discharge("BACKWARDS", "05010800"),
    manifest("04200000", "B7", "TEA", "SGP+RENAMED"),
    manifest("04250000", "B8", "RICE", "SGP+AWAITED", head="85+M2+5"),
    discharge("AWAITED", "05010800"),
    discharge("RENAMED", "04300800", head="D1+5", at="05020000"),
]
TRACKED = [
    tracked("GONE", "GTOT", "2010-05-03T01:00:00Z", eventID="e1"),
    {"eventID": "e1", "isRetracted": True},
    tracked("DEPOT", "GTIN", "2010-05-03T01:00:00Z", eventLocation={"facilityTypeCode": "DEPO"}),
]
TABLE = """\
container_number,in_at,customs_released_at,out_at,due_at,category,iso_type,owner_text
both,2010-05-01 08:00,2010-04-30 08:00,,,,45R1,OWN
row 1-2,2010-05-01 08:00,,2010-05-02 08:00,2010-05-09 08:00,IMPRT,22G1,
ROW12,2010-05-02 08:00,2010-05-11 08:00,2010-05-12 08:00,,,L5G1,
SHIPPED,2010-05-01 08:00,,2010-05-02 08:00,,Export,40HC,
FREMD,2010-05-01 08:00,,,,Einfuhr,,
"""


@pytest.fixture(scope="module")
def boxes():
    calls = simulated_calls()
    return simulate_boxes(calls[calls["berthed_at"] < AS_OF + pd.Timedelta(days=7)], AS_OF, 0.03)


@pytest.fixture(scope="module")
def port(tmp_path_factory, boxes):
    site = Site.create(tmp_path_factory.mktemp("boxes"), text=SETTINGS)
    drop(site, "first.edi", "\n".join(FIRST), "edi")
    ingest(site, EDI)
    drop(site, "wrong.edi", gate_out("STALE", "01050800") + discharge("WRONG", "05010800"), "edi")
    drop(site, "yard.csv", TABLE, "containers")
    calls = simulated_calls()
    drop(site, "calls.csv", calls[["call_id", "vessel_name", "berthed_at"]].to_csv(index=False))
    # Built twice, so that every case also passes through the boxes that a run keeps.
    build(site, AS_OF - pd.Timedelta(days=8, hours=12), *MARTS)
    (site.root / SETTINGS_FILE).write_text(f"{SETTINGS}[withdrawn]\nedi = [2]\n")
    site = Site.open(site.root)
    drop(site, "second.edi", "\n".join(SECOND), "edi")
    drop(site, "tracked.json", json.dumps(TRACKED), "edi")
    edi_files.write_edi_files(boxes, calls, site.inbox / "edi", AS_OF + pd.Timedelta(days=3))
    build(site, AS_OF, *MARTS)
    return site


def test_working_out_only_the_changed_boxes_equals_a_rebuild(port, tmp_path):
    rebuilt = Site.open(shutil.copytree(port.root, tmp_path / "rebuilt"))
    shutil.rmtree(rebuilt.work)
    build(rebuilt, AS_OF, *MARTS)
    for mart in MARTS:
        assert query(port, f"from {mart} order by all") == query(
            rebuilt, f"from {mart} order by all"
        )
    assert not len(query(port, "from fct_container_visits where container_number = 'WRONG'"))


@pytest.fixture(scope="module")
def visits(port):
    return query(port, "from fct_container_visits order by in_at").to_pandas()


@pytest.fixture
def told(visits):
    """Return some columns of each of a box's visits, with times as the cases write them."""

    def plain(value):
        is_time = isinstance(value, pd.Timestamp)
        return f"{value:%m%d%H%M}" if is_time else None if pd.isna(value) else value

    def columns(box, *names):
        own = visits.loc[visits["container_number"] == box, list(names)]
        return [tuple(map(plain, row)) for row in own.itertuples(index=False)]

    return columns


@pytest.mark.parametrize(
    ("box", "out_at"),
    [
        pytest.param("FIXED", "05030910", id="the last of two replacements counts"),
        pytest.param("UNDONE", None, id="a cancellation takes the replacement too"),
        pytest.param("REDONE", "05030900", id="a new report after a cancellation stands"),
        pytest.param("RESENT", None, id="a repeat does not undo a cancellation"),
        pytest.param("LATEFIX", "05030900", id="a replay does not know a later correction"),
        pytest.param("EARLYFIX", None, id="a cancellation may overtake its report"),
        pytest.param("WHOLE", None, id="a cancellation need name only the message"),
        pytest.param("TYPO", None, id="a replacement may correct the number"),
        pytest.param("GONE", None, id="a retraction need name only the event"),
        pytest.param("ECHO", "05011200", id="the terminal outranks a carrier in the wrong zone"),
        pytest.param("BACKWARDS", "05020800", id="a discharge may be reported after the gate-out"),
        pytest.param("DIRECT", "05010800", id="a bare day follows that day's discharge"),
    ],
)
def test_which_gate_out_stands(told, box, out_at):
    assert told(box, "in_at", "out_at", "state") == [
        ("05010800", out_at, "OUT" if out_at else "IN")
    ]


def test_an_advice_or_a_release_can_be_withdrawn_without_being_repeated(told):
    names = "customs_released_at", "pickup_advised_at", "state"
    assert told("ADVISED", *names) == [(None, "05040800", "CP")]


def test_a_visit_keeps_the_id_that_its_first_report_gave_it(told):
    assert told("RENAMED", "visit_id", "in_at") == [("RENAMED-20100501T000000", "04300800")]
    assert told("AWAITED", "visit_id", "cargo_text") == [("AWAITED-20100419T160000", "RICE")]
    assert told("COMING", "visit_id") == [("COMING-20100504T160000",)]


def test_a_box_that_returns_has_a_visit_and_papers_for_each_stay(told):
    names = "in_at", "customs_released_at", "state", "category", "cargo_text", "dwell_hours"
    assert told("BACK", *names) == [
        ("03050800", "03060800", "OUT", "import", "PEAS", 48),
        ("03070800", None, "OUT", "export", None, None),
        ("05010800", "04290800", "CR", "import", "RICE", None),
    ]


def test_a_visit_with_no_end_is_lost_when_the_box_returns_or_in_time(told):
    assert told("UNSEEN", "state") == [("lost",), ("IN",)]
    assert told("STALE", "state") == told("NEVER", "state") == [("lost",)]


def test_a_gate_out_with_no_discharge_has_no_dwell(told):
    assert told("MEANT", "in_at", "state", "counts_for_dwell") == [(None, "OUT", False)]


def test_papers_that_name_only_a_bill_reach_its_boxes_and_no_other_carriers(told):
    names = "customs_released_at", "owner_text", "cargo_text"
    assert told("BILL1", *names) == told("BILL2", *names) == [("05021000", "ACME", "TYRES")]
    assert told("OTHERBILL", "owner_text") == [(None,)]


def test_only_a_standing_manifest_for_this_port_announces_a_box(told):
    assert told("COMING", "state", "customs_released_at") == [("announced", "05060800")]
    assert told("PASSING", "state") == told("CALLEDOFF", "state") == told("DEPOT", "state") == []


def test_free_time_runs_to_the_end_of_the_last_day_that_has_been_sent(told):
    assert told("EXTENDED", "due_at") == [("05152359",)]


def test_dwell_counts_only_full_imports(told):
    names = "category", "stay_hours", "dwell_hours", "counts_for_dwell"
    assert told("EMPTY", *names) == [("import", 24, None, False)]
    assert told("RELAY", *names) == [("transhipment", 48, None, False)]
    assert told("SHIPPED", *names) == [("export", 24, None, False)]


def test_a_tables_rows_are_visits_and_merge_with_messages(told):
    assert told("ROW12", "in_at", "out_at", "due_at", "state", "size_ft") == [
        ("05010800", "05020800", "05090800", "OUT", 20),
        ("05020800", None, None, "IN", 45),
    ]
    names = "in_at", "customs_released_at", "out_at", "owner_text", "is_reefer"
    assert told("BOTH", *names) == [("05010800", "04300800", "05040800", "OWN", True)]


def test_the_events_mart_keeps_what_stands_and_marks_other_ports(port):
    sql = """select container_number, event, is_here, visit_id is not null from fct_container_events
             where container_number = 'FIXED' or location = 'SGSIN' order by occurred_at"""
    assert [tuple(row.values()) for row in query(port, sql).to_pylist()] == [
        ("ECHO", "IN", False, False),
        ("FIXED", "IN", True, True),
        ("FIXED", "OUT", True, True),
    ]


def test_the_demos_files_give_back_the_simulated_boxes(boxes, visits):
    own = visits[visits["container_number"].str.len() == 11]
    landed = boxes[boxes["in_at"] <= AS_OF].rename(columns={"bill_number": "bill_of_lading"})
    for name in ("customs_released_at", "pickup_advised_at", "out_at"):
        landed[name] = landed[name].where(landed[name] <= AS_OF)

    def cells(frame):
        rows = frame[landed.columns].sort_values("container_number").astype(object)
        return rows.where(rows.notna(), None).to_dict("records")

    assert len(landed) > 1_000
    assert cells(own[own["state"] != "announced"]) == cells(landed)
    coming = own[own["state"] == "announced"].merge(boxes, on=["container_number", "call_id"])
    assert len(coming) == (own["state"] == "announced").sum() > 100


def test_a_run_names_the_places_whose_events_it_leaves_out(port):
    counts, categories, places = summarize_boxes(port)
    assert "not taken for imports: 'einfuhr' (1)" in categories
    assert counts.endswith("and 3 are lost.")
    assert "do not count: 'XXHUB'" in places and "'SGSIN' (1)" in places
