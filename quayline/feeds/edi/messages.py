"""From the tokenizer's segments to blocks of whole messages."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from quayline.errors import QuaylineError
from quayline.feeds.edi.notes import Notes
from quayline.feeds.edi.segments import NONE, Segments, is_in, is_true, latest, where
from quayline.feeds.edi.tokenizer import ELEMENT, TERMINATOR, tokenize

BLOCK_BYTES = 2**21
# Over ten times a report of 9,999 boxes, the most that the directories allow.
MAX_MESSAGE_BYTES = 2**25

_STARTS = tuple(TERMINATOR + tag + ELEMENT for tag in (b"UNH", b"ST"))
_ENVELOPES = ("UNB", "UNG", "ISA", "GS")
_TRAILERS = ("UNZ", "UNE", "IEA", "GE")
_SERVICE_TAG = re.compile(rb"\x1c(UN[BGHTEZ]|ISA|GS|ST|SE|GE|IEA)(?=[\x1c-\x1f])")
_WELL_NESTED = re.compile(
    rb"(?:UNHUNT|UNB(?:UNHUNT|UNG(?:UNHUNT)+UNE)+UNZ|ISA(?:GS(?:STSE)+GE)+IEA)+"
)


def standard_texts(chunks: Iterable[bytes], encoding: str | None) -> Iterator[bytes]:
    """Yield the tokenizer's text in UTF-8. ``encoding`` overrides each interchange's own."""
    for syntax, _, text in tokenize(chunks):
        if not text.isascii():
            decoded = text.decode(encoding or syntax.encoding, errors="replace")
            text = decoded.replace("\ufeff", "").encode()
        yield text


def count_if_whole(text: bytes) -> int:
    """Count a standard text's messages, or give 0 if any message or envelope is left open."""
    tags = _SERVICE_TAG.findall(TERMINATOR + text)
    return tags.count(b"UNH") + tags.count(b"ST") if _WELL_NESTED.fullmatch(b"".join(tags)) else 0


def _blocks(texts: Iterable[bytes]) -> Iterator[tuple[bytes, bool]]:
    """Yield text that ends where a message begins, and whether it is the last."""
    waiting, searched = bytearray(), 0
    for text in texts:
        waiting += text
        if len(waiting) - searched >= BLOCK_BYTES:
            end = 1 + max(waiting.rfind(start, max(searched - 1, 0)) for start in _STARTS)
            if (end or len(waiting)) > MAX_MESSAGE_BYTES:
                raise QuaylineError(
                    f"a message is longer than {MAX_MESSAGE_BYTES // 2**20} MiB. Split it."
                )
            if end:
                yield bytes(waiting[:end]), False
                del waiting[:end]
            searched = len(waiting)
    yield bytes(waiting), True


@dataclass(frozen=True)
class Messages:
    """A block's messages, with one entry of each array for each.

    Attributes:
        starts: Its UNH or ST.
        ends: Its UNT or SE or, if it is cut off, whatever came in their place.
        numbers: Its place in the file, from 1.
        interchanges: The UNB or ISA around it.
        functional_groups: The UNG or GS around it.
        headless: For each UNT or SE that ends no message, the number of the message after it.
        is_closed: Whether the block ends with an envelope's trailer.
    """

    segments: Segments
    starts: np.ndarray
    ends: np.ndarray
    is_whole: np.ndarray
    is_x12: np.ndarray
    types: pa.Array
    numbers: np.ndarray
    interchanges: np.ndarray
    functional_groups: np.ndarray
    headless: np.ndarray
    is_closed: bool

    def of_type(self, message_type: str) -> np.ndarray:
        is_standard = self.is_x12 == message_type.isdigit()
        return np.flatnonzero(is_in(self.types, message_type) & is_standard & self.is_whole)


def read_messages(texts: Iterable[bytes], notes: Notes) -> Iterator[Messages]:
    envelope, before, enclosed = b"", 0, 0
    for text, is_last in _blocks(texts):
        text = envelope + text
        segments = Segments(text or TERMINATOR)
        messages = _delimit(segments, before)
        before += len(messages.starts)
        enclosed = _check_counts(messages, enclosed, notes)
        envelope = _open_envelope(text, segments)
        if is_last and envelope:
            what = "an interchange has no UNZ or IEA, so the file may be cut off"
            notes.warn(what, np.array([before]))
        yield messages


