"""NMEA logs, a block of lines at a time."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa

from quayline.errors import QuaylineError
from quayline.feeds.ais import fields, statics, values
from quayline.feeds.ais.clock import Clock
from quayline.feeds.ais.scanner import NO_EPOCH
from quayline.feeds.ais.sentences import Loops, Messages, Sentences, assemble
from quayline.feeds.ais.statics import Register
from quayline.feeds.formats import TABLE_SUFFIXES
from quayline.feeds.table import Reading, place
from quayline.feeds.unpack import Member
from quayline.settings import Layout

BLOCK_BYTES = 2**23
MAX_LINE_BYTES = 2**20
# Each block is read after this much of the one before, in which a message may have begun.
OVERLAP_BYTES = 2**15
_TIME = pa.timestamp("us", "UTC")
_SENTENCE = re.compile(r"[!$]..VD[MO],\d")
_LATITUDE_HEADING = re.compile(r"(?i)\blat(itude)?\b")


def _lengths(kinds: dict[int, range]) -> np.ndarray:
    """Return by message type the least and the most characters. No length fits other types."""
    ranges = (kinds.get(kind, range(1, 1)) for kind in range(64))
    return np.array([(own.start, own.stop - 1) for own in ranges]).T


_POSITION_LENGTHS = _lengths({kind: range(n, 1_000) for kind, n in fields.LENGTHS.items()})
_STATIC_LENGTHS = _lengths(statics.LENGTHS)


def is_log(member: Member, layout: Layout) -> bool:
    """Say whether a file has AIS sentences, other than as a column beside decoded positions."""
    head = member.stream.peek().decode(layout.encoding, "replace")
    if not (sentence := _SENTENCE.search(head)):
        return False
    heading = _LATITUDE_HEADING.search(head, 0, sentence.start())
    return not (heading and member.suffix in TABLE_SUFFIXES)


@dataclass
class Log:
    """What is carried from one block of a log to the next, and what has been skipped."""

    part: str
    clock: Clock = field(default_factory=Clock)
    register: Register = field(default_factory=Register)
    sound: int = 0
    timed: int = 0
    faulty: int = 0
    first_faulty_line: int = 0
    orphans: int = 0
    misshapen: int = 0
    unplaced: int = 0

    def notes(self) -> list[str]:
        skipped = {
            f"bad checksum or form (first on line {self.first_faulty_line:,})": self.faulty,
            "orphaned": self.orphans,
            "wrong length": self.misshapen,
            "no position": self.unplaced,
        }
        counts = ", ".join(f"{count:,} {what}" for what, count in skipped.items() if count)
        where = f" in {self.part}" if self.part else ""
        total = f"{self.sound + self.faulty:,} AIS sentences{where}"
        return [f"Skipped of {total}: {counts}."] if counts else []


@dataclass(frozen=True)
class LogBlock:
    """Lines of a log. Those before ``first_line`` belong to the block before."""

    log: Log
    sentences: Sentences
    first_line: int
    line_offset: int
    is_last: bool

    @property
    def written_times(self) -> pa.ChunkedArray:
        return pa.chunked_array([self.sentences.stamps])

    def locate(self, position: int) -> str:
        return place(self.log.part, self.line_offset + self.sentences.line[position])

    def read(self, layout: Layout) -> Reading:
        log, sentences = self.log, self.sentences
        epoch = log.clock.read(sentences, self.first_line, layout, self.locate)
        messages = assemble(sentences, epoch, self.first_line)
        self._count(epoch, messages)

        kind = messages.kind
        is_position, is_static = (
            (least[kind] <= messages.length) & (messages.length <= most[kind])
            for least, most in (_POSITION_LENGTHS, _STATIC_LENGTHS)
        )
        is_wanted = np.isin(kind, [*fields.LENGTHS, *statics.LENGTHS], kind="table")
        log.misshapen += int(np.count_nonzero(is_wanted & ~is_position & ~is_static))
        reports = messages[np.flatnonzero(is_position)]
        decoded = decode_positions(reports)
        is_placed = values.is_on_earth(decoded["latitude"], decoded["longitude"])
        log.unplaced += int(np.count_nonzero(~is_placed))
        is_sound = values.is_mmsi(decoded["mmsi"]) & (reports.epoch != NO_EPOCH)

        kept = np.flatnonzero(is_placed & is_sound)
        columns = {name: _column(name, numbers[kept]) for name, numbers in decoded.items()}
        times, said = reports.epoch[kept], messages[np.flatnonzero(is_static)]
        columns |= log.register.describe(
            columns["mmsi"].to_numpy(), reports.line[kept], times, said
        )
        columns |= {"reported_at": pa.array(times, _TIME), "updated_at": pa.nulls(len(kept), _TIME)}
        rejected = self._rejects(reports[np.flatnonzero(is_placed & ~is_sound)])
        return Reading(pa.table(columns), rejected, {}, log.notes() if self.is_last else [])

    def _count(self, epoch: np.ndarray, messages: Messages) -> None:
        """Add the block to the log's counts, and refuse a log that has shown itself useless."""
        log, sentences = self.log, self.sentences
        own = slice(np.searchsorted(sentences.line, self.first_line), None)
        faulty = sentences.faulty_lines[sentences.faulty_lines >= self.first_line]
        if len(faulty) and not log.faulty:
            log.first_faulty_line = self.line_offset + faulty[0]
        log.faulty += len(faulty)
        log.sound += len(epoch[own])
        log.timed += int(np.count_nonzero(epoch[own] != NO_EPOCH))
        log.orphans += len(epoch[own]) - messages.fragments.sum()
        if not log.sound:
            raise QuaylineError(
                "none of its AIS sentences has a right checksum and form, first on line "
                f"{log.first_faulty_line:,}."
            )
        if not log.timed:
            stamp = next(filter(None, sentences.stamps[:1_000].to_pylist()), "")
            unread = f", and {stamp[:40]!r} is not one" if stamp else ""
            raise QuaylineError(
                f"its sentences have no times{unread}. An AIS message has no date, so have the "
                "receiver log a timestamp with each: a c: tag block, an epoch or date before or "
                "after the sentence, or a $PGHP line."
            )

    def _rejects(self, reports: Messages) -> pd.DataFrame:
        reasons = np.array(["has no valid MMSI", "has no time between 1971 and 2099"], object)
        rejects = {
            "part": self.log.part,
            "row": self.line_offset + reports.line,
            "reason": reasons[(reports.epoch == NO_EPOCH).astype(int)],
            "cells": [payload.decode() for payload in reports.payloads()],
        }
        return pd.DataFrame(rejects)


