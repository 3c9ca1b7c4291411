"""The copy of a delivery that the store keeps: its messages, less whatever could name a driver.

A sender may put a name in any party, contact or remark. So the copy keeps what is known to be about
boxes, goods and ships, and nothing else.
"""

import codecs
import json
import re
import zipfile
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import IO, Any

import pyarrow as pa

from quayline.errors import QuaylineError
from quayline.feeds.edi.dcsa import dcsa_events
from quayline.feeds.edi.edifact import is_sea_leg
from quayline.feeds.edi.json_values import TOO_DEEP, CutOffError
from quayline.feeds.edi.streams import is_wide, open_stream
from quayline.feeds.edi.tokenizer import COMPONENT, ELEMENT, TERMINATOR, tokenize
from quayline.feeds.unpack import Member, open_members
from quayline.settings import Layout

_UNKNOWN = re.compile(
    rb"""\x1c(?!(?:
        UN[BGHTEZ] | BGM | DTM | LOC | TDT | EQD | MEA | CNT | CNI | GID | SGP | PIA | CST | STS
        | GIS | GEI | DOC | SEL | TMP | RNG | DIM | DGS | EQN | TMD | TSR
        | NAD \x1d\ * (?:CN|IM|N1|NI|BJ|CA|CF|MS)
        | FTX \x1d\ * (?:AAA|AHN|OSI)
        | RFF \x1d\ * (?:BM|MB|BH|BN|AAA|AAM|AAQ|AAS|ABT|ACW|EQ|HS|REO?|UCN|VON|XC)
        | ISA | GS | ST | SE | GE | IEA | B4 | SG | Q2 | Q5 | R4 | N7 | W2 | M10 | P4 | X4
        | N1 \x1d\ * CN
        | N9 \x1d\ * (?:BM|MB|OB|BN|EQ|SCA)
    )\ *[\x1c-\x1f])[^\x1c]+""",
    re.VERBOSE,
)
# It takes the place of each segment that is left out, so that a message's count still holds.
_GAP = TERMINATOR + b"ZZZ"
# These begin with a code, and go on with a name or a remark.
_PARTLY_KNOWN = re.compile(
    rb"""(\x1c(?:
        NAD \x1d\ * (?:CA|CF|MS)\ * | N9 \x1d[^\x1c\x1d]* | FTX \x1d\ * OSI\ * \x1d[^\x1c\x1d]*
    ) \x1d[^\x1c\x1d]*) \x1d[^\x1c]*""",
    re.VERBOSE,
)
_LEG = re.compile(rb"\x1cTDT\x1d[^\x1c]*")
_INTERCHANGE = re.compile(rb"(?<=\x1c)(?=UNB\x1d)")

_OF_PEOPLE = re.compile("driver|contact|licen[cs]e")
_KNOWN_FIELD = re.compile(
    r"(code|type|datetime|reference|value|id|number|callsign|location|(vessel\.?|location)name)$"
    r"|\.(isretracted|istransshipmentmove|modeoftransport)$"
)


def redact(path: Path, copy: Path, layout: Layout) -> None:
    """Write a copy, packed as the file is, that reads into the same rows."""
    suffix = path.suffix.lower()
    if suffix == ".zip":
        with zipfile.ZipFile(copy, "w", zipfile.ZIP_DEFLATED) as archive:
            for member in open_members(path):
                with archive.open(member.name, "w", force_zip64=True) as file:
                    _write(member, file, layout)
        return
    packing = {".gz": "gzip", ".zst": "zstd"}.get(suffix)
    with pa.output_stream(copy, packing) as whole:
        for member in open_members(path):
            _write(member, whole, layout)


def _write(member: Member, file: IO[bytes], layout: Layout) -> None:
    with member.named_in_errors():
        stream = open_stream(member.stream, layout)
        chunks = _json(stream.text()) if stream.is_json else _interchanges(stream.chunks)
        if is_wide(layout):
            chunks = codecs.iterencode(codecs.iterdecode(chunks, "utf-8"), layout.encoding)
        for chunk in chunks:
            file.write(chunk)


def _interchanges(chunks: Iterable[bytes]) -> Iterator[bytes]:
    for syntax, is_new, text in tokenize(chunks):
        kept = _UNKNOWN.sub(_GAP, TERMINATOR + text.replace(codecs.BOM_UTF8, b""))
        kept = _LEG.sub(lambda leg: _without_vehicle(leg[0]), _PARTLY_KNOWN.sub(rb"\1", kept))
        first, *others = (syntax.restore(own) for own in _INTERCHANGE.split(kept))
        first = first[1:]
        yield syntax.advice.join([syntax.advice * (is_new and bool(first)) + first, *others])


@lru_cache(256)
def _without_vehicle(leg: bytes) -> bytes:
    elements = leg.split(ELEMENT)
    stage, mode, means = (
        b"".join(elements[i : i + 1]).split(COMPONENT)[0].strip().decode("latin-1")
        for i in (1, 3, 4)
    )
    return leg if is_sea_leg(stage, mode, means) else ELEMENT.join(elements[:5])


def _json(chunks: Iterable[str]) -> Iterator[bytes]:
    """Write an event a line. The standard has no field for a driver, but a carrier may add one."""
    yield b"[]\n"
    try:
        for event in dcsa_events(chunks):
            yield f"{json.dumps(_known(event))}\n".encode()
    except CutOffError:
        yield b"["
    except RecursionError:
        raise QuaylineError(TOO_DEEP) from None


def _known(value: Any, parent: str = "") -> Any:
    if isinstance(value, list):
        return [_known(own, parent) for own in value if isinstance(own, dict | list)]
    if not isinstance(value, dict):
        return value
    return {
        key: _known(own, key)
        for key, own in value.items()
        if not _OF_PEOPLE.search(key.lower())
        and (isinstance(own, dict | list) or _KNOWN_FIELD.search(f"{parent}.{key}".lower()))
    }
