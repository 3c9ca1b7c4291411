"""The store's copy of each delivery, from which it is read, now and under later settings."""

import hashlib
import io
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from pkgutil import resolve_name

from quayline.errors import QuaylineError
from quayline.feeds import FEEDS
from quayline.feeds.reading import Redactor
from quayline.files import replacing
from quayline.inbox import InboxFile, ends_within_line
from quayline.ledger import Delivery, Ledger


def _digest(stream: io.BufferedReader) -> str:
    with stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _sha256(path: Path) -> str:
    return _digest(path.open("rb"))


def take_in(ledger: Ledger, file: InboxFile) -> tuple[str, int]:
    """Return a file's digest and size, and keep its copy, unless that must first be redacted."""
    if FEEDS[ledger.feed].redactor:
        return _sha256(file.path), file.path.stat().st_size
    # The digest is of the copy, because the original may be overwritten at any moment.
    incoming = ledger.copy_path("incoming", "")
    with ThreadPoolExecutor(1) as worker, replacing(incoming) as draft:
        shutil.copyfile(file.path, draft)
        # While the copy is written to the disk.
        digest = worker.submit(_digest, draft.open("rb"))
    sha256 = digest.result()
    return sha256, incoming.replace(ledger.copy_path(sha256, file.name)).stat().st_size


def is_cut_from(ledger: Ledger, earlier: Delivery, later: Delivery) -> bool:
    """Say whether a delivery is the beginning of another, up to the middle of a line."""
    start, whole = (ledger.copy_path(own.sha256, own.file) for own in (earlier, later))
    if earlier.size_bytes >= later.size_bytes or not (start.exists() and whole.exists()):
        return False
    if not ends_within_line(start):
        return False
    with start.open("rb") as first, whole.open("rb") as second:
        pieces = iter(lambda: first.read(2**20), b"")
        is_start = all(piece == second.read(len(piece)) for piece in pieces)
        return is_start and second.read(1) not in (b"\n", b"\r")


def copy_of(ledger: Ledger, delivery: Delivery, original: InboxFile | None) -> Path:
    """Return a delivery's copy. A file that these settings cannot redact gets none."""
    copy, redactor = ledger.copy_path(delivery.sha256, delivery.file), FEEDS[ledger.feed].redactor
    if not redactor or copy.exists():
        return copy
    if not original or original.signature != delivery.signature:
        raise QuaylineError(delivery.reason or "no copy of it is kept. Deliver it again.")
    redact: Redactor = resolve_name(redactor)
    with replacing(copy) as draft:
        redact(original.path, draft, ledger.site.settings.layout(ledger.feed, delivery.file))
        if _sha256(original.path) != delivery.sha256:
            raise QuaylineError("it changed while it was read. The next run takes it up.")
    return copy
