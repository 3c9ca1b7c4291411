"""From a file to the bytes or the text that the standards' readers take."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import IO

from quayline.errors import QuaylineError
from quayline.settings import Layout

CHUNK_BYTES = 2**18
# A vendor's header may be in brackets too, but has a word after the first.
_JSON = re.compile(rb'[\[{]\s*($|["\[\]{}])')


@dataclass(frozen=True)
class Stream:
    """``chunks`` are bytes in which ASCII is itself. ``encoding`` is the site's, if it set one."""

    chunks: Iterator[bytes]
    encoding: str | None
    is_json: bool

    def text(self) -> Iterator[str]:
        return _decoded(self.chunks, self.encoding or "utf-8")


def open_stream(file: IO[bytes], layout: Layout) -> Stream:
    chunks = iter(partial(file.read, CHUNK_BYTES), b"")
    encoding = None if layout.encoding == Layout().encoding else layout.encoding
    if is_wide(layout):
        chunks, encoding = (text.encode() for text in _decoded(chunks, layout.encoding)), "utf-8"
    first = next(chunks, b"")
    if not (lead := first.removeprefix(codecs.BOM_UTF8).lstrip()):
        raise QuaylineError("it is empty.")
    return Stream(chain([first], chunks), encoding, bool(_JSON.match(lead)))


def is_wide(layout: Layout) -> bool:
    """Whether even the separators take several bytes, as in UTF-16."""
    return b"\0" in "UNB".encode(layout.encoding)


def _decoded(chunks: Iterator[bytes], encoding: str) -> Iterator[str]:
    try:
        yield from codecs.iterdecode(chunks, encoding)
    except UnicodeError:
        raise QuaylineError(f"it is not {encoding} text. Set `encoding` for this layout.") from None
