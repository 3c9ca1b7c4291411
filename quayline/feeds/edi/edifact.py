"""Where EDIFACT's container, customs and cargo messages keep each fact."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from quayline.feeds.edi.codes import MANIFESTS
from quayline.feeds.edi.events import Events, Facts, kilograms, locode
from quayline.feeds.edi.groups import Groups, Subjects, bare_groups
from quayline.feeds.edi.messages import Messages
from quayline.feeds.edi.moments import dated_moments, edifact_moments
from quayline.feeds.edi.segments import (
    NO_TEXT,
    NONE,
    Segments,
    beside,
    each,
    first_found,
    gathered,
    is_in,
    is_true,
    latest,
    pick,
    where,
)

# DTM's qualifiers for the time of the event, best first.
TIMES = {
    "COARRI": ("203", "7", "420", "403"),
    "CODECO": ("7", "203", "ACT", "181"),
    "COPINO": (),
    "CUSRES": ("58", "204", "9"),
    "COREOR": ("400", "36"),
    "IFTSTA": ("334", "7"),
    **dict.fromkeys(MANIFESTS, ()),
}
# These take effect as they are sent, unless they give another time.
_TIMED_BY_SENDING = ("COPINO", "CUSRES")
_FUNCTIONS = {
    **dict.fromkeys(("", "9", "2", "22"), "original"),
    **dict.fromkeys(("4", "5"), "replace"),
    **dict.fromkeys(("1", "3"), "cancel"),
    **dict.fromkeys(("7", "31"), "duplicate"),
}
_CATEGORIES = {"1": "domestic", "9": "domestic", "2": "export", "3": "import", "6": "transhipment"}
_IS_EMPTY = {"4": True, "5": False, "7": False, "8": False}
_MODES = {"1": "vessel", "2": "rail", "3": "truck", "8": "barge"}
_MEANS = {"25": "rail", "31": "truck"}
_BILLS = ("BM", "MB", "BH")
_BILL_STAND_INS = {"CUSCAR": ("AAA", "AAM"), "CUSRES": ("XC", "AAS", "UCN")}
_UN_ECE = "6"
_NOBODY = r"(?i)^[[:punct:] ]*(TO +(THE +)?ORDER|ORDER[[:punct:] ]*$|SAME +AS\b|$)"


def read_edifact(block: Messages, message_type: str, chosen: np.ndarray, events: Events) -> None:
    segments = block.segments
    subjects, numbers, goods = _subjects(block, message_type, chosen)
    facts = _document(subjects, events) | _box(subjects) | _voyage(subjects)
    facts |= _cargo(subjects, message_type, goods) | {"container_number": numbers}
    facts["code"] = _code(subjects, message_type, facts)
    facts["event"] = (
        pa.nulls(len(numbers), pa.string())
        if message_type in MANIFESTS
        else events.look_up(message_type, facts["sender"], facts["code"])
    )
    facts |= _places(subjects, message_type, facts["event"])

    dated = segments.filled(segments.find("DTM", *TIMES[message_type], ""), 1, 2)
    qualifiers = segments.value(dated, 1)
    choices = [subjects.nearest(dated[is_in(qualifiers, own)]) for own in TIMES[message_type]]
    time = first_found(np.full(len(numbers), NONE), *choices)
    written = facts["written_time"] = segments.value(time, 1, 2)
    facts["occurred_at"] = edifact_moments(events.zone, written, segments.value(time, 1, 3))
    facts["is_day_only"] = pc.less_equal(pc.binary_length(written), 8)
    if message_type in _TIMED_BY_SENDING:
        facts["occurred_at"] = where(time == NONE, facts["sent_at"], facts["occurred_at"])
    if message_type == "COARRI":
        _check_direction(subjects, facts["event"], events)
    events.add(message_type, subjects.numbers, facts)


def _groups(block: Messages, message_type: str, chosen: np.ndarray) -> Groups:
    segments = block.segments
    inner = segments.find("STS") if message_type == "IFTSTA" else np.array([], int)
    if message_type == "CUSCAR":
        # A bill's group opens at its first reference after the consignment or the last goods.
        bills = segments.find("RFF", *_BILLS, *_BILL_STAND_INS["CUSCAR"])
        since = latest(segments.any_of("CNI", "GID"), bills)
        inner = bills[since > latest(np.union1d(bills, segments.any_of("EQD", "UNH")), bills - 1)]
    outer = segments.find("DOC" if message_type == "CUSRES" else "CNI")
    return Groups(block, chosen, [outer, inner, segments.any_of("GID", "EQD")])


def _subjects(
    block: Messages, message_type: str, chosen: np.ndarray
) -> tuple[Subjects, pa.Array, pd.DataFrame]:
    """Return the subjects, their container numbers, and the ``item``s of goods in each ``row``."""
    segments, groups = block.segments, _groups(block, message_type, chosen)
    equipment = groups.within(segments.find("EQD", "CN"))
    boxes, numbers = groups.owners(equipment), segments.value(equipment, 2)
    holders = boxes
    placed = groups.within(segments.find("SGP"))
    goods = pd.DataFrame({"row": [], "item": []}, dtype=int)
    if len(placed) and message_type != "IFTSTA":
        boxes, holders, numbers, goods = _place_goods(segments, groups, equipment, placed)

    # A chassis is no subject, but neither does its message speak of a whole bill.
    others = groups.owners(groups.within(segments.find("EQD")))
    bare = bare_groups(groups, np.concatenate([holders, others]))
    boxes, holders = np.append(boxes, np.full(len(bare), NONE)), np.append(holders, bare)
    numbers = pa.concat_arrays([numbers, pa.nulls(len(bare), pa.string())])

    # Goods that name no box are in every box beside them.
    loose = np.setdiff1d(groups.owners(groups.within(segments.find("GID"))), goods["item"])
    if len(loose):
        parents, firsts = np.unique(groups.parents[loose], return_index=True)
        first_item = np.full(groups.count, NONE)
        first_item[parents] = loose[firsts]
        around = np.where(groups.is_leaf[holders], groups.parents[holders], holders)
        has_own = np.isin(np.arange(len(holders)), goods["row"])
        holders = np.where(has_own, holders, first_found(first_item[around], holders))
    subjects = Subjects(block, groups, boxes, holders)
    if message_type in ("IFTSTA", "CUSRES"):
        numbers = pc.coalesce(numbers, segments.value(subjects.first("RFF", "EQ", "AAQ"), 1, 2))
    return subjects, numbers, goods


def _place_goods(
    segments: Segments, groups: Groups, equipment: np.ndarray, placed: np.ndarray
) -> tuple[np.ndarray, np.ndarray, pa.Array, pd.DataFrame]:
    """Give each box of each bill one row, whether EQD describes it, SGP names it, or both."""
    written = pa.concat_arrays([segments.value(equipment, 2), segments.value(placed, 1)])
    plain = pc.replace_substring(written, " ", "").fill_null("")
    codes = plain.dictionary_encode().indices.to_numpy().astype(np.int64)
    owners = groups.owners(np.append(equipment, placed))
    in_message = groups.messages[owners] * len(codes) + codes
    count = len(equipment)
    items, around = owners[count:], groups.parents[owners[count:]]
    _, firsts, rows = np.unique(around * len(codes) + codes[count:], True, True)

    known, described = np.unique(in_message[:count], return_index=True)
    match = pd.Index(known).get_indexer(in_message[count:][firsts])
    described = np.append(described, NONE)[match]
    alone = np.setdiff1d(np.arange(count), described)
    return (
        np.append(np.append(owners[:count], NONE)[described], owners[alone]),
        np.append(items[firsts], owners[alone]),
        written.take(np.append(count + firsts, alone)),
        pd.DataFrame({"row": rows, "item": items}),
    )


def _document(subjects: Subjects, events: Events) -> Facts:
    block, segments = subjects.block, subjects.block.segments
    head, envelope = subjects.first("BGM"), block.interchanges[subjects.messages]
    written = subjects.first("DTM", "137")
    written_at, format_code = (segments.value(written, 1, component) for component in (2, 3))
    # Of a bare day and an envelope's time, the latter puts corrections in order.
    has_time = pc.greater(pc.binary_length(written_at), 8)
    dated = edifact_moments(events.zone, written_at, format_code)
    posted = dated_moments(events.zone, *(segments.value(envelope, 4, c) for c in (1, 2)))
    is_other_day = pc.greater(pc.abs(pc.hours_between(dated, posted)), 24)
    is_better = pc.or_kleene(has_time, is_other_day)
    document = segments.value(head, 2)
    return {
        "sender": pc.coalesce(
            segments.value(envelope, 2), segments.value(subjects.first("NAD", "MS", "CA"), 2)
        ),
        "sent_at": pc.coalesce(pc.if_else(is_better, dated, posted), posted, dated),
        "message_function": each(_FUNCTIONS.get, segments.value(head, 3)),
        "document_id": where(~is_in(pc.utf8_ltrim(document, "0"), ""), document),
        "replaces_id": segments.value(subjects.first("RFF", "ACW"), 1, 2),
    }


def _box(subjects: Subjects) -> Facts:
    segments = subjects.block.segments
    box = np.append(subjects.groups.starts, NONE)[subjects.boxes]
    measures = segments.filled(segments.find("MEA", "AAE", "WT", "VGM"), 3, 2)
    kinds = segments.value(measures, 2).fill_null("G")
    weight = first_found(
        *(
            subjects.groups.own(measures[is_in(kinds, *own)])[subjects.boxes]
            for own in (["VGM"], ["G", "EGW", "AAB", "AET"])
        )
    )
    measured = segments.value(weight, 3, 2), segments.value(weight, 3)
    return {
        "iso_type": pc.ascii_upper(segments.value(box, 3)),
        "category": each(_CATEGORIES.get, segments.value(box, 5)),
        "is_empty": each(_IS_EMPTY.get, segments.value(box, 6), gives=pa.bool_()),
        "weight_kg": each(kilograms, *measured, gives=pa.float64()),
    }


def is_sea_leg(stage: str, mode: str, means: str) -> bool:
    """On any other leg, the name of the vehicle may be its driver's."""
    return stage == "20" and mode in ("", "1", "01", "10", "11") and means not in _MEANS


