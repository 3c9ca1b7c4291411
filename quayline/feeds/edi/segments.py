"""A block of segments as arrays, so that a field is read for all its messages at once.

A segment is known by its position in the block, and ``NONE`` stands for no segment.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from quayline.errors import QuaylineError
from quayline.feeds.edi.tokenizer import COMPONENT, TERMINATOR

NONE = -1
MAX_COLUMN_BYTES = 2**26
NO_TEXT = pa.scalar(None, pa.string())
_JOINT = COMPONENT.decode()


class Segments:
    def __init__(self, text: bytes) -> None:
        """``text`` is the tokenizer's, in UTF-8."""
        data = np.frombuffer(text, np.uint8)
        marks = np.flatnonzero(data < ord(" ")).astype(np.int32)
        # Values and the marks between them alternate, so the text need not be copied.
        offsets = np.zeros(2 * len(marks) + 1, np.int32)
        offsets[1::2], offsets[2::2] = marks, marks + 1
        buffers = pa.py_buffer(offsets), pa.py_buffer(text)
        self._values = pa.StringArray.from_buffers(len(offsets) - 1, *buffers)
        kinds = data[marks]
        element_ends = np.flatnonzero(kinds != ord(COMPONENT))
        self._first_value = np.append(0, element_ends + 1)
        segment_ends = np.flatnonzero(kinds[element_ends] == ord(TERMINATOR))
        self._first_element = np.append(0, segment_ends + 1)
        self.count = len(segment_ends)
        tags = self._values.take(2 * self._first_value[self._first_element[:-1]])
        encoded = tags.dictionary_encode()
        self._tag_names, self._tags = encoded.dictionary, encoded.indices.to_numpy()
        self._tagged: dict[str, tuple[np.ndarray, pa.Array]] = {}

    def value(self, at: np.ndarray, element: int, component: int = 1) -> pa.Array:
        """Return a value of each segment, null where it is empty. Both numbers count from 1."""
        values = pc.ascii_trim_whitespace(self.verbatim(at, element, component))
        return where(is_in(values, ""), NO_TEXT, values)

    def verbatim(self, at: np.ndarray, element: int, component: int = 1) -> pa.Array:
        place = self._first_element[at] + element
        is_there = (at != NONE) & (place < self._first_element[at + 1])
        if not is_there.any():
            return pa.nulls(len(at), pa.string())
        place[~is_there] = 0
        value = self._first_value[place] + component - 1
        is_there &= value < self._first_value[place + 1]
        return pick(self._values, np.where(is_there, 2 * value, NONE))

    def find(self, tag: str, *qualifiers: str) -> np.ndarray:
        """Return the segments with a tag and, if any are given, one of these first values."""
        if tag not in self._tagged:
            at = np.flatnonzero(self._tags == self._tag_names.index(tag).as_py())
            self._tagged[tag] = at, self.value(at, 1)
        at, own = self._tagged[tag]
        return at[is_in(own, *qualifiers)] if qualifiers and len(at) else at

    def any_of(self, *tags: str) -> np.ndarray:
        return np.sort(np.concatenate([self.find(tag) for tag in tags]))

    def filled(self, at: np.ndarray, element: int, component: int = 1) -> np.ndarray:
        """Return those of the segments that have a value there."""
        return at[is_given(self.value(at, element, component))]


def latest(marks: np.ndarray, at: np.ndarray) -> np.ndarray:
    """Return, for each position, the last of the sorted ``marks`` that is not after it."""
    return np.append(NONE, marks)[np.searchsorted(marks, at, side="right")]


def first_found(*choices: np.ndarray) -> np.ndarray:
    found = choices[0]
    for other in choices[1:]:
        found = np.where(found == NONE, other, found)
    return found


def pick(values: pa.Array, at: np.ndarray) -> pa.Array:
    """Return the texts at these places, and null for ``NONE``."""
    offsets, found = np.frombuffer(values.buffers()[1], np.int32)[values.offset :], at[at != NONE]
    if (offsets[found + 1] - offsets[found]).sum() > MAX_COLUMN_BYTES:
        raise QuaylineError(
            f"one field comes to more than {MAX_COLUMN_BYTES // 2**20} MiB when it is repeated "
            "for each box of its message. Split the message."
        )
    return values.take(pa.array(at, mask=at == NONE))


def is_in(values: pa.Array, *wanted: str) -> np.ndarray:
    return pc.is_in(values, pa.array(wanted, pa.string())).to_numpy(zero_copy_only=False)


def is_given(values: pa.Array) -> np.ndarray:
    return values.is_valid().to_numpy(zero_copy_only=False)


def is_true(flags: pa.Array) -> np.ndarray:
    return flags.fill_null(False).to_numpy(zero_copy_only=False)


def where(condition: np.ndarray | pa.Array, then: Any, otherwise: Any = NO_TEXT) -> pa.Array:
    return pc.if_else(condition, then, otherwise)


def beside(joint: str, *columns: pa.Array) -> pa.Array:
    """Join each row's values, leaving out those that are missing."""
    joined = columns[0]
    for column in columns[1:]:
        if column.null_count < len(column):
            both = pc.binary_join_element_wise(joined, column, joint)
            joined = pc.coalesce(both, joined, column)
    return joined


def gathered(joint: str, values: pa.Array, owners: np.ndarray, count: int) -> pa.Array:
    """Join the values of each of ``count`` owners, in their order."""
    kept = np.flatnonzero(is_given(values))
    kept = kept[np.argsort(owners[kept], kind="stable")]
    sizes = np.bincount(owners[kept], minlength=count)
    offsets = np.append(0, np.cumsum(sizes)).astype(np.int32)
    lists = pa.ListArray.from_arrays(offsets, values.take(kept), mask=pa.array(sizes == 0))
    return pc.binary_join(lists, joint)


def each(
    rule: Callable[..., Any], *columns: pa.Array, gives: pa.DataType | None = None
) -> pa.Array:
    """Apply a rule once to each distinct row of values. A missing value reaches it as ""."""
    rows = pc.binary_join_element_wise(*columns, _JOINT, null_handling="replace")
    encoded = rows.dictionary_encode()
    results = [rule(*row.split(_JOINT)) for row in encoded.dictionary.to_pylist()]
    return pa.array(results, gives or pa.string()).take(encoded.indices)
