"""A JSON file of any size, as a stream of the values in it that are small enough to hold."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from quayline.errors import QuaylineError

MAX_VALUE_CHARACTERS = 2**20
MAX_DEPTH = 32
TOO_DEEP = f"its JSON is nested more than {MAX_DEPTH} deep."

_BETWEEN = re.compile(r"[\s,:\ufeff]*")
_DECODER = json.JSONDecoder(strict=False, parse_int=str, parse_float=str)


class CutOffError(Exception):
    """The file ends inside a value. Those before it were whole."""


def json_values(chunks: Iterable[str]) -> Iterator[Any]:
    """Yield values whole where they fit the limit, and otherwise their members in turn."""
    source, text, at, depth, lines, is_all_read = iter(chunks), "", 0, 0, 1, False
    while True:
        while not is_all_read and len(text) - at < MAX_VALUE_CHARACTERS:
            chunk = next(source, None)
            lines += text.count("\n", 0, at)
            text, at, is_all_read = text[at:] + (chunk or ""), 0, chunk is None
        if (gap := _BETWEEN.match(text, at)) and gap.end() > at:
            at = gap.end()
        elif at == len(text):
            break
        elif text[at] in "]}" and depth:
            at, depth = at + 1, depth - 1
        else:
            try:
                value, at = _DECODER.raw_decode(text, at)
            except RecursionError:
                raise QuaylineError(TOO_DEEP) from None
            except json.JSONDecodeError as error:
                # The longest token that the end of the text can break is an escaped pair.
                if error.pos < len(text) - 12 and not error.msg.startswith("Unterminated"):
                    line = lines + error.lineno - 1
                    raise QuaylineError(f"line {line} is not JSON: {error.msg}.") from None
                if text[at] not in "[{":
                    if is_all_read:
                        raise CutOffError from None
                    raise QuaylineError("its JSON has a value longer than 1 MiB.") from None
                at, depth = at + 1, depth + 1
                if depth > MAX_DEPTH:
                    raise QuaylineError(TOO_DEEP) from None
            else:
                yield value
    if depth:
        raise CutOffError