def _voyage(subjects: Subjects) -> Facts:
    segments = subjects.block.segments
    legs = subjects.groups.within(segments.find("TDT"))
    stage, mode, means = (segments.value(legs, element) for element in (1, 3, 4))
    is_sea = is_true(each(is_sea_leg, stage, mode, means, gives=pa.bool_()))
    modes = each(lambda mode, means: _MEANS.get(means) or _MODES.get(mode), mode, means)
    sea = subjects.nearest(legs[is_sea])
    train = subjects.nearest(legs[is_in(stage, "1", "30") & is_in(modes, "rail")])
    return {
        "carrier": pc.coalesce(
            segments.value(subjects.first("NAD", "CF"), 2),
            segments.value(sea, 5),
            segments.value(subjects.first("NAD", "CA"), 2),
        ),
        "voyage": segments.value(sea, 2),
        "vessel_id": segments.value(sea, 8),
        "vessel_name": segments.value(sea, 8, 4),
        "run_id": segments.value(train, 2),
    }


def _cargo(subjects: Subjects, message_type: str, goods: pd.DataFrame) -> Facts:
    segments, groups = subjects.block.segments, subjects.groups

    def references(*qualifiers: str) -> pa.Array:
        at = groups.within(segments.find("RFF", *qualifiers))
        return subjects.joined(" ", at, pc.replace_substring(segments.value(at, 1, 2), " ", ""))

    bills = [references(*_BILLS)]
    if message_type in _BILL_STAND_INS:
        bills.append(references(*_BILL_STAND_INS[message_type]))
    if tag := {"CUSCAR": "CNI", "IFTMCS": "BGM"}.get(message_type):
        bills.append(segments.value(subjects.first(tag), 2))

    notes = groups.within(segments.find("FTX", "AAA"))
    texts = _pieces(segments, notes, 4, 70, 512)
    cargo = subjects.joined(" ", notes, texts)
    if len(goods) > goods["row"].nunique():
        by_item = gathered(" ", texts, groups.owners(notes), groups.count)
        items = goods.assign(text=by_item.dictionary_encode().indices.take(goods["item"].values))
        items = items.drop_duplicates(["row", "text"])
        several = pick(by_item, items["item"].to_numpy()), items["row"].to_numpy()
        cargo = pc.coalesce(gathered("; ", *several, len(cargo)), cargo)

    products = segments.find("PIA")
    tariff = subjects.nearest(products[is_in(segments.value(products, 2, 2), "HS")])
    return {
        "bill_of_lading": pc.coalesce(*bills),
        "owner_text": _owner(subjects),
        "cargo_text": cargo,
        "hs_code": pc.coalesce(
            segments.value(tariff, 2),
            segments.value(subjects.first("RFF", "HS"), 1, 2),
            segments.value(subjects.first("CST"), 2),
        ),
    }


