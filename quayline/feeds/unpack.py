"""Gzip and zip around a table, and the limit on a file's size."""

import gzip
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from quayline.errors import QuaylineError

# A table is read in memory. This is some seven million vessel calls.
MAX_BYTES = 2**30


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise QuaylineError(f"it holds more than {MAX_BYTES // 2**20:,} MiB. Split it.")


def check_archive_size(archive: zipfile.ZipFile) -> None:
    # zipfile stops reading at a member's declared size, so the declaration cannot lie its way past.
    check_size(sum(member.file_size for member in archive.infolist()))


def unpack(path: Path) -> Iterator[tuple[str, str, bytes]]:
    """Yield the name within the archive (if any), the suffix and the bytes of each table."""
    check_size(path.stat().st_size)
    name = PurePosixPath(path.name.lower())
    try:
        if name.suffix == ".gz":
            with gzip.open(path) as stream:
                data = stream.read(MAX_BYTES + 1)
            check_size(len(data))
            yield "", PurePosixPath(name.stem).suffix, data
        elif name.suffix == ".zip":
            with zipfile.ZipFile(path) as archive:
                check_archive_size(archive)
                for member in sorted(archive.infolist(), key=lambda member: member.filename):
                    inner = PurePosixPath(member.filename)
                    if not member.is_dir() and not inner.name.startswith("."):
                        yield member.filename, inner.suffix.lower(), archive.read(member)
        else:
            yield "", name.suffix, path.read_bytes()
    except (gzip.BadGzipFile, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise QuaylineError(f"it cannot be unpacked ({error}). Deliver it again.") from None
