import hashlib
import shutil
import subprocess
import sys

from quayline import inbox
from quayline.datasets import raw
from quayline.expectations import check_latest
from quayline.feeds.vessel_calls import VESSEL_CALLS
from quayline.inbox import stray_files
from quayline.ingest import MOST_CRASHES, ingest
from quayline.lake import Lake
from tests.support import configure, drop, utc

A = "call_id,berthed_at\nA,2026-03-14 09:00\n"
B = "call_id,berthed_at\nB,2026-03-15 09:00\n"
MAPPED = '[[feeds.vessel_calls]]\ncolumns = { berthed_at = "%s" }\n'


def statuses(site):
    return [delivery.status for delivery in ingest(site, VESSEL_CALLS).ledger.deliveries]


def loaded(site, column="call_id"):
    deliveries = ingest(site, VESSEL_CALLS).ledger.deliveries
    parts = [delivery.part for delivery in deliveries if delivery.is_loaded]
    return Lake(site).read(raw(VESSEL_CALLS), parts)[column].tolist()


def test_rows_outlive_their_file_and_the_work_folder(site):
    path = drop(site, "export.csv", A)
    assert loaded(site) == ["A"]
    drop(site, "export.csv", B)
    assert loaded(site) == ["A", "B"]
    assert path.read_text() == B
    path.unlink()
    shutil.rmtree(site.work)
    assert loaded(site) == ["A", "B"]


def test_a_file_is_read_once_even_if_saved_again(site):
    drop(site, "export.csv", A)
    assert len(ingest(site, VESSEL_CALLS).read) == 1
    drop(site, "export.csv", A)
    again = ingest(site, VESSEL_CALLS)
    assert (again.read, len(again.ledger.deliveries), again.ledger.unseen()) == ([], 1, [])


def test_a_copy_under_another_name_is_a_duplicate_but_a_reverted_file_is_new(site):
    for text in (A, B):
        drop(site, "export.csv", text)
        ingest(site, VESSEL_CALLS)
    drop(site, "old/export.1.csv", A)
    drop(site, "export.csv", A)
    assert statuses(site) == ["accepted", "accepted", "duplicate", "accepted"]


def test_a_bad_file_is_refused_alone_until_it_is_gone(site):
    bad = drop(site, "bad.csv", "what,is\nthis,then\n")
    drop(site, "good.csv", A)
    for _ in range(2):
        [refusal] = ingest(site, VESSEL_CALLS).refusals
        assert refusal.startswith("inbox/vessel_calls/bad.csv: it has no column")
    bad.unlink()
    assert ingest(site, VESSEL_CALLS).refusals == []
    assert loaded(site) == ["A"]


def test_a_file_that_breaks_the_reader_is_refused_and_tried_again(site, monkeypatch):
    def run_out_of_memory(*arguments):
        raise MemoryError

    drop(site, "export.csv", A)
    with monkeypatch.context() as patch:
        patch.setattr("quayline.feeds.reading.read_table", run_out_of_memory)
        [refusal] = ingest(site, VESSEL_CALLS).refusals
    assert "export.csv: reading it failed with MemoryError" in refusal
    assert loaded(site) == ["A"]


def test_a_file_that_keeps_killing_the_process_is_refused_and_the_others_load(site):
    drop(site, "huge.csv", A)
    drop(site, "good.csv", B)
    dying = """
import os, sys
from quayline.feeds import FEEDS, reading
from quayline.ingest import MOST_CRASHES, ingest
from quayline.site import Site
reading.read_table = lambda *arguments: os.kill(os.getpid(), 9)
for _ in range(MOST_CRASHES):
    if not os.fork():
        ingest(Site.open(sys.argv[1]), FEEDS["vessel_calls"])
    assert os.wait()[1] == 9
"""
    subprocess.run([sys.executable, "-c", dying, site.root], check=True)
    [refusal] = ingest(site, VESSEL_CALLS).refusals
    assert f"huge.csv: {MOST_CRASHES} runs died" in refusal
    assert loaded(site) == ["B"]


def test_a_file_that_cannot_be_copied_or_whose_rejects_cannot_be_kept_is_refused_alone(site):
    drop(site, "uncopied.tsv", A + A)
    blocked = f"{hashlib.sha256((A + A).encode()).hexdigest()}.tsv"
    (site.store / "deliveries" / "vessel_calls" / blocked).mkdir(parents=True)
    drop(site, "rejects.csv", A + "X,soon\n")
    drop(site, "halves.jsonl", '{"\\ud800": 1, "berthed_at": "2026-03-14"}\n')
    drop(site, "good.csv", B)
    (site.store / "lake" / "rejected_rows" / "vessel_calls-000001.parquet").mkdir(parents=True)
    refused = {message.split(":")[0] for message in ingest(site, VESSEL_CALLS).refusals}
    assert {"inbox/vessel_calls/rejects.csv", "inbox/vessel_calls/uncopied.tsv"} <= refused
    assert loaded(site)[-1] == "B"


def test_a_file_that_is_still_being_written_waits_for_the_next_run(site, monkeypatch):
    path = drop(site, "export.csv", A[:-7])
    monkeypatch.setattr(inbox.time, "sleep", lambda seconds: path.write_text(A))
    done = ingest(site, VESSEL_CALLS)
    assert (done.read, done.refusals) == ([], [])
    assert "export.csv is still being written" in done.warnings[0]
    assert loaded(site, "berthed_at") == [utc("2026-03-14 00:00")]


