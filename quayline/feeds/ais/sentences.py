"""From a log's bytes to its sound sentences, and from their fragments to messages."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from models.compiled import compiled
from quayline.feeds.ais import scanner

# The fragments of one message lie no further apart. Their ids come round again soon after.
MOST_LINES_APART = 100
MOST_MICROSECONDS_APART = 10_000_000
# Python itself reads this much in the time that loading the compiled loops takes.
WORTH_COMPILING_BYTES = 1_000_000


class Loops:
    """Runs the loops as plain Python until a process has met enough bytes to compile them."""

    bytes_met = 0

    @classmethod
    def best(cls, loop: Callable[..., Any]) -> Callable[..., Any]:
        return compiled(loop) if cls.bytes_met > WORTH_COMPILING_BYTES else loop


@dataclass(frozen=True)
class Sentences:
    """The sound sentences of some lines, which count from 0.

    Attributes:
        epoch: Microseconds since 1970, or ``NO_EPOCH``.
        stamps: The time where it is written as a date, else empty.
        faulty_lines: Those whose sentence is misshapen or fails its checksum.
    """

    line: np.ndarray
    fragments: np.ndarray
    fragment: np.ndarray
    group: np.ndarray
    epoch: np.ndarray
    payloads: pa.LargeStringArray
    stamps: pa.LargeStringArray
    faulty_lines: np.ndarray
    lines: int

    @classmethod
    def scan(cls, data: bytes) -> Self:
        """Read whole lines."""
        Loops.bytes_met += len(data)
        # The system gives memory only to the pages that are written.
        noted = np.empty((scanner.NOTED, len(data) // scanner.SHORTEST_SENTENCE + 1), np.int64)
        payloads, stamps = np.empty((2, len(data)), np.uint8)
        faulty = np.empty(len(data) // len("!AIVDM") + 1, np.int64)
        sound, faults, lines = Loops.best(scanner.scan)(data, noted, payloads, stamps, faulty)
        line, fragments, fragment, group, epoch, payload_ends, stamp_ends = noted[:, :sound]
        texts = _texts(payloads, payload_ends), _texts(stamps, stamp_ends)
        return cls(line, fragments, fragment, group, epoch, *texts, faulty[:faults], lines)


def _texts(characters: np.ndarray, ends: np.ndarray) -> pa.LargeStringArray:
    offsets = pa.py_buffer(np.append(0, ends))
    return pa.LargeStringArray.from_buffers(len(ends), offsets, pa.py_buffer(characters))


@dataclass(frozen=True)
class Messages:
    """Whole messages, in the order of their last lines. Each is a stretch of ``characters``."""

    line: np.ndarray
    epoch: np.ndarray
    fragments: np.ndarray
    start: np.ndarray
    length: np.ndarray
    characters: bytes

    def __getitem__(self, chosen: np.ndarray) -> Self:
        names = ("line", "epoch", "fragments", "start", "length")
        return replace(self, **{name: getattr(self, name)[chosen] for name in names})

    @property
    def kind(self) -> np.ndarray:
        """The message type. Those from 40 up, which do not exist, all read as 0."""
        first = np.frombuffer(self.characters, np.uint8)[self.start] - scanner.ZERO
        return first * ((first < 40) & (self.length > 0))

    def payloads(self) -> list[bytes]:
        spans = zip(self.start.tolist(), (self.start + self.length).tolist(), strict=True)
        return [self.characters[start:end] for start, end in spans]


def assemble(sentences: Sentences, epoch: np.ndarray, first_line: int) -> Messages:
    """Return the messages that end on ``first_line`` or later. ``epoch`` times the sentences."""
    rows = np.flatnonzero(sentences.fragments > 1)
    rows = rows[np.argsort(sentences.group[rows], kind="stable")]
    # A later fragment often has no time, and is then as late as the sentence before it.
    index = np.arange(len(epoch))
    clock = epoch[np.maximum.accumulate(index * (epoch != scanner.NO_EPOCH))[rows]]
    continues = np.zeros(len(rows), bool)
    continues[1:] = (
        (np.diff(sentences.group[rows]) == 0)
        & (np.diff(sentences.fragment[rows]) == 1)
        & (np.diff(sentences.line[rows]) <= MOST_LINES_APART)
        & (np.abs(np.diff(clock)) <= MOST_MICROSECONDS_APART)
    )
    offsets = np.append(np.flatnonzero(~continues), len(rows))
    is_whole = np.diff(offsets) == sentences.fragments[rows[offsets[:-1]]]
    runs = pa.LargeListArray.from_arrays(offsets, sentences.payloads.take(rows)).filter(is_whole)
    joined = pc.binary_join(runs, pa.scalar("", pa.large_string()))
    firsts, lasts = rows[offsets[:-1][is_whole]], rows[offsets[1:][is_whole] - 1]

    # A message takes the place of its last fragment.
    ends, characters = _buffers(sentences.payloads)
    start, length = ends[:-1].copy(), np.diff(ends)
    joined_ends, joined_characters = _buffers(joined)
    start[lasts], length[lasts] = ends[-1] + joined_ends[:-1], np.diff(joined_ends)
    epoch = epoch.copy()
    epoch[lasts] = np.where(epoch[firsts] == scanner.NO_EPOCH, epoch[lasts], epoch[firsts])
    is_message = sentences.fragments == 1
    is_message[lasts] = True
    characters = b"".join([characters, joined_characters, b"0"])
    every = Messages(sentences.line, epoch, sentences.fragments, start, length, characters)
    return every[np.flatnonzero(is_message & (sentences.line >= first_line))]


def _buffers(texts: pa.LargeStringArray) -> tuple[np.ndarray, bytes]:
    _, offsets, characters = texts.buffers()
    ends = np.frombuffer(offsets, np.int64, len(texts) + 1)
    return ends, characters[: ends[-1]]
