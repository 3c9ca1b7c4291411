"""Taking a feed's files from the inbox into the store. Ingest only ever adds."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime

from quayline.copies import is_cut_from, take_in
from quayline.datasets import REJECTED_ROWS
from quayline.delivery_rows import DeliveryRows
from quayline.errors import QuaylineError
from quayline.feeds.declaration import Feed
from quayline.feeds.reading import reading_digest
from quayline.feeds.table import place
from quayline.feeds.unpack import check_size
from quayline.files import locked
from quayline.inbox import InboxFile, feed_files
from quayline.lake import Lake
from quayline.ledger import Delivery, Ledger
from quayline.site import Site

MOST_CRASHES = 3


@dataclass
class Ingest:
    """What one ingest did.

    Attributes:
        read: The deliveries that it read, whether new or under changed settings.
        refusals: A message for each file in the inbox that is not loaded.
        warnings: A message for each delivery that it read and that has bad rows, and for each
            file that it left for the next run.
    """

    ledger: Ledger
    read: list[Delivery] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def ingest(site: Site, feed: Feed) -> Ingest:
    with locked(site.work / f"ingest-{feed.name}.lock"):
        ledger = Ledger(site, feed.name)
        result, now = Ingest(ledger), datetime.now(UTC)
        for number in site.settings.withdrawn.get(feed.name, []):
            if not 0 < number <= len(ledger.deliveries):
                result.refusals.append(
                    f"[withdrawn] {feed.name} in quayline.toml lists {number}, which was no "
                    "delivery, and leaves out whichever file gets that number. Remove it."
                )
        files, latest = feed_files(site, feed.name), ledger.latest_by_file()
        for file in ledger.unseen(files):
            try:
                # The other readers know a message that is cut off, and a live log never rests.
                if not feed.reader and file.is_still_arriving():
                    result.warnings.append(
                        f"inbox/{feed.name}/{file.name} is still being written. The next run "
                        "takes it up."
                    )
                else:
                    _receive(ledger, file, latest.get(file.name), now)
            except (QuaylineError, OSError) as error:
                result.refusals.append(f"inbox/{feed.name}/{file.name}: {error}")
        _read_what_is_due(result, feed, {file.name: file for file in files}, now)
        # Rows count only once the ledger lists them, so a crash before this line is harmless.
        ledger.save()
        result.refusals += [
            f"inbox/{feed.name}/{delivery.file}: {delivery.reason}"
            for delivery in ledger.deliveries
            if delivery.needs_attention
        ]
        return result


def _read_what_is_due(
    result: Ingest, feed: Feed, present: dict[str, InboxFile], now: datetime
) -> None:
    ledger, settings = result.ledger, result.ledger.site.settings
    latest, rows = ledger.latest_by_file(), DeliveryRows(ledger, feed, present)
    withdrawn, digests = set(settings.withdrawn.get(feed.name, [])), dict[str, str]()
    first_loaded: dict[tuple[str, str], Delivery] = {}
    loaded_names: set[tuple[str, str]] = set()
    for delivery in ledger.deliveries:
        delivery.is_in_inbox = delivery.file in present and latest[delivery.file] is delivery
        delivery.is_withdrawn = delivery.delivery in withdrawn
        if delivery.completed_by and delivery.status == "duplicate":
            continue
        layout = settings.layout(feed.name, delivery.file)
        if layout.files not in digests:
            digests[layout.files] = reading_digest(feed, layout, settings)
        content = (delivery.sha256, digests[layout.files])
        # A rotated copy must not bring old rows back, but a file that returns to its own
        # earlier content is a correction.
        original = first_loaded.get(content)
        if original and (delivery.sha256, delivery.file) not in loaded_names:
            _mark_duplicate(delivery, "The same content as", original)
        elif delivery.read_with != content[1]:
            _read(result, delivery, rows, content[1], now)
        if delivery.status == "accepted":
            first_loaded.setdefault(content, delivery)
            loaded_names.add((delivery.sha256, delivery.file))
    rows.flush()
    # Its last row may have been read wrongly, and under a key that no later row replaces.
    for delivery in ledger.deliveries:
        whole = ledger.deliveries[delivery.completed_by - 1] if delivery.completed_by else None
        if whole and whole.status != "refused":
            _mark_duplicate(delivery, "Cut off while it was copied in: the beginning of", whole)


def _receive(ledger: Ledger, file: InboxFile, last: Delivery | None, now: datetime) -> None:
    """Keep a copy of a file and list it, unless only its timestamps have changed."""
    check_size(file.path.stat().st_size)
    sha256, size = take_in(ledger, file)
    if last and last.sha256 == sha256:
        last.signature = file.signature
        return
    number = len(ledger.deliveries) + 1
    new = Delivery(ledger.feed, number, file.name, sha256, size, now, file.signature, read_at=now)
    if last and is_cut_from(ledger, last, new):
        last.completed_by = number
    ledger.deliveries.append(new)


def _mark_duplicate(delivery: Delivery, relation: str, original: Delivery) -> None:
    delivery.status, delivery.reason, delivery.read_with = "duplicate", None, ""
    delivery.rows_accepted = delivery.rows_rejected = 0
    delivery.notes = f"{relation} delivery {original.delivery}, {original.file}."


def _refuse(delivery: Delivery, reason: str) -> None:
    reason = reason.encode(errors="backslashreplace").decode()
    # When an export changes its layout, the new mapping must not cost the old history.
    if delivery.status == "accepted":
        delivery.reason = f"{reason} It keeps the rows that earlier settings gave."
    else:
        delivery.status, delivery.reason, delivery.notes = "refused", reason, None


def _read(
    result: Ingest, delivery: Delivery, rows: DeliveryRows, digest: str, now: datetime
) -> None:
    rows.turn_to(delivery)
    delivery.read_with, delivery.read_at = digest, now
    result.read.append(delivery)
    try:
        with _counting_crashes(result.ledger, delivery):
            _load(result, delivery, rows)
    except QuaylineError as error:
        _refuse(delivery, str(error))
    except Exception as error:
        # Whatever one file provokes, such as running out of memory, the others must still load.
        _refuse(delivery, f"reading it failed with {error!r:.200}. The next run tries again.")
        delivery.read_with = ""


@contextmanager
def _counting_crashes(ledger: Ledger, delivery: Delivery) -> Iterator[None]:
    """Refuse a file that keeps taking the whole process down, as it would every night."""
    tally = ledger.site.work / f"reading-{delivery.sha256}-{delivery.read_with}"
    try:
        with tally.open("ab") as attempts:
            if attempts.tell() >= MOST_CRASHES:
                raise QuaylineError(
                    f"{MOST_CRASHES} runs died while reading it, perhaps for lack of memory. "
                    "Split it or save it again, and deliver that."
                )
            attempts.write(b".")
        yield
    finally:
        tally.unlink(missing_ok=True)


def _load(result: Ingest, delivery: Delivery, rows: DeliveryRows) -> None:
    lake, feed, reading = Lake(result.ledger.site), rows.feed, rows.load(delivery)
    rejected = reading.rejected
    if rejected.empty:
        lake.remove(REJECTED_ROWS, delivery.own_part)
    else:
        listed = rejected.assign(feed=feed.name, delivery=delivery.delivery)
        lake.write(REJECTED_ROWS, delivery.own_part, listed)
        first = rejected.iloc[0]
        result.warnings.append(
            f"inbox/{feed.name}/{delivery.file}: {reading.rows_rejected:,} of "
            f"{reading.rows_accepted + reading.rows_rejected:,} rows rejected, first "
            f"{place(first['part'], first['row'])}: {first['reason']}. "
            f"marts.fct_rejected_rows lists them, under delivery {delivery.delivery}."
        )
    delivery.status, delivery.reason = "accepted", None
    delivery.rows_accepted, delivery.rows_rejected = reading.rows_accepted, reading.rows_rejected
    delivery.notes = " ".join(reading.notes) or None