def _pieces(segments: Segments, at: np.ndarray, element: int, *widths: int) -> pa.Array:
    """Join an element's five pieces. One that fills its width was cut there, perhaps mid-word."""
    pieces = []
    for component in range(1, 6):
        piece = segments.verbatim(at, element, component)
        is_full = pc.is_in(pc.utf8_length(piece), pa.array(widths, pa.int32()))
        pieces.append(pc.if_else(is_full, piece, pc.binary_join_element_wise(piece, "", " ")))
    text = pc.ascii_trim_whitespace(beside("", *pieces))
    return where(~is_in(text, ""), text)


def _owner(subjects: Subjects) -> pa.Array:
    """Return the consignee or, where that is "to order", whoever is to be told."""
    segments, choices, as_written = subjects.block.segments, [], []
    for roles in (["CN"], ["IM"], ["N1", "NI"], ["BJ"]):
        at = subjects.groups.within(segments.find("NAD", *roles))
        # Element 3 goes on with the address.
        names = pc.coalesce(_pieces(segments, at, 4, 35), segments.value(at, 3))
        is_nobody = pc.match_substring_regex(names, _NOBODY).fill_null(True)
        choices.append(subjects.closest(at, where(is_nobody, NO_TEXT, names)))
        as_written.append(subjects.closest(at, names))
    return pc.coalesce(*choices, *as_written)


