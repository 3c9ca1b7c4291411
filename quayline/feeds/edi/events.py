"""What the three standards share: from the facts of a message to accepted and rejected rows."""

import json
import re
from dataclasses import dataclass, field
from datetime import tzinfo
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from quayline.datasets import raw
from quayline.feeds.declared.edi import EDI
from quayline.feeds.edi.codes import MANIFESTS, Codes
from quayline.feeds.edi.notes import DESCRIBED, WITHOUT_EVENT, Notes
from quayline.feeds.edi.segments import each, is_given, is_in, is_true, where

SCHEMA = pa.schema([raw(EDI).schema.field(name) for name in EDI.column_names])
_OF_SINGLE_BOXES = ("COARRI", "CODECO", "322")
_SHOWN = ("sender", "container_number", "bill_of_lading", "code")
# Bytes that could not be decoded, or UTF-8 that was declared as Latin-1.
_GARBLED = r"\x{fffd}|[\xc2-\xef][\x80-\xbf]"
_LOCODE = re.compile(r"[A-Z]{2}[A-Z][A-Z2-9]{2}")
_KILOGRAMS = {
    **dict.fromkeys(("", "KGM", "KG", "KGS", "K"), 1.0),
    **dict.fromkeys(("LBR", "LB", "LBS", "L"), 0.45359237),
    **dict.fromkeys(("TNE", "TON", "E"), 1000.0),
}

Facts = dict[str, pa.Array]
# The message's number, the reason, and what identifies the row as JSON.
Reject = tuple[int, str, str]


def locode(place: str) -> str | None:
    """Return the UN/LOCODE with which a place's code begins, as in "IDJKT45"."""
    found = _LOCODE.match(place.upper().replace(" ", ""))
    return found[0] if found else None


def kilograms(weight: str, unit: str) -> float | None:
    try:
        kg = float(weight.replace(",", ".")) * _KILOGRAMS[unit.upper()]
    except (ValueError, KeyError):
        return None
    return round(kg, 1) if 0 < kg < 1e6 else None


@dataclass
class Events:
    """Collects rows, a batch at a time, and notes what it leaves out."""

    codes: Codes
    zone: tzinfo
    notes: Notes = field(default_factory=Notes)
    _rows: list[tuple[np.ndarray, pa.Table]] = field(default_factory=list)
    _rejects: list[Reject] = field(default_factory=list)

    def look_up(self, message_type: str, senders: pa.Array, codes: pa.Array) -> pa.Array:
        return each(partial(self.codes.event, message_type), senders, codes)

    def add(self, message_type: str, numbers: np.ndarray, facts: Facts) -> None:
        """Take rows with any of the feed's columns, and the ``written_time`` of each."""
        count = len(numbers)
        facts["message_type"] = pa.repeat(message_type, count)
        facts["container_number"] = _without(" ./-", facts["container_number"])
        facts["bill_of_lading"] = pc.ascii_upper(facts["bill_of_lading"])
        rows = pa.Table.from_arrays(
            [facts.get(own.name, pa.nulls(count, own.type)) for own in SCHEMA], schema=SCHEMA
        )
        has_event, is_kept = _sort_out(message_type, rows, facts["written_time"])
        events = where(has_event, facts["event"])
        rows = rows.set_column(SCHEMA.get_field_index("event"), "event", events)
        if len(bad := np.flatnonzero(has_event & ~is_kept)):
            told = pa.table(facts).select(["message_type", "event", "written_time", *_SHOWN])
            for number, row in zip(numbers[bad].tolist(), told.take(bad).to_pylist(), strict=True):
                self._reject_row(number, row)
        is_left_out, is_described = ~has_event & ~is_kept, ~has_event & is_kept
        codes = facts["code"].filter(pa.array(is_left_out)).fill_null("(no code)")
        self.notes.count(WITHOUT_EVENT, codes, numbers[is_left_out], f"{message_type} ")
        self.notes.count(
            DESCRIBED, facts["message_type"][: is_described.sum()], numbers[is_described]
        )
        rows, numbers = rows.filter(pa.array(is_kept)), numbers[is_kept]
        for name in ("owner_text", "cargo_text", "vessel_name"):
            is_garbled = is_true(pc.match_substring_regex(rows[name], _GARBLED))
            self.notes.warn(
                "text is not in its declared encoding; set `encoding`", numbers[is_garbled]
            )
        self._rows.append((numbers, rows))

    def _reject_row(self, number: int, row: dict[str, str | None]) -> None:
        what = f"{row['message_type']} {row['event']}"
        may_go_by_bill = row["bill_of_lading"] and row["message_type"] not in _OF_SINGLE_BOXES
        if not (row["container_number"] or may_go_by_bill):
            reason = f"{what} names no container"
        elif written := row["written_time"]:
            reason = f"{what} has {written[:40]!r}, which is not a time between 1971 and 2099"
        else:
            reason = f"{what} has no time"
        self.reject(number, reason, {name: row[name] for name in _SHOWN})

    def reject(self, number: int, reason: str, about: dict[str, str | None]) -> None:
        """``about`` must hold no raw segment, since any may name a driver."""
        cells = {name: value[:80] for name, value in about.items() if value}
        self._rejects.append((number, reason, json.dumps(cells, ensure_ascii=False)))

    def take(self) -> tuple[pa.Table, np.ndarray, list[Reject]]:
        """Return the rows since the last call, their messages' numbers, and the rejects."""
        rows = pa.concat_tables([SCHEMA.empty_table(), *(table for _, table in self._rows)])
        numbers = np.concatenate([np.empty(0, int), *(numbers for numbers, _ in self._rows)])
        if (np.diff(numbers) < 0).any():
            order = np.argsort(numbers, kind="stable")
            rows, numbers = rows.take(order), numbers[order]
        rejects, self._rows, self._rejects = sorted(self._rejects), [], []
        return rows, numbers, rejects


def _sort_out(message_type: str, rows: pa.Table, times: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """Return which rows are events, and which rows are kept. An event that is not is rejected."""
    has = {name: is_given(rows[name]) for name in rows.column_names}
    is_cancel = is_in(rows["message_function"], "cancel")
    has_subject = has["container_number"]
    if message_type not in _OF_SINGLE_BOXES:
        has_subject = has_subject | has["bill_of_lading"]
    is_undated_order = (message_type == "COREOR") & has["event"] & ~is_given(times) & ~is_cancel
    # An order with no expiry still says whose the goods are.
    describes = is_undated_order | (message_type in MANIFESTS)
    is_event = has["event"] & ~is_undated_order
    # A cancellation may say no more than which message it withdraws, or which box.
    withdraws = (
        np.where(has_subject, is_event | describes | ~has["code"], has["document_id"])
        | has["replaces_id"]
    )
    reports = has_subject & np.where(is_event, has["occurred_at"], describes)
    return is_event, np.where(is_cancel, withdraws, reports)


def _without(characters: str, values: pa.Array) -> pa.Array:
    for character in characters:
        values = pc.replace_substring(values, character, "")
    return pc.ascii_upper(values)
