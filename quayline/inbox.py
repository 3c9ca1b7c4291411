"""Looking at the inbox. Quayline never changes or moves what users put there."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from quayline.feeds import FEEDS
from quayline.site import Site

# Hidden files, Office's locks, and files that a transfer has not finished.
_IGNORED_STARTS = (".", "~$")
_IGNORED_ENDS = (".tmp", ".part", ".partial", ".filepart", ".crdownload", "thumbs.db", ".ini")
STILL_SECONDS = 2


@dataclass(frozen=True)
class InboxFile:
    """``signature`` changes whenever the content may have, so unchanged files are not read."""

    location: str
    name: str
    signature: str
    modified: int
    changed: float

    @property
    def path(self) -> Path:
        return Path(self.location)

    def is_still_arriving(self) -> bool:
        """Watch a fresh file for a moment, unless it ends with a line, and so with a whole row."""
        wait = self.changed + STILL_SECONDS - time.time()
        if wait <= 0 or not ends_within_line(self.path):
            return False
        time.sleep(min(wait, STILL_SECONDS))
        return _signature(self.path.stat()) != self.signature


def ends_within_line(path: Path) -> bool:
    with path.open("rb") as stream:
        stream.seek(max(stream.seek(0, os.SEEK_END) - 1, 0))
        return stream.read(1) not in (b"\n", b"\r")


def _signature(stat: os.stat_result) -> str:
    return f"{stat.st_size}:{stat.st_mtime_ns}:{stat.st_ctime_ns}"


def _walk(folder: str, lead: str) -> Iterator[InboxFile]:
    with os.scandir(folder) as entries:
        visible = [entry for entry in entries if not entry.name.startswith(_IGNORED_STARTS)]
    for entry in visible:
        # A name from an old Windows share need not be UTF-8, which the ledger must be.
        name = lead + entry.name.encode(errors="backslashreplace").decode()
        # A transfer may rename a file at any moment, and a disk's lost+found is closed to us.
        with suppress(FileNotFoundError, PermissionError):
            if entry.is_dir(follow_symlinks=False):
                yield from _walk(entry.path, f"{name}/")
            elif entry.is_file() and not name.lower().endswith(_IGNORED_ENDS):
                stat = entry.stat()
                yield InboxFile(entry.path, name, _signature(stat), stat.st_mtime_ns, stat.st_ctime)


def _list(folder: Path) -> list[InboxFile]:
    files = _walk(str(folder), "") if folder.is_dir() else ()
    return sorted(files, key=lambda file: (file.modified, file.name))


def feed_files(site: Site, feed: str) -> list[InboxFile]:
    """Return a feed's files, oldest first."""
    return _list(site.inbox / feed)


def stray_files(site: Site) -> list[str]:
    """Return the names of files that lie in no feed's folder, and so will never be read."""
    return [file.name for file in _list(site.inbox) if file.name.split("/")[0] not in FEEDS]
