"""The simulated boxes as a port hears of them: seven senders' raw files, with real faults.

A box's faults follow from its number, so a message is the same whenever the demo is written.
"""

import json
import textwrap
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from quayline.demo.boxes import simulate_boxes
from quayline.demo.quay import TIMEZONE
from quayline.demo.timeline import Timeline
from quayline.files import replacing
from quayline.site import Site

PORT, ELSEWHERE = "XXDEM", "XXHUB"
DRIVER = "LI SIMULATED"
MANIFEST_LEAD, ORDER_LEAD = timedelta(days=4), timedelta(hours=12)
CORRECTION_DELAY = timedelta(minutes=20)
SETTINGS = f"""\
[edi]
places = ["{PORT}"]

# The customs office has a status of its own for a release after inspection.
[edi.codes.CUSTOMS]
CUSRES = {{ "R2/ZZZ/ZZZ" = "CR" }}
"""
_RELEASES = str.maketrans({mark: f"?{mark}" for mark in "?+:'"})

# A row of ``simulate_boxes``, with its call's ship and its times on the port's clock.
Box = Any


class Message(NamedTuple):
    sender: str
    sent_at: datetime
    text: str


def write(site: Site, timeline: Timeline) -> None:
    boxes = simulate_boxes(timeline.calls, timeline.now, timeline.years, timeline.seed)
    write_edi_files(boxes, timeline.calls, site.inbox / "edi", timeline.now)


def write_edi_files(
    boxes: pd.DataFrame, calls: pd.DataFrame, folder: Path, now: pd.Timestamp
) -> None:
    """Write what has been sent by ``now``, in a file for each sender and quarter."""
    ships = calls[["call_id", "vessel_name", "imo", "berthed_at"]]
    known = boxes.merge(ships, on="call_id").astype(object)
    for name in known.filter(regex="_at$"):
        local = pd.to_datetime(known[name]).dt.tz_convert(TIMEZONE).dt.tz_localize(None)
        known[name] = pd.Series(local.to_numpy("datetime64[s]").tolist(), dtype=object)
    clock = now.tz_convert(TIMEZONE).tz_localize(None).to_pydatetime()
    files = defaultdict(list)
    for message in _messages(list(known.where(known.notna(), None).itertuples())):
        if message.sent_at <= clock:
            sent = message.sent_at
            files[message.sender, f"{sent.year}q{(sent.month + 2) // 3}"].append(message)
    for (sender, quarter), messages in files.items():
        form = _FORMS[sender]
        messages.sort(key=lambda message: message.sent_at)
        with replacing(folder / f"{sender.lower()}_{quarter}.{form.suffix}") as draft:
            draft.write_bytes(form.save([message.text for message in messages]).encode())


def _wrapped(texts: list[str]) -> str:
    text = "".join(texts)
    return "".join(f"{text[start : start + 80]}\r\n" for start in range(0, len(text), 80))


def _behind_a_header(texts: list[str]) -> str:
    return "\n".join(["$$ MAILBOX DEMO PORT", *texts])


@dataclass(frozen=True)
class _Form:
    suffix: str = "edi"
    save: Callable[[list[str]], str] = "\n".join


_FORMS = {
    "MANIFESTS": _Form(save=_wrapped),
    "ORDERS": _Form(),
    "TERMINAL": _Form(),
    "CUSTOMS": _Form("txt", _behind_a_header),
    "HAULIERS": _Form(),
    "TRACKING": _Form("x12"),
    "VISIBILITY": _Form("json", lambda texts: f"[{', '.join(texts)}]"),
}


def _grouped(boxes: Iterable[Box], key: Callable[[Box], object]) -> Iterable[list[Box]]:
    groups = defaultdict(list)
    for box in boxes:
        groups[key(box)].append(box)
    return groups.values()


def _luck(name: str) -> int:
    """Return a number below 1,000."""
    return zlib.crc32(name.encode()) % 1_000


def _messages(boxes: list[Box]) -> Iterator[Message]:
    for aboard in _grouped(boxes, lambda box: box.call_id):
        bills = list(_grouped(aboard, lambda box: box.bill_number))
        yield _manifest(bills)
        for bill in bills:
            yield from _papers(bill)
    for box in boxes:
        yield from _moves(box)


def _minute(moment: datetime) -> str:
    return f"{moment.year}{moment.month:02d}{moment.day:02d}{moment.hour:02d}{moment.minute:02d}"


def _text(text: str, width: int) -> str:
    """Cut a text into an element's pieces, mid-word if need be."""
    pieces = (text[start : start + width] for start in range(0, len(text), width))
    return ":".join(piece.translate(_RELEASES) for piece in pieces)


def _edifact(sender: str, sent_at: datetime, kind: str, body: str, miscount: int = 0) -> Message:
    sent, count = _minute(sent_at), body.replace("??", "").replace("?'", "").count("'") + 2
    return Message(
        sender,
        sent_at,
        f"UNB+UNOY:4+{sender}+DEMOPORT+{sent[:8]}:{sent[8:]}+1'UNH+1+{kind}:D:00B:UN'{body}"
        f"UNT+{count + miscount}+1'UNZ+1+1'",
    )


def _ship(box: Box) -> str:
    name = box.vessel_name.translate(_RELEASES)
    return f"TDT+20+{box.call_id}+1++{box.carrier}:172+++{box.imo or ''}:146::{name}'"


def _equipment(box: Box) -> str:
    return f"EQD+CN+{box.container_number}+{box.iso_type}:102:5++3+5'"


