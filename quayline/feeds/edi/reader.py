"""The `edi` feed's reader."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import accumulate, chain, pairwise
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pyarrow as pa

from quayline.errors import QuaylineError
from quayline.feeds.declaration import Feed
from quayline.feeds.edi.codes import Codes
from quayline.feeds.edi.dcsa import dcsa_events, read_dcsa
from quayline.feeds.edi.edifact import TIMES, read_edifact
from quayline.feeds.edi.events import Events, Reject
from quayline.feeds.edi.json_values import CutOffError
from quayline.feeds.edi.messages import Messages, count_if_whole, read_messages, standard_texts
from quayline.feeds.edi.notes import SKIPPED, Notes
from quayline.feeds.edi.streams import open_stream
from quayline.feeds.edi.x12 import TRANSACTION_SETS, read_x12
from quayline.feeds.table import Reading
from quayline.feeds.unpack import is_packed, open_members
from quayline.settings import Layout, Settings

_READERS = dict.fromkeys(TIMES, read_edifact) | dict.fromkeys(TRANSACTION_SETS, read_x12)
_NO_REJECTS = pd.DataFrame(columns=["row", "reason", "cells", "part"])


def read_edi(path: Path, feed: Feed, layout: Layout, settings: Settings) -> Iterator[Reading]:
    """Yield a file's rows in batches. A reject's ``row`` is its message's place in the file."""
    events = _collector(layout, settings, Notes())
    for member in open_members(path):
        with member.named_in_errors():
            stream = open_stream(member.stream, layout)
            if stream.is_json:
                batches: Iterator[object] = read_dcsa(dcsa_events(stream.text()), events)
            else:
                batches = _read_texts(standard_texts(stream.chunks, stream.encoding), events)
            for _ in batches:
                rows, _, rejects = events.take()
                yield Reading(rows, _listed(rejects, member.name), {}, [])
    yield Reading(events.take()[0], _NO_REJECTS, {}, events.notes.of())


def read_together(paths: Sequence[Path], layout: Layout, settings: Settings) -> dict[Path, Reading]:
    """Read small files in one pass, which costs little more than one of them.

    Each gets the reading that it would get alone. A file that is damaged, and so might run into
    the next, is left out.
    """
    texts: dict[Path, bytes] = {}
    events: dict[Path, list[dict[str, Any]]] = {}
    # A packed file's size says little of what it holds.
    for path in (path for path in paths if not is_packed(path)):
        with suppress(QuaylineError, CutOffError), path.open("rb") as file:
            stream = open_stream(file, layout)
            if stream.is_json:
                events[path] = list(dcsa_events(stream.text()))
            else:
                texts[path] = b"".join(standard_texts(stream.chunks, stream.encoding))
    whole = {path: count for path, text in texts.items() if (count := count_if_whole(text))}
    counts = {path: len(own) for path, own in events.items()}
    read_texts = partial(_read_texts, [texts[path] for path in whole])
    read_events = partial(read_dcsa, chain(*events.values()))
    return _by_file(read_texts, whole, layout, settings) | _by_file(
        read_events, counts, layout, settings
    )


def _by_file(
    read: Callable[[Events], Iterable[object]],
    counts: dict[Path, int],
    layout: Layout,
    settings: Settings,
) -> dict[Path, Reading]:
    """Share out one reading among files that have these numbers of messages."""
    if not counts:
        return {}
    befores = [0, *accumulate(counts.values())]
    events = _collector(layout, settings, Notes(befores[1:]))
    list(read(events))
    rows, numbers, rejects = events.take()
    own: list[list[Reject]] = [[] for _ in counts]
    for number, reason, cells in rejects:
        file = bisect_left(befores, number) - 1
        own[file].append((number - befores[file], reason, cells))
    spans = pairwise(numbers.searchsorted(befores, side="right"))
    return {
        path: Reading(rows[start:end], _listed(own[file], ""), {}, events.notes.of(file))
        for file, (path, (start, end)) in enumerate(zip(counts, spans, strict=True))
    }


def _collector(layout: Layout, settings: Settings, notes: Notes) -> Events:
    if layout.columns or layout.select:
        raise QuaylineError("`columns` and `select` are for tables, such as the containers feed.")
    return Events(Codes(settings.edi.codes), ZoneInfo(layout.timezone or "UTC"), notes)


def _listed(rejects: list[Reject], member: str) -> pd.DataFrame:
    rows = [(*reject, member) for reject in rejects]
    return pd.DataFrame(rows, columns=_NO_REJECTS.columns) if rows else _NO_REJECTS


def _read_texts(texts: Iterable[bytes], events: Events) -> Iterator[None]:
    """Add rows to ``events``, and yield whenever there is a batch of them."""
    whole = cut_off = 0
    for block in read_messages(texts, events.notes):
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
    events.notes.count(SKIPPED, block.types.filter(pa.array(is_skipped)), block.numbers[is_skipped])
    cut_off = np.flatnonzero(~block.is_whole)
    for number, name in zip(block.numbers[cut_off], block.types.take(cut_off), strict=True):
        events.reject(int(number), f"{str(name)[:10]} is cut off before its UNT or SE", {})
    for number in block.headless.tolist():
        events.reject(number, "a message here has lost its beginning: no UNH or ST opens it", {})
