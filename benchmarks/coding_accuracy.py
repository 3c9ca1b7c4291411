"""The local coder on public texts, beside the nearest neighbour by character TF-IDF.

python -m benchmarks.coding_accuracy FOLDER [--embedding MODEL]

A checksum of its text puts each row in one of four quarters. The constants were chosen on the first
three, and only the last is scored here. hscodecomp.csv is scored whole.
"""

import argparse
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.neighbors import NearestNeighbors
from tabulate import tabulate

from models.coding.embedding import Embedding
from models.coding.labels import checked, read_texts
from models.coding.local import Embed, guess
from models.coding.nomenclatures import LEVELS, Nomenclature, nomenclature
from models.coding.wording import key_of
from quayline.bank.vectors import model_files

GOODS = ["hmrc_everyday_terms", "hmrc_retail_texts", "us_rulings"]
Coder = Callable[[pd.Series, pd.DataFrame, Nomenclature], pd.DataFrame]


@dataclass(frozen=True)
class WithoutGlossary(Nomenclature):
    def glossary(self):
        return iter(())


def read(folder: Path, name: str, text: str = "text", code: str = "hs6") -> pd.DataFrame:
    rows = pd.read_csv(folder / f"{name}.csv", dtype=str).reindex(columns=[text, code])
    rows = rows.set_axis(["text", "code"], axis=1).dropna(subset="text")
    rows = rows[~rows["text"].map(key_of).duplicated()]
    return rows.assign(is_test=[zlib.crc32(key_of(t).encode()) % 4 == 3 for t in rows["text"]])


def ours(
    texts: pd.Series, examples: pd.DataFrame, scheme: Nomenclature, embed: Embed | None = None
) -> pd.DataFrame:
    """The local coder alone: a code that the text quotes is not used."""
    taught = read_texts(pd.Index(examples["text"]), scheme.kind)
    taught["code"] = checked(examples["code"], scheme).array
    taught = taught[taught["flaw"].isna() & taught["code"].notna()]
    labels = list(zip(taught["gist"], taught["code"].map(scheme.levels), strict=True))
    asked = read_texts(pd.Index(texts), scheme.kind)
    found = guess(asked["gist"].tolist(), scheme, labels, embed)
    return found.mask(asked["flaw"].notna().reset_index(drop=True), axis=0)


def without_glossary(
    texts: pd.Series, examples: pd.DataFrame, scheme: Nomenclature
) -> pd.DataFrame:
    return ours(texts, examples, WithoutGlossary(scheme.scheme, scheme.titles, scheme.levels))


def tf_idf(texts: pd.Series, examples: pd.DataFrame, scheme: Nomenclature) -> pd.DataFrame:
    """The nearest example or, with none, the nearest title."""
    if examples.empty:
        titles = [(t, c) for c, t in scheme.titles.items() if scheme.levels[c][2:] == (c,)]
        examples = pd.DataFrame(titles, columns=["text", "code"])
    vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5), sublinear_tf=True)
    index = NearestNeighbors(n_neighbors=1, metric="cosine")
    index.fit(vectorizer.fit_transform(examples["text"]))
    nearest = index.kneighbors(vectorizer.transform(texts), return_distance=False)[:, 0]
    return pd.DataFrame({"code": examples["code"].to_numpy()[nearest]})


def remembering(embedding: Embedding) -> Embed:
    vectors: dict[str, np.ndarray] = {}

    def embed(texts: Sequence[str]) -> np.ndarray:
        new = sorted(set(texts) - set(vectors))
        vectors.update(zip(new, embedding(new), strict=True))
        return np.array([vectors[text] for text in texts])

    return embed


def hits(found: pd.Series, truth: pd.Series, scheme: Nomenclature) -> np.ndarray:
    if scheme.kind == "cargo":
        # By their digits, so that a label from an earlier edition counts against every coder.
        pairs = zip(found.fillna(""), truth, strict=True)
        return np.array([[a[:n] == b[:n] for n in (2, 4, 6)] for a, b in pairs])
    levels = scheme.table()[LEVELS]
    return levels.reindex(found).to_numpy() == levels.reindex(truth).to_numpy()


def accuracy(folder: Path, coders: dict[str, Coder]) -> None:
    hs, ksic = nomenclature("hs"), nomenclature("ksic")
    goods = {name: read(folder, name) for name in GOODS}
    taught = pd.concat(rows[~rows["is_test"]] for rows in goods.values())
    tests = {name: rows[rows["is_test"]] for name, rows in goods.items()}
    companies = read(folder, "krx_companies", "name", "ksic_group").dropna()
    names = companies[companies["is_test"]]
    trials = [
        ("hscodecomp", read(folder, "hscodecomp"), taught[:0], hs),
        *((name, rows, taught[:0], hs) for name, rows in tests.items()),
        *((name, rows, taught, hs) for name, rows in tests.items()),
        ("krx_companies", names, taught[:0], ksic),
        ("krx_companies", names, companies[~companies["is_test"]], ksic),
    ]
    table = []
    for name, rows, examples, scheme in trials:
        line = {"texts": name, "n": len(rows), "examples": len(examples)}
        for title, coder in coders.items():
            found = coder(rows["text"], examples, scheme)
            right = hits(found["code"], rows["code"], scheme)
            line[title] = " / ".join(f"{share:.1f}" for share in 100 * right.mean(axis=0))
            if coder is ours:
                valid = (found["validity"] == "valid").to_numpy()
                line["valid"] = f"{valid.mean():.0%}"
                line["right at level 2"] = f"{right[valid, 1].mean():.0%}"
        table.append(line)
    print(tabulate(table, "keys", tablefmt="github"))
    vague = read(folder, "hmrc_vague_terms")["text"]
    passed = (ours(vague, taught[:0], hs)["validity"] == "valid").mean()
    print(f"Of {len(vague):,} vague terms, {passed:.0%} pass as valid.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--embedding", help="a folder or a Hugging Face model")
    given = parser.parse_args()
    coders: dict[str, Coder] = {"TF-IDF": tf_idf, "no glossary": without_glossary, "default": ours}
    if given.embedding:
        embed = remembering(Embedding(*model_files(given.embedding, Path())))
        coders["embedding"] = partial(ours, embed=embed)
    accuracy(given.folder, coders)
