"""The local coder: a kernel ridge regression fitted, for each text, on its nearest known texts.

The known texts are the nomenclature's titles, the glossary and the site's own labels. A vote would
count ten near-copies of one text ten times. The regression counts them about once, and lets a
neighbour speak against a code when the text lacks the word that sets that neighbour apart.
Nothing is trained ahead, so a new label counts at once.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from textwrap import shorten

import numpy as np
import pandas as pd

from models.coding.neighbours import Index, Neighbourhoods
from models.coding.nomenclatures import Levels, Nomenclature
from models.coding.spelling import vectorize
from models.coding.wording import gist, title_gist

Embed = Callable[[Sequence[str]], np.ndarray]

# With this many labels the site's own texts choose the settings, each left out in turn.
LEAST_LABELS_TO_TUNE = 1_000
MOST_TRIALS = 1_500
# The power to which likeness is raised, with the ridge that suits it. The default comes first.
KERNELS = ((2.0, 0.4), (1.0, 1.0), (1.5, 0.6))
# What a title or a glossary entry counts for, beside one of the site's labels.
REFERENCE_WEIGHTS = (1.0, 0.5, 0.2)
LEVEL_WEIGHTS = np.array([1.0, 0.7, 0.7], np.float32)
CONFIDENT = 0.15
# Below this a text gets no code. Most of a company's name is a brand, which resembles by chance.
LEAST_RESEMBLANCE = {"cargo": 0.15, "owner": 0.25}


@dataclass(frozen=True)
class _Known:
    """Known texts, the references first. ``nodes`` numbers the three levels of each."""

    gists: list[str]
    levels: list[Levels]
    nodes: np.ndarray
    references: int


def guess(
    gists: Sequence[str],
    scheme: Nomenclature,
    labels: Sequence[tuple[str, Levels]] = (),
    embed: Embed | None = None,
) -> pd.DataFrame:
    """Return the likeliest code for each text.

    Returns:
        ``code``, ``validity``, ``reason``, and ``confidence``: how like the text the nearest known
        text with that code is, times the neighbours' share of weight for its second level.
    """
    known = _gather(scheme, labels)
    count = len(known.gists)
    meanings = embed([*known.gists, *gists]) if embed else None
    index = Index(vectorize(known.gists, gists), meanings, count)
    kernel, reference_weight = _tune(index, known)

    found: list[tuple] = []
    for near in index.around(count + np.arange(len(gists))):
        weights = _weights(near, *kernel) * _trust(near, known, reference_weight)
        supports = _supports(_agreements(near, known), weights)
        rows, best = np.arange(len(weights)), (supports @ LEVEL_WEIGHTS).argmax(axis=1)
        shares = supports[rows, best, 1].clip(0) / weights.clip(1e-12).sum(axis=1)
        likeness = near.likeness[rows, best]
        found += zip(near.nearest[rows, best], shares * likeness, near.likeness[:, 0], strict=True)
    answers = [
        _answer(known.levels[row], known.gists[row], confidence)
        # One telling word among n gives a likeness of about 1 / sqrt(n).
        if closest * np.sqrt(text.count(" ") + 1) >= LEAST_RESEMBLANCE[scheme.kind]
        else (None, "insufficient", "No known text resembles it.", 0.0)
        for text, (row, confidence, closest) in zip(gists, found, strict=True)
    ]
    return pd.DataFrame(answers, columns=["code", "validity", "reason", "confidence"])


def _answer(levels: Levels, nearest: str, confidence: float) -> tuple[str, str, str, float]:
    shown, confidence = shorten(nearest, 80), round(float(confidence), 3)
    if confidence >= CONFIDENT and len(levels) == 3:
        return levels[-1], "valid", f'It resembles "{shown}".', confidence
    return levels[-1], "insufficient", f'A best guess, from "{shown}".', confidence


def _gather(scheme: Nomenclature, labels: Sequence[tuple[str, Levels]]) -> _Known:
    titles = [(title_gist(title), scheme.levels[code]) for code, title in scheme.titles.items()]
    terms = [(gist(term, scheme.kind), levels) for term, levels in scheme.glossary()]
    own = dict.fromkeys(label for label in labels if label[0])
    references = [
        entry
        for entry in dict.fromkeys(titles + terms)
        if entry[0] and len(entry[1]) == 3 and entry not in own
    ]
    gists, levels = map(list, zip(*references, *own, strict=True))
    # A label that stops at a heading is a class of its own below that.
    paths = np.array([path + path[-1:] * (3 - len(path)) for path in levels])
    nodes = np.column_stack([pd.factorize(level)[0] for level in paths.T]).astype(np.int16)
    return _Known(gists, levels, nodes, len(references))


def _weights(near: Neighbourhoods, power: float, ridge: float) -> np.ndarray:
    mutual = near.mutual**power + ridge * np.eye(near.nearest.shape[1], dtype=np.float32)
    return np.linalg.solve(mutual, near.likeness[..., None] ** power)[..., 0]


def _trust(near: Neighbourhoods, known: _Known, reference_weight: float) -> np.ndarray:
    return np.where(near.nearest < known.references, reference_weight, 1).astype(np.float32)


def _agreements(near: Neighbourhoods, known: _Known) -> np.ndarray:
    """Return, by text and level, which pairs of its neighbours have the same code."""
    nodes = np.ascontiguousarray(known.nodes[near.nearest].mT)
    return (nodes[..., :, None] == nodes[..., None, :]).astype(np.float32)


def _supports(agreements: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return, by text, neighbour and level, the weight of all who agree with that neighbour."""
    return (agreements @ weights[:, None, :, None])[..., 0].mT


def _tune(index: Index, known: _Known) -> tuple[tuple[float, float], float]:
    labelled = np.arange(known.references, len(known.gists))
    hits = dict.fromkeys(product(KERNELS, REFERENCE_WEIGHTS), 0)
    if len(labelled) >= LEAST_LABELS_TO_TUNE:
        trials = np.random.default_rng(0).permutation(labelled)[:MOST_TRIALS]
        for near in index.around(trials):
            truth, trials = np.split(trials, [len(near.nearest)])
            agreements = _agreements(near, known)
            weights = {kernel: _weights(near, *kernel) for kernel in KERNELS}
            for kernel, weight in hits:
                supports = _supports(agreements, weights[kernel] * _trust(near, known, weight))
                best = (supports @ LEVEL_WEIGHTS).argmax(axis=1)
                chosen = near.nearest[np.arange(len(best)), best]
                hits[kernel, weight] += (known.nodes[chosen] == known.nodes[truth]).sum()
    return max(hits, key=hits.__getitem__)
