"""One streaming tokenizer for EDIFACT and X12.

Whatever separators an interchange uses, they come out as three control characters, with release
characters resolved and line breaks dropped. After that, splitting needs no further care.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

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


_syntax = lru_cache(64)(Syntax)


@lru_cache(64)
def _with_character_set(syntax: Syntax, name: bytes) -> Syntax:
    return replace(syntax, encoding=_CHARACTER_SETS.get(name, "utf-8"))


def _opened(opening: re.Match[bytes]) -> tuple[Syntax, int]:
    """Return an interchange's syntax, and where its first segment starts."""
    found, start, text = opening.groupdict(), opening.start(), opening.string
    if element := found["element"] or found.get("bare_element"):
        return _syntax(element, found["isa_end"] or found.get("bare_end") or b"\n"), start
    if found["marks"]:
        marks = found["marks"].translate(None, b"\r\n")
        component, element, _, release = (marks[i : i + 1] for i in range(4))
        advice, start = b"UNA%s %s" % (marks, found["end"]), opening.end()
        syntax = _syntax(element, found["end"], component, release.strip(), advice)
    elif (found["plain"] or found["bare"]) == ELEMENT:
        syntax = _syntax(ELEMENT, TERMINATOR, COMPONENT)
    else:
        is_by_line = _ENDED_BY_A_LINE.match(text, start, start + _LOOKAHEAD)
        syntax = _syntax(b"+", b"\n" if is_by_line else b"'", b":", b"?")
    head = text[start : start + 40].translate(None, b" \t\r\n")
    return _with_character_set(syntax, head[4:8] if head[:3] == b"UNB" else b""), start


def _stretches(chunks: Iterable[bytes]) -> Iterator[tuple[Syntax, bool, bytes]]:
    """Yield the text in stretches of one syntax, each with whether it opens an interchange."""
    syntax, is_new, text, skip, passed = None, False, b"", 0, 0
    for chunk in _then_none(chunks):
        text += chunk or b""
        settled, start = len(text) - _LOOKAHEAD if chunk else len(text), 0
        while True:
            opening = (_NEXT_OPENING if syntax else _FIRST_OPENING).search(text, skip)
            if not opening or opening.start() >= settled:
                break
            if syntax:
                yield syntax, is_new, text[start : opening.start()]
            (syntax, start), is_new = _opened(opening), True
            # The UNB after a UNA opens nothing more.
            skip = text.index(b"U", start) + 1 if syntax.advice else opening.end()
        if settled > start:
            if syntax:
                yield syntax, is_new, text[start:settled]
            start, is_new = settled, False
        passed += start
        if not syntax and passed > MAX_SEGMENT_BYTES:
            break
        text, skip = text[start:], max(skip - start, 0)
    if not syntax:
        raise QuaylineError(
            "it is not EDIFACT, X12 or DCSA JSON: no UNA, UNB, UNH, ISA, GS or ST opens it. "
            'If it is UTF-16, set encoding = "utf-16" for this layout.'
        )


def _then_none(chunks: Iterable[bytes]) -> Iterator[bytes | None]:
    yield from filter(None, chunks)
    yield None


def tokenize(chunks: Iterable[bytes]) -> Iterator[tuple[Syntax, bool, bytes]]:
    """Yield runs of whole segments, each with its syntax and whether it opens an interchange."""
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
