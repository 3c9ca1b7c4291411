"""The copy of a delivery that the store keeps: its messages, less the fields for people."""

import codecs
import gzip
import json
import re
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any

from quayline.errors import QuaylineError
from quayline.feeds.edi.edifact import is_sea_leg
from quayline.feeds.edi.json_values import TOO_DEEP, CutOffError, json_values
from quayline.feeds.edi.streams import is_wide, open_stream
from quayline.feeds.edi.tokenizer import COMPONENT, ELEMENT, TERMINATOR, tokenize
from quayline.feeds.unpack import Member, open_members
from quayline.settings import Layout

# Parties to the trade. Any other, such as a driver or a crew member, keeps only its role.
_TRADERS = b"CN|IM|N1|NI|BJ|CZ|SH|CA|CF|MS|MR"
_INTERCHANGE = re.compile(rb"(?<![^\x1c])(?=UNB\x1d)")
# Contacts, persons, driving licences, and every leg of transport.
_PERSONAL = re.compile(
    rb"\x1c(?:(?P<role>(?:NAD|N1)\x1d(?!(?:%s)\x1d)\w*|(?:CTA|COM|PER|NM1|G61|N9\x1d5J)(?=\x1d))"
    rb"|TDT\x1d)[^\x1c]*" % _TRADERS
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
    with gzip.open(copy, "wb", compresslevel=1) if suffix == ".gz" else copy.open("wb") as whole:
        for member in open_members(path):
            _write(member, whole, layout)


def _write(member: Member, file: IO[bytes] | gzip.GzipFile, layout: Layout) -> None:
    with member.named_in_errors():
        stream = open_stream(member.stream, layout)
        chunks = _json(stream.text()) if stream.is_json else _interchanges(stream.chunks)
        if is_wide(layout):
            chunks = codecs.iterencode(codecs.iterdecode(chunks, "utf-8"), layout.encoding)
        for chunk in chunks:
            file.write(chunk)


def _interchanges(chunks: Iterable[bytes]) -> Iterator[bytes]:
    for syntax, is_new, text in tokenize(chunks):
        blanked = _PERSONAL.sub(_blank, TERMINATOR + text)[1:]
        first, *others = map(syntax.restore, _INTERCHANGE.split(blanked))
        yield syntax.advice.join([syntax.advice * (is_new and bool(first)) + first, *others])


def _blank(segment: re.Match[bytes]) -> bytes:
    if segment["role"]:
        return TERMINATOR + segment["role"]
    elements = segment[0].split(ELEMENT)
    if len(elements) <= 8:
        return segment[0]
    stage, mode, means = (
        elements[i].split(COMPONENT)[0].strip().decode("latin-1") for i in (1, 3, 4)
    )
    return segment[0] if is_sea_leg(stage, mode, means) else ELEMENT.join(elements[:8])


def _json(chunks: Iterable[str]) -> Iterator[bytes]:
    """Write a value a line. The standard has no field for a driver, but a carrier may add one."""
    try:
        for value in json_values(chunks):
            if isinstance(value, dict | list):
                yield f"{json.dumps(_without_drivers(value))}\n".encode()
    except CutOffError:
        yield b"["
    except RecursionError:
        raise QuaylineError(TOO_DEEP) from None


def _without_drivers(value: Any) -> Any:
    if isinstance(value, dict):
        return {k: _without_drivers(own) for k, own in value.items() if "driver" not in k.lower()}
    return list(map(_without_drivers, value)) if isinstance(value, list) else value
