import warnings

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydifact.parser import Parser

from quayline.errors import QuaylineError
from quayline.feeds.edi.tokenizer import tokenize
from tests.edi_support import ISA

VALUES = st.text("AB1 ?+:'~*=!", min_size=1, max_size=6).map(lambda text: f"X{text}X")
SEGMENTS = st.lists(
    st.lists(st.lists(VALUES, min_size=1, max_size=3), min_size=1, max_size=3), max_size=6
).map(lambda bodies: [[["FTX"], *elements] for elements in bodies])
ADVICES = st.sampled_from([":+.? '", "=*,! ~", "+:.' ?"])
HEAD = [[["UNB"], ["UNOA", "2"], ["SENDER"]], [["UNH"], ["1"]]]


def split(*chunks):
    text = b"".join(run for _, _, run in tokenize(chunks)).decode()
    return [[e.split("\x1f") for e in s.split("\x1d")] for s in text.split("\x1c")[:-1]]


def write(segments, advice):
    component, element, _, release, _, end = advice
    escape = str.maketrans({mark: release + mark for mark in (component, element, release, end)})
    return f"UNA{advice}" + "".join(
        element.join(component.join(v.translate(escape) for v in e) for e in segment) + end
        for segment in segments
    )


def pieces(text, size):
    return [text[start : start + size] for start in range(0, len(text), size)]


@given(SEGMENTS, ADVICES)
def test_segments_are_those_that_pydifact_finds(segments, advice):
    text = write(HEAD + segments, advice)
    with warnings.catch_warnings(action="ignore"):
        theirs = [
            [[own.tag], *(e if isinstance(e, list) else [e] for e in own.elements)]
            for own in Parser().parse(text)
            if own.tag != "UNA"
        ]
    assert split(text.encode()) == theirs == HEAD + segments


@given(st.lists(st.tuples(SEGMENTS, ADVICES), min_size=1, max_size=4), st.integers(1, 90))
def test_neither_wrapping_nor_chunks_nor_changes_of_syntax_matter(interchanges, width):
    text = "".join(write(HEAD + segments, advice) for segments, advice in interchanges) * 12
    wrapped = "\r\n".join(pieces(text, width)).encode()
    expected = [segment for segments, _ in interchanges for segment in HEAD + segments] * 12
    assert split(*pieces(wrapped, 7 * width)) == expected


@pytest.mark.parametrize("width", range(20, 50))
def test_a_wrapped_envelope_is_not_taken_for_one_with_lines_as_segments(width):
    plain = "UNB+UNOA:2+TERMINAL+PORT+260310:1200+1'UNH+1+CODECO'UNT+2+1'UNZ+1+1'"
    for text in (plain * 3, f"{ISA}GS*QO~ST*315~SE*2~" * 3):
        assert split("\n".join(pieces(text, width)).encode()) == split(text.encode())


@pytest.mark.parametrize(
    "text",
    [
        b"UNH+1'FTX+A:B'",
        b"\xef\xbb\xbf$$ MAILBOX 7\nUNH+1'\n\t  FTX+A:B''",
        b"UNA:+.?'\nUNH+1'\nFTX+A:B'\n",
        b"UNA:+.? \nUNH+1\r\nFTX+A:B\r\n",
        b"UNH\x1d1\x1cFTX\x1dA\x1fB",
    ],
)
def test_forms_that_senders_use(text):
    assert split(text) == [[["UNH"], ["1"]], [["FTX"], ["A", "B"]]]


def test_a_release_character_frees_one_character_only():
    assert split(b"UNH+A??'B+C???'?@'")[:2] == [[["UNH"], ["A?"]], [["B"], ["C?'@"]]]


@pytest.mark.parametrize("end", ["~", "~\r\n", "\r", "\n", "\r\n", "\x1c"])
def test_x12_takes_its_separators_from_an_isa_of_any_width(end):
    isa = "ISA|00| |00||ZZ|A|ZZ|B|260310|1200|U|00401|1|0|P|>"
    found = split(end.join([isa, "GS|QO", "N1|CN|A*B > C?", ""]).encode())
    assert (len(found[0]), found[2]) == (17, [["N1"], ["CN"], ["A*B > C?"]])


def test_an_endless_segment_is_refused_without_reading_on():
    chunks = iter([b"UNH+1'FTX+"] + [b"A" * 50_000] * 100)
    with pytest.raises(QuaylineError, match="longer than 64 KiB"):
        list(tokenize(chunks))
    assert len(list(chunks)) > 95
