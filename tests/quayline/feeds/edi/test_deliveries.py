"""EDI files on their way into the store: many small ones, and none with a driver's name."""

import duckdb
import pytest

from quayline import ledger
from quayline.feeds.declared.edi import EDI
from quayline.ingest import ingest
from quayline.ledger import Ledger
from tests.edi_support import gate_out, interchange, message
from tests.support import configure, drop

DRIVER = "NAD+DR+++JO DRIVER"


def send(site, box, time="202603060912", name=None, copies=1):
    text = interchange(*[gate_out(box, time, DRIVER)] * copies)
    return drop(site, name or f"{box}.edi", text, "edi")


def stored(site):
    """Each loaded delivery's boxes and events."""
    loaded = [own.delivery for own in ingest(site, EDI).ledger.deliveries if own.is_loaded]
    rows = duckdb.read_parquet(str(site.store / "lake/raw_edi/*.parquet"))
    rows = rows.select("_delivery, container_number, event").order("_delivery").fetchall()
    return [row for row in rows if row[0] in loaded]


def test_small_files_share_a_part_and_keep_their_own_verdicts(site):
    send(site, "A")
    send(site, "B", "soon")
    drop(site, "cut.edi", interchange(gate_out("C"), gate_out("D"))[:-30], "edi")
    drop(site, "list.txt", "JO DRIVER", "edi")
    send(site, "A", name="again.edi")
    assert stored(site) == [(1, "A", "OUT"), (3, "C", "OUT")]
    send(site, "E")
    assert stored(site)[2:] == [(6, "E", "OUT")]

    verdicts = [
        (d.status, d.rows_accepted, d.rows_rejected) for d in Ledger(site, "edi").deliveries
    ]
    assert verdicts[1:5] == [
        ("accepted", 0, 1),
        ("accepted", 1, 1),
        ("refused", 0, 0),
        ("duplicate", 0, 0),
    ]
    assert len(list((site.store / "lake/raw_edi").glob("edi-*"))) == 1
    files = [path for path in site.root.rglob("*") if site.inbox not in path.parents]
    assert not any(b"DRIVER" in path.read_bytes() for path in files if path.is_file())


def test_new_settings_read_the_copies_again_once_the_inbox_is_empty(site, monkeypatch):
    monkeypatch.setattr(ledger, "SMALL_BYTES", 250)
    paths = [send(site, "A"), send(site, "B", copies=2), send(site, "C")]
    assert len(stored(site)) == 4
    for path in paths:
        path.unlink()
    site = configure(site, '[edi.codes.TOS]\nCODECO = { 36 = "LOAD" }\n')
    assert stored(site) == [(1, "A", "LOAD"), (2, "B", "LOAD"), (2, "B", "LOAD"), (3, "C", "LOAD")]


def test_a_file_with_no_copy_is_read_from_the_inbox_once_the_settings_suit_it(site):
    path = send(site, "A")
    path.write_bytes(path.read_text().encode("utf-16"))
    assert "utf-16" in ingest(site, EDI).refusals[0]
    site = configure(site, '[[feeds.edi]]\nencoding = "utf-16"\n')
    assert stored(site) == [(1, "A", "OUT")]


@pytest.mark.parametrize(("first", "second"), [(1, 2), (2, 1), (1, 1)])
def test_rows_that_a_crash_left_do_not_pass_for_the_next_files(site, monkeypatch, first, second):
    monkeypatch.setattr(ledger, "SMALL_BYTES", 250)
    path = send(site, "A", copies=first)
    with monkeypatch.context() as crashed:
        crashed.setattr(Ledger, "save", lambda self: None)
        ingest(site, EDI)
    path.unlink()
    send(site, "B", copies=second)
    assert stored(site) == [(1, "B", "OUT")] * second


def test_a_release_of_a_whole_bill_stays_with_its_own_file(site):
    for name, subject in enumerate(["RFF+BM:B1", "EQD+CN+A", "RFF+BM:B2", "EQD+CN+B"]):
        drop(site, str(name), interchange(message("CUSRES", "BGM+962", "GIS+4", subject)), "edi")
    assert stored(site) == [(1, None, "CR"), (2, "A", "CR"), (3, None, "CR"), (4, "B", "CR")]
