"""Gzip, Zstandard and zip around a file, and the limit on its size."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

import pyarrow as pa

from quayline.errors import QuaylineError

# A table is read in memory. This is some seven million vessel calls.
MAX_BYTES = 2**30
# For a feed that is read a block at a time.
MAX_STREAMED_BYTES = 2**33
_BUFFER_BYTES = 2**20
_PACKED: dict[str, Callable[[Path], Any]] = {
    ".gz": gzip.open,
    ".zst": lambda path: pa.input_stream(path, "zstd"),
}


def check_size(size: int, most: int | None = None) -> None:
    if size > (most := most or MAX_BYTES):
        raise QuaylineError(f"it holds more than {most // 2**20:,} MiB. Split it.")


def check_archive_size(archive: zipfile.ZipFile, most: int | None = None) -> None:
    # zipfile stops reading at a member's declared size, so the declaration cannot lie its way past.
    check_size(sum(member.file_size for member in archive.infolist()), most)


@dataclass(frozen=True)
class Member:
    """A file, or one file of an archive. Only the latter has a ``name``."""

    name: str
    suffix: str
    stream: io.BufferedReader

    def read_whole(self) -> bytes:
        data = self.stream.read(MAX_BYTES + 1)
        check_size(len(data))
        return data

    @contextmanager
    def named_in_errors(self) -> Iterator[None]:
        try:
            yield
        except QuaylineError as error:
            raise QuaylineError(f"{self.name}: {error}" if self.name else str(error)) from None


def is_packed(path: Path) -> bool:
    return path.suffix.lower() in (".zip", *_PACKED)


def open_members(path: Path, most: int | None = None) -> Iterator[Member]:
    """Yield what a file holds. Each stream is open until the next is asked for."""
    check_size(path.stat().st_size, most)
    name = PurePosixPath(path.name.lower())
    if name.suffix != ".zip":
        opener = _PACKED.get(name.suffix)
        with opener(path) if opener else path.open("rb", buffering=0) as file:
            suffix = PurePosixPath(name.stem).suffix if opener else name.suffix
            yield Member("", suffix, _guarded(file, most))
        return
    with _unpacking(), zipfile.ZipFile(path) as archive:
        check_archive_size(archive, most)
        for entry in sorted(archive.infolist(), key=lambda entry: entry.filename):
            inner = PurePosixPath(entry.filename)
            if not entry.is_dir() and not inner.name.startswith("."):
                with archive.open(entry) as packed:
                    yield Member(entry.filename, inner.suffix.lower(), _guarded(packed, most))


def unpack(path: Path) -> Iterator[tuple[str, str, bytes]]:
    """Yield the name within the archive (if any), the suffix and the bytes of each file."""
    for member in open_members(path):
        yield member.name, member.suffix, member.read_whole()


@contextmanager
def _unpacking() -> Iterator[None]:
    try:
        yield
    except (OSError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        # One with a number is the system's, and no fault of the file.
        if getattr(error, "errno", None):
            raise
        raise QuaylineError(f"it cannot be unpacked ({error}). Deliver it again.") from None


def _guarded(file: Any, most: int | None) -> io.BufferedReader:
    return io.BufferedReader(_Guard(file, most), _BUFFER_BYTES)


class _Guard(io.RawIOBase):
    """Refuses a file at the read that finds it broken or too large."""

    def __init__(self, file: io.BufferedIOBase, most: int | None) -> None:
        self.file, self.most, self.size = file, most, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with _unpacking():
            count = self.file.readinto(memoryview(buffer)[: 16 * _BUFFER_BYTES])
        self.size += count
        check_size(self.size, self.most)
        return count
