"""Where X12's 315, 322 and 350 keep each fact."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from stdnum import iso6346

from quayline.feeds.edi.events import Events, Facts, kilograms, locode
from quayline.feeds.edi.groups import Groups, Subjects, bare_groups
from quayline.feeds.edi.messages import Messages
from quayline.feeds.edi.moments import dated_moments
from quayline.feeds.edi.segments import NONE, beside, each, is_given, is_in, is_true, where

TRANSACTION_SETS = ("315", "322", "350")
_IS_EMPTY = {"E": True, "L": False}
_STEM = re.compile(r"[A-Z]{4}[0-9]{6}")


def read_x12(block: Messages, message_type: str, chosen: np.ndarray, events: Events) -> None:
    segments = block.segments
    groups = Groups(block, chosen, [segments.find(tag) for tag in ("P4", "X4", "N7")])
    equipment = groups.within(segments.find("N7"))
    bare = bare_groups(groups, groups.owners(equipment))
    boxes = groups.owners(equipment[~is_in(segments.value(equipment, 11), "CH")])
    holders = np.append(boxes, bare)
    subjects = Subjects(block, groups, np.append(boxes, np.full(len(bare), NONE)), holders)

    read_status = {"315": _ocean_status, "322": _terminal_activity, "350": _customs_status}
    facts = _shared(subjects, events)
    own = read_status[message_type](subjects)
    facts |= {name: pc.coalesce(value, facts.get(name, value)) for name, value in own.items()}
    facts["event"] = events.look_up(message_type, facts["sender"], facts["code"])
    day, time = facts.pop("day"), facts.pop("time")
    zone = facts.pop("zone", pa.nulls(len(day), pa.string()))
    facts["occurred_at"] = dated_moments(events.zone, day, time, zone)
    facts["written_time"] = beside(" ", day, time, zone)
    facts["is_day_only"] = time.is_null()

    referred = segments.value(subjects.first("N9", "EQ"), 2)
    numbers = facts["container_number"]
    stems = (pc.utf8_slice_codeunits(own, 0, 10) for own in (numbers, referred))
    is_same = pc.equal(*stems)
    events.notes.warn(
        "N9*EQ names another box than the status, whose own is used",
        subjects.numbers[is_true(pc.invert(is_same))],
    )
    is_fuller = pc.and_(is_same, pc.less(pc.binary_length(numbers), 11))
    numbers = pc.coalesce(pc.if_else(is_fuller, referred, numbers), numbers, referred)
    facts["container_number"] = each(_with_check_digit, numbers)
    events.add(message_type, subjects.numbers, facts)


def _number(prefix: str, serial: str, check_digit: str = "") -> str | None:
    """X12 splits a box's number in three, and may drop the serial's leading zeros."""
    if not serial.isdigit():
        return serial or None
    return prefix + (serial if len(serial) > 6 else serial.zfill(6) + check_digit)


def _with_check_digit(number: str) -> str | None:
    """Other senders give all eleven characters, and their events must meet."""
    return number + iso6346.calc_check_digit(number) if _STEM.fullmatch(number) else number or None


def _place(qualifier: str, code: str) -> str | None:
    return locode(code) if qualifier == "UN" or (not qualifier and len(code) == 5) else None


def _shared(subjects: Subjects, events: Events) -> Facts:
    block, segments = subjects.block, subjects.block.segments
    value = segments.value
    envelope, group = (
        own[subjects.messages] for own in (block.interchanges, block.functional_groups)
    )
    box, ship, here = subjects.first("N7"), subjects.first("Q2"), subjects.first("R4", "5")
    bills = subjects.groups.within(segments.find("N9", "BM", "MB", "OB"))

    def port(*functions: str) -> pa.Array:
        at = subjects.first("R4", *functions)
        return each(_place, value(at, 2), value(at, 3))

    loaded = port("L")
    is_gross = is_in(value(box, 4), "G")
    return {
        "sender": pc.coalesce(value(envelope, 6), value(group, 2)),
        "sent_at": pc.coalesce(
            dated_moments(events.zone, value(group, 4), value(group, 5)),
            dated_moments(events.zone, value(envelope, 9), value(envelope, 10)),
        ),
        "container_number": each(_number, value(box, 1), value(box, 2), value(box, 18)),
        "iso_type": value(box, 22),
        "is_empty": each(_IS_EMPTY.get, value(subjects.first("W2"), 5), gives=pa.bool_()),
        # Pounds, unless it says otherwise.
        "weight_kg": each(
            kilograms,
            where(is_gross, value(box, 3)),
            value(box, 17).fill_null("L"),
            gives=pa.float64(),
        ),
        "bill_of_lading": subjects.joined(" ", bills, value(bills, 2)),
        "carrier": pc.coalesce(value(subjects.first("N9", "SCA"), 2), value(box, 12)),
        "owner_text": value(subjects.first("N1", "CN"), 2),
        "vessel_id": value(ship, 1),
        "vessel_name": value(ship, 13),
        "voyage": value(ship, 9),
        "location": pc.coalesce(port("5"), value(here, 3), value(here, 4)),
        "load_port": loaded,
        "discharge_port": port("D", "1"),
        "origin_country": pc.utf8_slice_codeunits(pc.coalesce(port("R"), loaded), 0, 2),
    }


def _ocean_status(subjects: Subjects) -> Facts:
    segments = subjects.block.segments
    value, status, repeated = segments.value, subjects.first("B4"), subjects.first("SG")
    here = subjects.first("R4", "5")
    timed_here = np.where(np.isin(here + 1, segments.find("DTM", "140", "152")), here + 1, NONE)
    is_dated = is_given(value(status, 4))

    def timed(own: int, in_repeat: int, at_place: int) -> pa.Array:
        elsewhere = pc.coalesce(value(repeated, in_repeat), value(timed_here, at_place))
        return where(is_dated, value(status, own), elsewhere)

    day, time = timed(4, 4, 2), timed(5, 5, 3)
    # B4 has no zone, but the place's own time has, where it repeats that of the status.
    at_place = beside("", value(timed_here, 2), value(timed_here, 3))
    minutes = (pc.utf8_slice_codeunits(own, 0, 12) for own in (beside("", day, time), at_place))
    place = each(_place, value(status, 12), value(status, 11))
    unnamed = where(here == NONE, pc.coalesce(value(status, 11), value(status, 6)))
    return {
        "code": pc.coalesce(value(status, 3), value(repeated, 1)),
        "day": day,
        "time": time,
        "zone": where(pc.equal(*minutes), value(timed_here, 4)),
        "container_number": each(_number, value(status, 7), value(status, 8), value(status, 13)),
        "iso_type": value(status, 10),
        "is_empty": each(_IS_EMPTY.get, value(status, 9), gives=pa.bool_()),
        "location": pc.coalesce(place, unnamed),
    }


def _terminal_activity(subjects: Subjects) -> Facts:
    value, status = subjects.block.segments.value, subjects.first("Q5")
    return {
        "code": value(status, 1),
        "day": value(status, 2),
        "time": value(status, 3),
        "zone": value(status, 4),
        "location": where(subjects.first("R4", "5") == NONE, value(status, 6)),
    }


def _customs_status(subjects: Subjects) -> Facts:
    value, status, ship = subjects.block.segments.value, subjects.first("X4"), subjects.first("M10")
    unlisted = np.where(subjects.boxes == NONE, status, NONE)
    return {
        "code": value(status, 7),
        "day": value(status, 5),
        "time": value(status, 6),
        "container_number": each(_number, value(unlisted, 11), value(unlisted, 12)),
        "bill_of_lading": value(status, 1),
        "carrier": value(ship, 1),
        "vessel_id": value(ship, 4),
        "vessel_name": value(ship, 5),
        "voyage": value(ship, 6),
    }
