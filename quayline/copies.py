"""The store's copy of each delivery, from which it is read, now and under later settings."""

import hashlib
import shutil
from pathlib import Path
from pkgutil import resolve_name

from quayline.errors import QuaylineError
from quayline.feeds import FEEDS
from quayline.feeds.reading import Redactor
from quayline.files import replacing
from quayline.inbox import InboxFile
from quayline.ledger import Delivery, Ledger


def _sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def take_in(ledger: Ledger, file: InboxFile) -> tuple[str, int]:
    """Return a file's digest and size, and keep its copy, unless that must first be redacted."""
    if FEEDS[ledger.feed].redactor:
        return _sha256(file.path), file.path.stat().st_size
    # The digest is of the copy, because the original may be overwritten at any moment.
    incoming = ledger.copy_path("incoming", "")
    with replacing(incoming) as draft:
        shutil.copyfile(file.path, draft)
    sha256 = _sha256(incoming)
    return sha256, incoming.replace(ledger.copy_path(sha256, file.name)).stat().st_size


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