def _manifest(bills: list[list[Box]]) -> Message:
    first = bills[0][0]
    body = [f"BGM+85+{first.call_id}+9'{_ship(first)}"]
    for bill in bills:
        body += [f"{_equipment(box)}MEA+AAE+G+KGM:{box.weight_kg:.0f}'" for box in bill]
    for number, bill in enumerate(bills, start=1):
        box = bill[0]
        owner = f"+++{_text(box.owner_text, 35)}'"
        is_to_order = _luck(box.bill_number) < 80 and box.owner_text[:2] not in ("TO", "SA")
        body += [
            f"CNI+{number}'RFF+BM:{box.bill_number}'LOC+27+{box.origin_country}'LOC+11+{PORT}'",
            f"NAD+CN+++TO ORDER'NAD+N1{owner}" if is_to_order else f"NAD+CN{owner}",
            f"GID+1'FTX+AAA+++{_text(box.cargo_text, 70)}'",
            *(f"SGP+{own.container_number}'" for own in bill),
            f"CST++{box.hs_code}'" if box.hs_code else "",
        ]
    return _edifact("MANIFESTS", first.berthed_at - MANIFEST_LEAD, "CUSCAR", "".join(body))


def _papers(bill: list[Box]) -> Iterator[Message]:
    first, luck = bill[0], _luck(bill[0].bill_number)
    reference = f"RFF+BM:{first.bill_number}'"
    due = "".join(f"{_equipment(box)}DTM+400:{_minute(box.due_at)}:203'" for box in bill)
    order = f"BGM+129+{first.bill_number}+9'{reference}{due}"
    yield _edifact("ORDERS", first.berthed_at - ORDER_LEAD, "COREOR", order)

    released = first.customs_released_at
    status = "R2:ZZZ:ZZZ" if luck % 25 == 0 else "4"
    # Most releases name only the bill.
    named = "".join(f"EQD+CN+{box.container_number}'" for box in bill if luck % 3 == 0)
    response = f"BGM+962+{first.bill_number}+11'DTM+58:{_minute(released)}:203'GIS+{status}'"
    yield _edifact("CUSTOMS", released, "CUSRES", response + named + reference)


def _moves(box: Box) -> Iterator[Message]:
    luck, number = _luck(box.container_number), box.container_number
    train = f"TDT+30+{box.run_id.translate(_RELEASES)}+2+25'" if box.run_id else ""
    report = (
        f"BGM+44+D{number}+9'{_ship(box)}LOC+11+{PORT}:139:6'{_equipment(box)}"
        f"RFF+BM:{box.bill_number}'DTM+203:{_minute(box.in_at)}:203'{train}"
    )
    # For a few boxes only the carrier reports the discharge. For some it repeats the terminal.
    if luck >= 10 or train:
        yield _edifact("TERMINAL", box.in_at, "COARRI", report, miscount=luck % 100 == 0)
    if luck < 60:
        yield _status(box, "UV", box.in_at, PORT)
        yield _status(box, "UV", box.in_at - timedelta(days=6), ELSEWHERE)

    if box.pickup_advised_at:
        truck = f"TDT+1++3+31+HAULIER+++D{luck:04d}:146::{DRIVER}'"
        advice = f"BGM+104+P{number}+9'{truck}{_equipment(box)}"
        yield _edifact("HAULIERS", box.pickup_advised_at, "COPINO", advice)

    def gate(sent_at: datetime, head: str, out_at: datetime) -> Message:
        body = f"BGM+36+{head}'{_equipment(box)}DTM+7:{_minute(out_at)}:203'LOC+165+{PORT}:139:6'"
        return _edifact("TERMINAL", sent_at, "CODECO", body)

    out_at, later = box.out_at, box.out_at + CORRECTION_DELAY
    if luck % 50 == 1:
        yield gate(out_at, f"G{number}+9", out_at - timedelta(minutes=7))
        yield gate(later, f"R{number}+5'RFF+ACW:G{number}", out_at)
    else:
        yield gate(out_at, f"G{number}+9", out_at)
    if luck % 50 == 2:
        yield gate(later, f"G{number}+7", out_at)
    if luck % 200 == 3 and out_at - box.in_at > timedelta(hours=3):
        mistaken = box.in_at + timedelta(hours=1)
        yield gate(mistaken, f"M{number}+9", mistaken)
        yield gate(mistaken + CORRECTION_DELAY, f"C{number}+1'RFF+ACW:M{number}", mistaken)
    if luck % 50 == 4:
        yield _tracked(box)


def _status(box: Box, code: str, moment: datetime, place: str) -> Message:
    """Return a 315 behind an ISA that is not padded, and with no check digit."""
    day, time, number = _minute(moment)[:8], _minute(moment)[8:], box.container_number
    segments = f"""\
        ISA*00* *00* *ZZ*TRACKING*ZZ*DEMOPORT*{day[2:]}*{time}*U*00401*1*0*T*>~
        GS*QO*TRACKING*DEMOPORT*{day}*{time}*1*X*004010~
        ST*315*1~
        B4***{code}*{day}*{time}**{number[:4]}*{number[4:10]}*L*{box.iso_type}*{place}*UN~
        N9*BM*{box.bill_number}~
        R4*D*UN*{PORT}~
        SE*5*1~
        GE*1*1~
        IEA*1*1~"""
    return Message("TRACKING", moment, textwrap.dedent(segments))


def _tracked(box: Box) -> Message:
    event = {
        "eventID": f"{box.bill_number}-{box.container_number}",
        "eventType": "EQUIPMENT",
        "eventClassifierCode": "ACT",
        "eventDateTime": pd.Timestamp(box.out_at, tz=TIMEZONE).tz_convert("UTC").isoformat(),
        "equipmentEventTypeCode": "GTOT",
        "equipmentReference": box.container_number,
        "emptyIndicatorCode": "LADEN",
        "eventLocation": {"UNLocationCode": PORT},
    }
    return Message("VISIBILITY", box.out_at, json.dumps(event))
