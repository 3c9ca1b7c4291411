"""The known texts nearest to a text, with how alike they all are to it and to each other."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numba import njit
from scipy import sparse

NEIGHBOURS = 64
EMBEDDING_SHARE = 0.65
_ROWS_AT_ONCE = 128

Sparse = tuple[np.ndarray, np.ndarray, np.ndarray]


@dataclass(frozen=True)
class Neighbourhoods:
    """For each of some texts: its ``nearest`` known rows, their ``likeness`` to it, and their
    ``mutual`` likeness."""

    nearest: np.ndarray
    likeness: np.ndarray
    mutual: np.ndarray


class Index:
    """Texts as vectors, of which the first ``known`` may be neighbours."""

    def __init__(self, spellings: sparse.csr_array, meanings: np.ndarray | None, known: int):
        self.spellings, self.holders = _arrays(spellings), _arrays(spellings[:known].tocsc())
        self.meanings, self.known, self.width = meanings, known, spellings.shape[1]

    def around(self, rows: np.ndarray) -> Iterator[Neighbourhoods]:
        """Yield the rows' neighbourhoods in batches. A known row is not its own neighbour."""
        for batch in np.split(rows, range(_ROWS_AT_ONCE, len(rows), _ROWS_AT_ONCE)):
            likeness = _likeness(self.spellings, self.holders, batch, self.known)
            if self.meanings is not None:
                likeness = _blend(likeness, self.meanings[batch] @ self.meanings[: self.known].T)
            own = np.flatnonzero(batch < self.known)
            likeness[own, batch[own]] = -1
            nearest = _largest(likeness, NEIGHBOURS)
            mutual = _mutual(self.spellings, nearest, self.width)
            if self.meanings is not None:
                mutual = _blend(mutual, self.meanings[nearest] @ self.meanings[nearest].mT)
            near = np.take_along_axis(likeness, nearest, axis=1)
            yield Neighbourhoods(nearest, near.clip(0), mutual.clip(0))


def _blend(spelt: np.ndarray, meant: np.ndarray) -> np.ndarray:
    return (1 - EMBEDDING_SHARE) * spelt + EMBEDDING_SHARE * meant


def _arrays(matrix: sparse.csr_array | sparse.csc_array) -> Sparse:
    # Unsigned indices spare the kernels a test for negative ones at every step.
    return matrix.indptr.astype(np.uint32), matrix.indices.astype(np.uint32), matrix.data


@njit(cache=True)
def _likeness(texts: Sparse, holders: Sparse, rows: np.ndarray, known: int) -> np.ndarray:
    (starts, features, values), (firsts, others, weights) = texts, holders
    result = np.zeros((len(rows), known), np.float32)
    for i in range(len(rows)):
        own = result[i]
        for entry in range(starts[rows[i]], starts[rows[i] + 1]):
            feature, value = features[entry], values[entry]
            for holder in range(firsts[feature], firsts[feature + 1]):
                own[others[holder]] += value * weights[holder]
    return result


@njit(cache=True)
def _largest(values: np.ndarray, count: int) -> np.ndarray:
    """Return each row's largest columns, the largest first and ties in their order."""
    result = np.zeros((len(values), count), np.int64)
    for i in range(len(values)):
        best = np.full(count, -np.inf, np.float32)
        for column in range(values.shape[1]):
            value, place = values[i, column], count - 1
            if value > best[place]:
                while place and value > best[place - 1]:
                    best[place], result[i, place] = best[place - 1], result[i, place - 1]
                    place -= 1
                best[place], result[i, place] = value, column
    return result


@njit(cache=True, fastmath=True)
def _mutual(texts: Sparse, nearest: np.ndarray, width: int) -> np.ndarray:
    starts, features, values = texts
    count = nearest.shape[1]
    result = np.zeros((len(nearest), count, count), np.float32)
    spread = np.zeros(width, np.float32)
    for i in range(len(nearest)):
        for a in range(count):
            first, last = starts[nearest[i, a]], starts[nearest[i, a] + 1]
            for entry in range(first, last):
                spread[features[entry]] = values[entry]
            for b in range(a + 1):
                total = np.float32(0)
                for entry in range(starts[nearest[i, b]], starts[nearest[i, b] + 1]):
                    total += spread[features[entry]] * values[entry]
                result[i, a, b] = result[i, b, a] = total
            for entry in range(first, last):
                spread[features[entry]] = 0
    return result
