"""One streaming tokenizer for EDIFACT and X12.

Whatever separators an interchange uses, they come out as three control characters, with release
characters resolved and line breaks dropped. After that, splitting needs no further care.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain

from quayline.errors import QuaylineError

TERMINATOR, ELEMENT, COMPONENT, _RELEASE = b"\x1c", b"\x1d", b"\x1f", b"\x1e"
MAX_SEGMENT_BYTES = 2**16
# Enough to see any opening whole.
_LOOKAHEAD = 1_024

# UNOA and UNOB are parts of ASCII. They, UNOW, UNOY and X12 are read as UTF-8.
_CHARACTER_SETS = {
    b"UNOC": "latin-1",
    b"UNOD": "iso8859-2",
    b"UNOE": "iso8859-5",
    b"UNOF": "iso8859-7",
    b"UNOG": "iso8859-3",
    b"UNOH": "iso8859-4",
    b"UNOI": "iso8859-6",
    b"UNOJ": "iso8859-8",
    b"UNOK": "iso8859-9",
    b"UNOL": "iso8859-15",
    b"KECA": "cp949",
}

# A tilde marks where a wrapped line may break.
_ENVELOPE = rb"""
    U~N~(?:
        A~ (?P<marks>(?:[^\w\r\n]~){4}) (?:[^\w\r\n']~)? (?P<end>\W) (?=\s*U~N~[BGH]~\W)
        | B~ (?P<plain>[+\x1d]) (?=~(?:[A-Z]~){4}[:+\x1f])
    )
    | I~S~A~ (?P<element>[^\w\s]|\t) (?:(?:(?!(?P=element)).){0,24}(?P=element)){15}
        ~[^\r\n] (?:~(?P<isa_end>[^\w\s]))? (?=\s*(?:G~S|S~T|T~A~1|I~E~A)~(?P=element))
""".replace(b"~", rb"[\r\n]*")
_BARE = rb"""
    | (?<![A-Za-z0-9]) (?:
        UN[BGH] (?P<bare>[+\x1d])
        | (?:GS|ST) (?P<bare_element>[*|^\x1d]) \w{2,3}(?P=bare_element)
            (?:[\w\ .@/-]|(?P=bare_element)){0,200} (?P<bare_end>\W)
    )
"""
_NEXT_OPENING = re.compile(_ENVELOPE, re.VERBOSE | re.DOTALL)
# Only a file's first messages can do without an envelope, as later ones have the last one's.
_FIRST_OPENING = re.compile(_ENVELOPE + _BARE, re.VERBOSE | re.DOTALL)
_ENDED_BY_A_LINE = re.compile(rb"[^'\r\n]*[\r\n]\s*(UN[GHZ]|BGM)\+")
_RELEASED = re.compile(_RELEASE + b"(.)", re.DOTALL)
_LEAD_IN = re.compile(b"%s[ %s]+" % (TERMINATOR, TERMINATOR))


@dataclass(frozen=True)
class Syntax:
    """An interchange's separators. X12's components stay as text: no field that we read has any."""

    element: bytes
    terminator: bytes
    component: bytes = b""
    release: bytes = b""
    advice: bytes = b""
    encoding: str = "utf-8"

    @cached_property
    def _marks(self) -> dict[bytes, bytes]:
        ends = (b"\r", b"\n") if self.terminator in b"\r\n" else (self.terminator,)
        marks = {self.component: COMPONENT, self.release: _RELEASE, self.element: ELEMENT}
        return {own: ours for own, ours in marks.items() if own} | dict.fromkeys(ends, TERMINATOR)

    @cached_property
    def _translation(self) -> tuple[bytes, bytes]:
        every = (bytes([byte]) for byte in range(256))
        table = b"".join(self._marks.get(byte, max(byte, b" ")) for byte in every)
        return table, b"" if self.terminator in b"\r\n" else b"\r\n"

    @cached_property
    def _own(self) -> dict[bytes, bytes]:
        return {ours: own for own, ours in self._marks.items()}

    def standardize(self, text: bytes, after: bytes = b"") -> bytes:
        """Return text with our separators, joined to the unfinished segment before it."""
        text = after + text.translate(*self._translation)
        return _RELEASED.sub(self._literal, text) if _RELEASE in text else text

    def _literal(self, released: re.Match[bytes]) -> bytes:
        return max(self._own.get(released[1], released[1]), b" ")

    def restore(self, text: bytes) -> bytes:
        """Return standardized text with the interchange's own separators."""
        if self.release:
            for mark in (self.release, self.component, self.element, self.terminator):
                text = text.replace(mark, self.release + mark)
        return text.translate(bytes.maketrans(b"".join(self._own), b"".join(self._own.values())))


def _opened(opening: re.Match[bytes]) -> tuple[Syntax, int]:
    """Return an interchange's syntax, and where its first segment starts."""
    text, kind = opening.string, opening.lastgroup
    start = opening.end() if kind == "end" else opening.start()
    if kind in ("element", "isa_end"):
        return _syntax(opening["element"], opening["isa_end"] or b"\n"), start
    if kind == "bare_end":
        return _syntax(opening["bare_element"], opening["bare_end"]), start
    if kind == "end":
        marks = opening["marks"].translate(None, b"\r\n"), opening["end"]
    elif opening[0][-1:] == ELEMENT:
        marks = COMPONENT + ELEMENT + b". ", TERMINATOR
    else:
        marks = b":+.?", b"\n" if _ENDED_BY_A_LINE.match(text, start, start + _LOOKAHEAD) else b"'"
    head = text[start : start + 40].translate(None, b" \t\r\n")[:8]
    return _edifact_syntax(*marks, head[4:] if head[:3] == b"UNB" else b""), start


_syntax = lru_cache(64)(Syntax)


@lru_cache(64)
def _edifact_syntax(marks: bytes, terminator: bytes, character_set: bytes) -> Syntax:
    component, element, _, release = (marks[i : i + 1] for i in range(4))
    advice = b"UNA%s %s" % (marks, terminator)
    encoding = _CHARACTER_SETS.get(character_set, "utf-8")
    return Syntax(element, terminator, component, release.strip(), advice, encoding)


def _stretches(chunks: Iterable[bytes]) -> Iterator[tuple[Syntax, bool, bytes]]:
    """Yield the text in stretches of one syntax, each with whether it starts afresh."""
    syntax, is_new, text, skip, passed = None, False, b"", 0, 0
    for chunk in chain(filter(None, chunks), [b""]):
        text += chunk
        settled, start = len(text) - _LOOKAHEAD if chunk else len(text), 0
        alike: list[bytes] = []
        while opening := (_NEXT_OPENING if syntax else _FIRST_OPENING).search(text, skip):
            if opening.start() >= settled:
                break
            alike.append(text[start : opening.start()])
            following, start = _opened(opening)
            # The UNB after a UNA opens nothing more.
            skip = text.index(b"U", start) + 1 if start > opening.start() else opening.end()
            # Many senders give each message an interchange. Those are standardized together.
            if following is syntax and alike[-1].rstrip(b"\r\n")[-1:] == syntax.terminator:
                continue
            if syntax:
                yield syntax, is_new, b"".join(alike)
            syntax, is_new, alike = following, True, []
        if syntax:
            yield syntax, is_new, b"".join(alike) + text[start : max(settled, 0)]
        start, is_new = max(start, settled), False
        passed += start
        if not syntax and passed > MAX_SEGMENT_BYTES:
            break
        text, skip = text[start:], max(skip - start, 0)
    if not syntax:
        raise QuaylineError(
            "it is not EDIFACT, X12 or DCSA JSON: no UNA, UNB, UNH, ISA, GS or ST opens it. "
            'If it is UTF-16, set encoding = "utf-16" for this layout.'
        )


def tokenize(chunks: Iterable[bytes]) -> Iterator[tuple[Syntax, bool, bytes]]:
    """Yield runs of whole segments, each with its syntax and whether they start afresh."""
    rest, last = b"", None
    for syntax, is_new, text in _stretches(chunks):
        if is_new and last and rest.strip(b" " + _RELEASE):
            yield last, False, _tidy(rest.removesuffix(_RELEASE) + TERMINATOR)
        text, last = syntax.standardize(text, b"" if is_new else rest), syntax
        end = text.rfind(TERMINATOR) + 1
        _check_lengths(text)
        if end or is_new:
            yield syntax, is_new, _tidy(text[:end])
        rest = text[end:]
    if last and rest.strip(b" " + _RELEASE):
        yield last, False, _tidy(rest.removesuffix(_RELEASE) + TERMINATOR)


def _tidy(segments: bytes) -> bytes:
    """Drop indentation and empty segments."""
    return _LEAD_IN.sub(TERMINATOR, segments.lstrip(b" " + TERMINATOR))


def _check_lengths(text: bytes) -> None:
    start = 0
    while len(text) - start > MAX_SEGMENT_BYTES:
        start = text.rfind(TERMINATOR, start, start + MAX_SEGMENT_BYTES + 1) + 1
        if not start:
            raise QuaylineError(
                f"a segment is longer than {MAX_SEGMENT_BYTES // 1024} KiB. "
                "Its terminator may not be the one that the envelope declares."
            )
