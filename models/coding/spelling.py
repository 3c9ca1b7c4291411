"""Texts as sparse unit vectors, near each other when they are spelt alike."""

import re
import unicodedata
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import chain, pairwise

import numpy as np
from scipy import sparse

_VOWELS = re.compile(r"(?<=\w)[aeiou]")
_DOUBLED = re.compile(r"(.)\1")


def _stem(word: str) -> str:
    """Join English plurals to their singulars: "batteries" and "battery" give "batteri"."""
    if len(word) > 3 and word.endswith("s") and not word.endswith("ss"):
        word = word[:-1]
    if len(word) > 3 and word[-1] in "ey":
        word = word[:-1] + "i" * (word[-1] == "y")
    return word


def _runs(word: str) -> list[str]:
    # A Hangul syllable is spelt out, so that a run of four is about as long as in English.
    padded = f" {unicodedata.normalize('NFD', word)} "
    return [padded[i : i + n] for n in (2, 3, 4) for i in range(len(padded) - n + 1)]


def _consonants(word: str) -> list[str]:
    """Clerks shorten a word by leaving out its vowels: FRZN, PWDR, PLSTC."""
    bare = " " + _DOUBLED.sub(r"\1", _VOWELS.sub("", word))
    return [bare[i : i + 3] for i in range(max(1, len(bare) - 2))]


def _incidence(rows: Sequence[Iterable[Hashable]]) -> tuple[sparse.csr_array, list]:
    """Return which row has which thing, and the things."""
    sets = [dict.fromkeys(row) for row in rows]
    things = list(chain.from_iterable(sets))
    column = {thing: place for place, thing in enumerate(dict.fromkeys(things))}
    indices = np.fromiter(map(column.__getitem__, things), np.int32, len(things))
    starts = np.cumsum([0, *map(len, sets)], dtype=np.int32)
    ones = np.ones(len(things), np.float32)
    return sparse.csr_array((ones, indices, starts), (len(rows), len(column))), list(column)


def _scaled(rows: sparse.csr_array, share: float) -> sparse.csr_array:
    """Give each row that has anything a squared length of ``share``."""
    counts = np.diff(rows.indptr)
    lengths = np.add.reduceat(rows.data**2, rows.indptr[:-1][counts > 0])
    rows.data *= np.repeat(np.sqrt(share / lengths), counts[counts > 0])
    return rows


def vectorize(known: Sequence[str], asked: Sequence[str]) -> sparse.csr_array:
    """Return a row for each known text, then for each asked one.

    Only the known texts decide how much a feature weighs, so a text's answer does not depend on
    the texts that are asked with it.
    """
    split = [text.split() for text in (*known, *asked)]
    stems = {word: _stem(word) for word in set(chain.from_iterable(split))}
    texts = [[stems[word] for word in words] for words in split]
    words, vocabulary = _incidence(texts)
    pairs, _ = _incidence([map(frozenset, pairwise(text)) for text in texts])

    def through(parts_of: Callable[[str], list[str]]) -> sparse.csr_array:
        # Each distinct word is cut up once, however many texts it is in.
        return words @ _scaled(_incidence([parts_of(word) for word in vocabulary])[0], 1)

    blocks = []
    shares = (through(_runs), 0.6), (through(_consonants), 0.1), (words, 0.2), (pairs, 0.1)
    for block, share in shares:
        holders = np.bincount(block.indices[: block.indptr[len(known)]], minlength=block.shape[1])
        # The square root of the usual weight: a rare word is as often a brand as a clue.
        block.data *= np.sqrt(np.log((len(known) + 1) / (holders + 1)) + 1)[block.indices]
        blocks.append(_scaled(block, share))
    return sparse.hstack(blocks, format="csr")