def test_the_last_row_of_a_copy_that_stalled_goes_when_the_rest_arrives(site, monkeypatch):
    monkeypatch.setattr(inbox, "STILL_SECONDS", 0)
    whole = "berthed_at,call_id\n2026-03-14,A100\n2026-03-15,A200"
    drop(site, "export.csv", whole[:-2])
    assert loaded(site) == ["A100", "A2"]
    drop(site, "export.csv", whole)
    assert loaded(site) == loaded(site) == ["A100", "A200"]
    # A file that merely grows was whole before, and stands if the longer one is withdrawn.
    drop(site, "export.csv", whole + "\n2026-03-16,A300")
    assert statuses(site) == ["duplicate", "accepted", "accepted"]


def test_rejected_rows_are_counted_and_the_first_is_named(site):
    drop(site, "export.csv", A + "B,soon\n")
    done = ingest(site, VESSEL_CALLS)
    assert (done.read[0].rows_accepted, done.read[0].rows_rejected) == (1, 1)
    assert "export.csv: 1 of 2 rows rejected, first row 3: berthed_at 'soon'" in done.warnings[0]


def test_keys_that_repeat_within_a_file_are_noted(site):
    drop(site, "export.csv", A + "A,2026-03-14 10:00\n")
    assert ingest(site, VESSEL_CALLS).read[0].notes.startswith("1 rows repeat a key")


def test_changed_settings_read_stored_files_again(site):
    drop(site, "export.csv", A.replace("berthed_at", "ATB"))
    assert statuses(site) == ["refused"]
    (site.inbox / "vessel_calls" / "export.csv").unlink()
    assert loaded(configure(site, MAPPED % "ATB"), "berthed_at") == [utc("2026-03-14 00:00")]
    in_utc = configure(site, MAPPED % "ATB" + 'timezone = "UTC"')
    assert loaded(in_utc, "berthed_at") == [utc("2026-03-14 09:00")]


def test_a_new_mapping_for_a_new_layout_keeps_the_old_layouts_rows(site):
    drop(site, "export.csv", A.replace("berthed_at", "ATB"))
    ingest(configure(site, MAPPED % "ATB"), VESSEL_CALLS)
    drop(site, "export.csv", B.replace("berthed_at", "Alongside"))
    site = configure(site, MAPPED % "Alongside")
    assert loaded(site) == ["A", "B"]
    assert ingest(site, VESSEL_CALLS).refusals == []


def test_a_withdrawal_takes_rows_out_and_can_be_undone(site):
    drop(site, "a.csv", A)
    drop(site, "b.csv", B)
    assert loaded(configure(site, "[withdrawn]\nvessel_calls = [1]")) == ["B"]
    assert loaded(configure(site, "")) == ["A", "B"]


def test_withdrawing_a_delivery_that_has_not_come_is_an_error(site):
    drop(site, "a.csv", A)
    [refusal] = ingest(configure(site, "[withdrawn]\nvessel_calls = [1]"), VESSEL_CALLS).refusals
    assert "lists 1, which was no delivery" in refusal


def test_an_id_that_comes_again_for_a_call_a_year_later_is_warned_of(site):
    for name, text in {"2026.csv": A, "2027.csv": A.replace("2026", "2027")}.items():
        drop(site, name, text)
        ingest(site, VESSEL_CALLS)
    [failed] = [verdict for verdict in check_latest(site, VESSEL_CALLS) if not verdict.passed]
    assert failed.name == "days_moved_is_usual" and "365" in failed.finding

    ingest(configure(site, "[withdrawn]\nvessel_calls = [1]"), VESSEL_CALLS)
    assert all(verdict.passed for verdict in check_latest(site, VESSEL_CALLS))


def test_a_night_reads_no_old_delivery_and_a_quiet_one_writes_and_loads_nothing(site):
    def night(name, text):
        drop(site, name, text)
        [delivery] = ingest(site, VESSEL_CALLS).read
        return delivery, [own.name for own in check_latest(site, VESSEL_CALLS) if not own.passed]

    first, _ = night("1.csv", A)
    assert night("2.csv", B)[1] == []
    Lake(site).path(raw(VESSEL_CALLS), first.part).write_text("no longer Parquet")
    assert night("3.csv", A.replace("2026", "2027"))[1] == ["days_moved_is_usual"]

    quiet = """
import sys
from quayline.expectations import check_latest
from quayline.feeds import FEEDS
from quayline.ingest import ingest
from quayline.site import Site
site = Site.open(sys.argv[1])
for feed in FEEDS.values():
    ingest(site, feed)
    check_latest(site, feed)
assert "great_expectations" not in sys.modules
"""
    before = {path: path.stat().st_mtime_ns for path in site.store.rglob("*")}
    subprocess.run([sys.executable, "-c", quiet, site.root], check=True)
    assert {path: path.stat().st_mtime_ns for path in site.store.rglob("*")} == before


def test_a_withdrawn_file_stays_withdrawn_under_another_name(site):
    drop(site, "a.csv", A)
    drop(site, "copy of a.csv", A)
    assert loaded(configure(site, "[withdrawn]\nvessel_calls = [1]")) == []


def test_unfinished_and_misplaced_files_are_not_read(site):
    for name in ("a.csv.part", "~$a.xlsx", ".hidden/a.csv"):
        drop(site, name, A)
    (site.inbox / "calls.csv").write_text(A)
    assert statuses(site) == []
    assert stray_files(site) == ["calls.csv"]


def test_expectations_warn_of_an_implausible_file_until_a_sound_one_comes(site):
    def failures(length):
        drop(site, "a.csv", f"call_id,berthed_at,length_m\nA,2026-03-14,{length}\n")
        ingest(site, VESSEL_CALLS)
        first, again = (check_latest(site, VESSEL_CALLS) for _ in range(2))
        assert first == again
        return {verdict.name: verdict.finding for verdict in first if not verdict.passed}

    assert failures(19_950) == {"length_m_is_usual": "1 of 1 values are unusual, such as 19,950."}
    assert failures(199.5) == {}
