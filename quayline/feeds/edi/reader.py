"""The `edi` feed's reader."""

from collections.abc import Iterator
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pyarrow as pa

from quayline.errors import QuaylineError
from quayline.feeds.declaration import Feed
from quayline.feeds.edi.codes import Codes
from quayline.feeds.edi.dcsa import read_dcsa
from quayline.feeds.edi.edifact import TIMES, read_edifact
from quayline.feeds.edi.events import Events, tally
from quayline.feeds.edi.messages import Messages, read_messages
from quayline.feeds.edi.streams import Stream, open_stream
from quayline.feeds.edi.x12 import TRANSACTION_SETS, read_x12
from quayline.feeds.table import Reading
from quayline.feeds.unpack import open_members
from quayline.settings import Layout, Settings

_READERS = dict.fromkeys(TIMES, read_edifact) | dict.fromkeys(TRANSACTION_SETS, read_x12)
_REJECT_COLUMNS = ["row", "reason", "cells"]


def read_edi(path: Path, feed: Feed, layout: Layout, settings: Settings) -> Iterator[Reading]:
    """Yield a file's rows in batches. A reject's ``row`` is its message's place in the file."""
    if layout.columns or layout.select:
        raise QuaylineError("`columns` and `select` are for tables, such as the containers feed.")
    events = Events(Codes(settings.edi.codes), ZoneInfo(layout.timezone or "UTC"))
    for member in open_members(path):
        with member.named_in_errors():
            for _ in _read_stream(open_stream(member.stream, layout), events):
                yield _reading(events, member.name, [])
    yield _reading(events, "", events.notes())


def _reading(events: Events, member: str, notes: list[str]) -> Reading:
    rows, rejects = events.take()
    return Reading(
        rows, pd.DataFrame(rejects, columns=_REJECT_COLUMNS).assign(part=member), {}, notes
    )


def _read_stream(stream: Stream, events: Events) -> Iterator[object]:
    """Add rows to ``events``, and yield whenever there is a batch of them."""
    if stream.is_json:
        yield from read_dcsa(stream.text(), events)
        return
    whole = cut_off = 0
    for block in read_messages(stream.chunks, stream.encoding, events.warnings):
        _read_block(block, events)
        whole, cut_off = whole + block.is_whole.sum(), cut_off + (~block.is_whole).sum()
        yield None
    if not whole and (cut_off or not block.is_closed):
        raise QuaylineError("it is cut off before the end of its first message. Deliver it again.")


def _read_block(block: Messages, events: Events) -> None:
    is_skipped = block.is_whole.copy()
    for message_type in block.types.unique().to_pylist():
        if (read := _READERS.get(message_type)) and len(chosen := block.of_type(message_type)):
            read(block, message_type, chosen, events)
            is_skipped[chosen] = False
    tally(events.skipped, block.types.filter(pa.array(is_skipped)))
    cut_off = np.flatnonzero(~block.is_whole)
    for number, name in zip(block.numbers[cut_off], block.types.take(cut_off), strict=True):
        events.reject(int(number), f"{str(name)[:10]} is cut off before its UNT or SE", {})
    for number in block.headless.tolist():
        events.reject(number, "a message here has lost its beginning: no UNH or ST opens it", {})
