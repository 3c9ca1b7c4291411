"""The reader of the `ais` feed. It tells logs from tables by what is in them."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from quayline.errors import QuaylineError
from quayline.feeds.ais.nmea import LogBlock, is_log, log_blocks
from quayline.feeds.ais.tables import TableBlock, table_blocks
from quayline.feeds.declaration import Feed
from quayline.feeds.formats import TABLE_SUFFIXES
from quayline.feeds.table import Reading, all_rejected
from quayline.feeds.times import may_need_date_order, settle_date_order
from quayline.feeds.unpack import MAX_STREAMED_BYTES, open_members
from quayline.settings import Layout, Settings

# A file that begins with this many bad rows and no good one is refused without reading on.
MOST_LEADING_REJECTS = 50_000


def read_ais(path: Path, feed: Feed, layout: Layout, settings: Settings) -> Iterator[Reading]:
    """Yield a file's rows. The next block is read while the caller stores the last."""
    readings = _readings(path, feed, layout)
    with ThreadPoolExecutor(1) as worker:
        coming = worker.submit(next, readings, None)
        while reading := coming.result():
            coming = worker.submit(next, readings, None)
            yield reading


def _readings(path: Path, feed: Feed, layout: Layout) -> Iterator[Reading]:
    blocks, accepted, rejected, refusal = 0, 0, 0, None
    for block in _blocks(path, feed, layout):
        if not layout.date_order and may_need_date_order(block.written_times):
            times = ((own.written_times, own.locate) for own in _blocks(path, feed, layout))
            layout = layout.model_copy(update={"date_order": settle_date_order(times)})
        reading = block.read(layout)
        blocks, accepted = blocks + 1, accepted + len(reading.accepted)
        if not accepted and len(reading.rejected):
            rejected += len(reading.rejected)
            refusal = refusal or all_rejected(reading.rejected)
            if rejected > MOST_LEADING_REJECTS:
                break
        yield reading
    if not blocks:
        raise QuaylineError("it is empty.")
    if refusal and not accepted:
        raise refusal


def _blocks(path: Path, feed: Feed, layout: Layout) -> Iterator[LogBlock | TableBlock]:
    for member in open_members(path, MAX_STREAMED_BYTES):
        with member.named_in_errors():
            if is_log(member, layout):
                yield from log_blocks(member, layout)
            elif member.suffix in TABLE_SUFFIXES:
                yield from table_blocks(member, feed, layout)
            elif member.stream.peek(1):
                raise QuaylineError(
                    "its first MiB has no AIS sentence such as !AIVDM, and its name does not end "
                    "in .csv, .tsv, .txt, .xlsx, .parquet or .jsonl, as a table's must. If it is "
                    'a log in UTF-16, set `encoding = "utf-16"` for this layout.'
                )
