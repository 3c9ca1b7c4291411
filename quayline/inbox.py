"""Looking at the inbox. Quayline never changes or moves what users put there."""

from dataclasses import dataclass
from pathlib import Path

from quayline.feeds import FEEDS
from quayline.site import Site

# Hidden files, Office's locks, and files that a transfer has not finished.
_IGNORED_STARTS = (".", "~$")
_IGNORED_ENDS = (".tmp", ".part", ".partial", ".filepart", ".crdownload", "thumbs.db", ".ini")


@dataclass(frozen=True)
class InboxFile:
    """``signature`` changes whenever the content may have, so unchanged files are not read."""

    path: Path
    name: str
    signature: str
    modified: int
    changed: float


def _list(folder: Path) -> list[InboxFile]:
    files = []
    for path in folder.rglob("*"):
        relative = path.relative_to(folder)
        is_hidden = any(part.startswith(_IGNORED_STARTS) for part in relative.parts)
        if is_hidden or path.name.lower().endswith(_IGNORED_ENDS) or not path.is_file():
            continue
        stat = path.stat()
        # A name from an old Windows share need not be UTF-8, which the ledger must be.
        name = relative.as_posix().encode(errors="backslashreplace").decode()
        signature = f"{stat.st_size}:{stat.st_mtime_ns}:{stat.st_ctime_ns}"
        files.append(InboxFile(path, name, signature, stat.st_mtime_ns, stat.st_ctime))
    return sorted(files, key=lambda file: (file.modified, file.name))


def feed_files(site: Site, feed: str) -> list[InboxFile]:
    """Return a feed's files, oldest first."""
    return _list(site.inbox / feed)


def stray_files(site: Site) -> list[str]:
    """Return the names of files that lie in no feed's folder, and so will never be read."""
    return [file.name for file in _list(site.inbox) if file.name.split("/")[0] not in FEEDS]