def _open_envelope(text: bytes, segments: Segments) -> bytes:
    """Return the headers of the interchange and the group that are open at a block's end."""
    last = {tag: segments.find(tag).max(initial=NONE) for tag in (*_ENVELOPES, "UNZ", "IEA")}
    since = max(last[tag] for tag in ("UNB", "ISA", "UNZ", "IEA"))
    text = TERMINATOR + text
    starts = [
        max(text.rfind(TERMINATOR + tag.encode() + ELEMENT), 0) + 1
        for tag in sorted(_ENVELOPES, key=last.__getitem__)
        if last[tag] >= max(since, 0)
    ]
    return b"".join(text[start : text.index(TERMINATOR, start) + 1] for start in starts)


def _delimit(segments: Segments, before: int) -> Messages:
    starts, trailers = segments.any_of("UNH", "ST"), segments.any_of("UNT", "SE")
    limits = np.append(
        segments.any_of("UNH", "ST", "UNT", "SE", *_ENVELOPES, *_TRAILERS), segments.count
    )
    ends = limits[np.searchsorted(limits, starts, side="right")]
    is_x12 = np.isin(starts, segments.find("ST"))
    closed = latest(segments.any_of("UNZ", "IEA"), starts)
    interchanges = latest(segments.any_of("UNB", "ISA"), starts)
    groups = latest(segments.any_of("UNG", "GS"), starts)
    groups[groups < np.maximum(interchanges, closed)] = NONE
    interchanges[interchanges < closed] = NONE

    types = where(is_x12, segments.value(starts, 1), segments.value(starts, 2))
    if types.null_count:
        is_manifest = np.isin(starts + 1, segments.find("BGM", "85", "785"))
        types = pc.coalesce(types, segments.value(groups, 1), where(is_manifest, "CUSCAR"))
    return Messages(
        segments,
        starts,
        ends,
        np.isin(ends, trailers),
        is_x12,
        pc.ascii_upper(types).fill_null("untyped"),
        before + 1 + np.arange(len(starts)),
        interchanges,
        groups,
        before + 1 + np.searchsorted(starts, np.setdiff1d(trailers, ends)),
        segments.count - 1 in segments.any_of(*_TRAILERS),
    )


def _check_counts(messages: Messages, enclosed: int, notes: Notes) -> int:
    """Warn of wrong counts. Take and return the number of messages in the envelope left open."""
    segments, starts = messages.segments, messages.starts

    def compare(at: np.ndarray, counted: np.ndarray, what: str, component: int = 1) -> None:
        stated = pc.utf8_ltrim(segments.value(at, 1, component), "0").fill_null("")
        true = pc.utf8_ltrim(pa.array(counted).cast(pa.string()), "0")
        wrong = latest(starts, at[is_true(pc.not_equal(stated, true))])
        notes.warn(f"{what} is wrong", np.append(messages.numbers, 0)[starts.searchsorted(wrong)])

    ends = messages.ends[messages.is_whole]
    compare(ends, ends - starts[messages.is_whole] + 1, "the count of segments in UNT or SE")
    totals, boxes = segments.find("CNT", "16"), segments.find("EQD")
    counted = np.searchsorted(boxes, totals) - np.searchsorted(boxes, latest(starts, totals))
    compare(totals[counted > 0], counted[counted > 0], "the count of boxes in CNT", component=2)

    trailers = np.intersect1d(segments.any_of(*_TRAILERS), ends + 1)
    at = np.append(trailers, segments.count)
    headers = latest(segments.any_of(*_ENVELOPES), at)
    passed = np.searchsorted(starts, headers)
    counted = np.searchsorted(starts, at) - passed + enclosed * (passed == 0)
    compare(trailers, counted[:-1], "the count of messages in UNZ, UNE or GE")
    return int(counted[-1])