def decode_positions(reports: Messages) -> dict[str, np.ndarray]:
    """Return the fields of whole position reports."""
    decoded = np.empty((len(fields.COLUMNS), len(reports.start)))
    unpack = Loops.best(fields.unpack_fields)
    unpack(reports.characters, reports.start, reports.kind, fields.LAYOUTS, decoded)
    return dict(zip(fields.COLUMNS, decoded, strict=True))


def _column(name: str, numbers: np.ndarray) -> pa.Array:
    is_missing = ~values.is_available(name, numbers) if name in values.OPTIONAL else None
    if name in ("mmsi", "nav_status"):
        numbers = np.fmax(numbers, 0).astype(np.int64)
    return pa.array(numbers, mask=is_missing)


def log_blocks(member: Member, layout: Layout) -> Iterator[LogBlock]:
    log, overlap, lines_before = Log(member.name), b"", 0
    for lines, is_last in _whole_lines(member, layout.encoding):
        data = overlap + lines
        sentences, first_line = Sentences.scan(data), len(overlap.splitlines())
        yield LogBlock(log, sentences, first_line, lines_before - first_line + 1, is_last)
        lines_before += sentences.lines - first_line
        # Where the overlap begins within a line, that line is left out.
        tail = data[-OVERLAP_BYTES:].splitlines(keepends=True)
        overlap = b"".join(tail[1:]) if len(data) > OVERLAP_BYTES else data


def _whole_lines(member: Member, encoding: str) -> Iterator[tuple[bytes, bool]]:
    """Yield blocks that end with a line, and whether each is the last."""
    text = io.TextIOWrapper(member.stream, encoding, "replace", newline="")

    def read() -> bytes:
        # Sentences are ASCII, and noise between them need not be text at all.
        is_ascii = encoding == "utf-8-sig"
        return member.stream.read(BLOCK_BYTES) if is_ascii else text.read(BLOCK_BYTES).encode()

    data = read()
    while more := read():
        # A last carriage return may have its line feed in the next block.
        end = data.rfind(b"\n") + 1 or data.rfind(b"\r", 0, -1) + 1
        if len(data) - end > MAX_LINE_BYTES:
            raise QuaylineError(f"a line is longer than {MAX_LINE_BYTES // 2**20} MiB.")
        if end:
            yield data[:end], False
        data = data[end:] + more
    yield data + b"\n", True
