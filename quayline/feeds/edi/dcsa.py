"""DCSA Track & Trace events: 2.2's flat ones, 3.0's nested ones, and carriers' own spellings."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from quayline.errors import QuaylineError
from quayline.feeds.edi.events import Events, locode
from quayline.feeds.edi.json_values import MAX_DEPTH, TOO_DEEP, CutOffError, json_values
from quayline.feeds.edi.moments import iso_moments
from quayline.feeds.edi.segments import each

BATCH_EVENTS = 5_000
_SIGNS_OF_AN_EVENT = {"eventdatetime", "eventtype", "isretracted", "retractedeventid"}
_CATEGORIES = {"IMPORT": "import", "EXPORT": "export", "TRANSSHIPMENT": "transhipment"}
_IS_EMPTY = {"EMPTY": True, "LADEN": False}
# A depot, a customer's door or a freight station shares its UN/LOCODE with the port.
_OFF_TERMINAL = ("DEPO", "CLOC", "COFS")
_UNPRINTABLE = re.compile("[\x00-\x1f\ud800-\udfff]")


def dcsa_events(chunks: Iterable[str]) -> Iterator[dict[str, Any]]:
    """Yield a file's events, wherever they lie in it. ``CutOffError`` may follow the last."""
    has_events, is_empty = False, True
    try:
        for value in json_values(chunks):
            is_empty &= not value or (isinstance(value, dict) and value.get("events") == [])
            for event in _events(value):
                has_events = True
                yield event
    except CutOffError:
        if has_events:
            raise
        raise QuaylineError("it is cut off before its first event. Deliver it again.") from None
    if not has_events and not is_empty:
        raise QuaylineError("it is JSON, but holds no DCSA event: nothing has an eventDateTime.")


def read_dcsa(found: Iterable[dict[str, Any]], events: Events) -> Iterator[int]:
    """Add the events a batch at a time, and yield after each how many there have been."""
    rows: list[dict[str, str | None]] = []
    count = 0
    try:
        for count, event in enumerate(found, start=1):
            rows.append(_row(_fields(event)))
            if len(rows) == BATCH_EVENTS:
                _add(rows, count, events)
                yield count
    except CutOffError:
        events.reject(count + 1, "the JSON is cut off", {})
    _add(rows, count, events)
    yield count


def _events(value: Any, depth: int = 0) -> Iterator[dict[str, Any]]:
    if depth > MAX_DEPTH:
        raise QuaylineError(TOO_DEEP)
    if isinstance(value, dict):
        keys = set(map(str.lower, value))
        if keys & _SIGNS_OF_AN_EVENT or keys >= {"metadata", "payload"}:
            yield value
            return
        value = list(value.values())
    if isinstance(value, list):
        for member in value:
            yield from _events(member, depth + 1)


def _fields(event: dict[str, Any]) -> dict[str, str]:
    """Return each field by its lower-case name, alone and after its parent's. The outermost wins.

    References, which come as lists of a type and a value, go by their type: "trd" is the bills.
    """
    fields: dict[str, str] = {}
    level: list[tuple[str, Any]] = [("", event)]
    for _ in range(MAX_DEPTH):
        below: list[tuple[str, Any]] = []
        for parent, value in level:
            if isinstance(value, list):
                below += [(parent, member) for member in value]
            elif isinstance(value, dict):
                own = {}
                for key, member in value.items():
                    if isinstance(member, dict | list):
                        below.append((key.lower(), member))
                    elif member:
                        own[key.lower()] = own[f"{parent}.{key.lower()}"] = str(member).strip()
                if "reference" in parent:
                    _note_reference(own, fields)
                fields = own | fields
        if not (level := below):
            return fields
    raise QuaylineError(TOO_DEEP)


def _note_reference(own: dict[str, str], fields: dict[str, str]) -> None:
    kind = _first(own, "documentreferencetype", "referencetype", "typecode", "type") or ""
    value = _first(own, "documentreferencevalue", "referencevalue", "reference", "value")
    if kind.upper().startswith("TRD") and value:
        fields["trd"] = f"{fields.get('trd', '')} {value.replace(' ', '')}".strip()


def _first(fields: dict[str, str], *names: str) -> str | None:
    for name in names:
        if value := fields.get(name):
            return _UNPRINTABLE.sub(" ", value)
    return None


def _row(fields: dict[str, str]) -> dict[str, str | None]:
    def code(*names: str) -> str:
        return (_first(fields, *names) or "").upper()

    status, classifier = code("equipmenteventtypecode"), code("eventclassifiercode")
    if classifier not in ("", "ACT"):
        status = f"{classifier} {status}".strip() if status else ""
    elif status in ("DISC", "LOAD") and (mode := code("modeoftransport", "modeoftransportcode")):
        status = f"{status}:{mode}"
    place = code("eventlocation.unlocationcode", "unlocationcode", "eventlocation", "locationname")
    place = (locode(place) if len(place) == 5 else None) or place
    if (facility := code("facilitytypecode")) in _OFF_TERMINAL:
        place = f"{place} {facility}".strip()
    withdrawn = _first(fields, "retractedeventid")
    if code("isretracted") == "TRUE":
        withdrawn = _first(fields, "eventid")
    return {
        "code": status or (None if withdrawn else code("eventtype", "eventtypecode") or None),
        "container_number": _first(fields, "equipmentreference"),
        "written_time": _first(fields, "eventdatetime"),
        "sent_at": _first(fields, "eventupdateddatetime", "eventcreateddatetime"),
        "message_function": "cancel" if withdrawn else None,
        "document_id": _first(fields, "eventid"),
        "replaces_id": withdrawn,
        "sender": _first(fields, "originatingparty.partycode", "publisher.carriercode"),
        "bill_of_lading": _first(fields, "trd", "transportdocumentreference"),
        "location": place or None,
        "category": _CATEGORIES.get(code("movementtype"))
        or ("transhipment" if code("istransshipmentmove") == "TRUE" else None),
        "is_empty": code("emptyindicatorcode"),
        "iso_type": code("isoequipmentcode") or None,
        "carrier": _first(fields, "vesseloperatorcarriercode", "publisher.carriercode"),
        "vessel_id": _first(fields, "vesselimonumber", "vesselcallsignnumber", "vesselcallsign"),
        "vessel_name": _first(fields, "vesselname", "vessel.name"),
        "voyage": _first(
            fields, "importvoyagenumber", "carrierimportvoyagenumber", "carriervoyagenumber"
        ),
    }


def _add(rows: list[dict[str, str | None]], count: int, events: Events) -> None:
    if not rows:
        return
    facts = {name: pa.array([row[name] for row in rows], pa.string()) for name in rows[0]}
    facts["event"] = events.look_up("DCSA", facts["sender"], facts["code"])
    facts["occurred_at"] = iso_moments(events.zone, facts["written_time"])
    facts["is_day_only"] = pc.less_equal(pc.binary_length(facts["written_time"]), 10)
    facts["sent_at"] = iso_moments(events.zone, facts["sent_at"])
    facts["is_empty"] = each(_IS_EMPTY.get, facts["is_empty"], gives=pa.bool_())
    events.add("DCSA", np.arange(count - len(rows), count) + 1, facts)
    rows.clear()