def _code(subjects: Subjects, message_type: str, facts: Facts) -> pa.Array:
    segments, head = subjects.block.segments, subjects.first("BGM")
    if message_type == "IFTSTA":
        return segments.value(subjects.first("STS"), 2)
    if message_type == "CUSRES":
        return _customs_statuses(subjects)
    if message_type == "COPINO":
        load = pc.if_else(facts["is_empty"].fill_null(False), "EMPTY", "FULL")
        box = beside(" ", load, pc.ascii_upper(facts["category"]))
        return beside(":", segments.value(head, 1), box)
    return beside(":", segments.value(head, 1), segments.value(head, 1, 4))


def _customs_statuses(subjects: Subjects) -> pa.Array:
    """A code of a national list keeps that list's name, as in "4/120/ZZZ": it need not release."""
    segments, found = subjects.block.segments, []

    def status(code: str, code_list: str, agency: str) -> str:
        is_international = agency == _UN_ECE or not (agency or code_list)
        return code if is_international else f"{code}/{code_list}/{agency}"

    for tag, element in (("GIS", 1), ("GEI", 2)):
        at = subjects.groups.within(segments.find(tag))
        parts = (segments.value(at, element, component) for component in (1, 2, 3))
        found.append(subjects.joined(":", at, each(status, *parts)))
    words = subjects.groups.within(segments.find("FTX", "AHN"))
    phrases = beside("=", segments.value(words, 4), segments.value(words, 4, 2))
    return beside(":", *found, subjects.joined(":", words, phrases))


def _port(code: str, code_list: str) -> str | None:
    """A terminal may name a gate or a yard here, which must not pass for another port."""
    return locode(code) if code_list == "139" or len(code) == 5 else None


def _places(subjects: Subjects, message_type: str, event: pa.Array) -> Facts:
    segments, groups = subjects.block.segments, subjects.groups

    def port(at: np.ndarray) -> pa.Array:
        return each(_port, segments.value(at, 2), segments.value(at, 2, 2))

    def of_ship(qualifier: str) -> np.ndarray:
        """A box's own ports are its journey's; those of the header are where the ship works."""
        in_header = groups.own(segments.find("LOC", qualifier))[groups.parents[subjects.holders]]
        return first_found(in_header, subjects.first("LOC", qualifier))

    if message_type == "IFTSTA":
        at = subjects.first("LOC", "175", "92", "165")
        location = pc.coalesce(port(at), segments.value(at, 2), segments.value(at, 2, 4))
    else:
        location = port(subjects.first("LOC", "165", "175"))
    if message_type == "COARRI":
        worked = np.where(is_in(event, "LOAD"), of_ship("9"), of_ship("11"))
        location = pc.coalesce(location, port(worked))
    loaded = port(subjects.first("LOC", "76", "9"))
    origin = pc.ascii_upper(segments.value(subjects.first("LOC", "27"), 2))
    return {
        "location": location,
        "load_port": loaded,
        "discharge_port": port(subjects.first("LOC", "11", "12", "60")),
        "origin_country": pc.utf8_slice_codeunits(pc.coalesce(origin, loaded), 0, 2),
    }


def _check_direction(subjects: Subjects, event: pa.Array, events: Events) -> None:
    """Warn where a report's code says discharge and the rest of its header says loading."""
    segments, groups = subjects.block.segments, subjects.groups
    header = groups.parents[subjects.holders]
    has_port = [groups.own(segments.find("LOC", own))[header] != NONE for own in ("11", "9")]
    ports = where(has_port[0] != has_port[1], where(has_port[0], "D", "L"))
    name, remark = subjects.first("BGM"), subjects.first("FTX", "OSI")

    def disagrees(event: str, name: str, remark: str, port: str) -> bool:
        named = "D" if re.search("(?i)disch|unload", name) else "L" * ("LOAD" in name.upper())
        return {"IN": "L", "LOAD": "D"}.get(event) in (named, remark, port)

    signs = segments.value(name, 1, 4), segments.value(remark, 3), ports
    events.notes.warn(
        "a COARRI's code and its header disagree on discharge or loading; see [edi.codes]",
        subjects.numbers[is_true(each(disagrees, event, *signs, gives=pa.bool_()))],
    )
