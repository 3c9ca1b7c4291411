"""The local coder's time, beside the nearest example by character TF-IDF."""

import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.coding_accuracy import GOODS, ours, read, tf_idf
from benchmarks.measure import Line, timed
from models.coding.nomenclatures import nomenclature

EXAMPLES, TEXTS = 28_000, 2_000


def goods() -> tuple[str, pd.DataFrame]:
    if data := os.environ.get("QUAYLINE_BENCH_DATA"):
        return "real", pd.concat(read(Path(data, "codes"), name) for name in [*GOODS, "hscodecomp"])
    terms = [(term, levels[-1]) for term, levels in nomenclature("hs").glossary()]
    return "glossary", pd.DataFrame(terms, columns=["text", "code"])


def lines(scale: int, folder: Path) -> Iterator[Line]:
    """No public set is large enough, so each text is a known one with two words of others."""
    (origin, known), scheme = goods(), nomenclature("hs")
    rows = known.sample(EXAMPLES + TEXTS * scale, replace=True, random_state=0, ignore_index=True)
    words = np.random.default_rng(0).choice(" ".join(known["text"]).split(), (len(rows), 2))
    rows["text"] += [f" {first} {second}" for first, second in words]
    examples, texts = rows[:EXAMPLES], rows["text"][EXAMPLES:]
    for coder in (ours, tf_idf):
        coder(texts[:10], examples[:10], scheme)
    yield Line(
        "The local coder, learning and coding",
        f"{EXAMPLES:,} examples and {len(texts):,} texts, mixed from {origin} ones",
        timed(lambda: ours(texts, examples, scheme)),
        "scikit-learn's nearest neighbour by character TF-IDF",
        timed(lambda: tf_idf(texts, examples, scheme)),
    )
