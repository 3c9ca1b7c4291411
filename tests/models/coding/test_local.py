import numpy as np
import pandas as pd
import pytest

from models.coding import local
from models.coding.consistency import consistency
from models.coding.local import guess
from models.coding.neighbours import NEIGHBOURS, Index
from models.coding.nomenclatures import nomenclature
from models.coding.spelling import vectorize

HS = nomenclature("hs")
TEXTS = {
    "frzn boneless beef cuts": "020230",
    "refined copper cathodes grade": "740311",
    "lithium carbonate": "283691",
    "cotton tshirts": "610910",
    "냉동 오징어": None,
}


@pytest.fixture(scope="module")
def untaught():
    return guess(list(TEXTS), HS)


def test_plain_goods_are_coded_with_no_examples_and_unknown_words_are_not(untaught):
    assert untaught["code"].fillna("").tolist() == [code or "" for code in TEXTS.values()]
    assert untaught["validity"].iloc[[1, 4]].tolist() == ["valid", "insufficient"]


def test_an_answer_does_not_depend_on_the_texts_asked_with_it(untaught):
    alone = guess(["lithium carbonate"], HS)

    assert alone.iloc[0].tolist() == untaught.iloc[2].tolist()


def test_labels_teach_a_language_a_brand_and_a_telling_word():
    labels = [("냉동 오징어 원양산", "030743"), ("zorbex ld film grade", "390110")]
    labels += [(f"kestrel x{n} printer", "844332") for n in range(20)]
    labels += [("kestrel x1 printer toner", "844399"), ("dorado toner", "844399")]
    taught = [(text, HS.place(code)) for text, code in labels]

    found = guess(["오징어 냉동품", "zorbex 2420", "kestrel x7 toner"], HS, taught)

    assert found["code"].tolist() == ["030743", "390110", "844399"]


def test_a_site_whose_labels_depart_from_the_titles_learns_to_trust_its_labels(monkeypatch):
    monkeypatch.setattr(local, "LEAST_LABELS_TO_TUNE", 20)
    # This port's importers declare anything made for a car as a car part.
    parts = ["bearings", "valves", "springs", "hinges", "mirror", "relay", "magnets", "washers"]
    numbers = iter(range(1_000, 99_999, 3_217))
    taught = [(f"{part} {next(numbers)}", HS.place("870899")) for part in parts * 3]

    found = guess([f"{part} 777" for part in parts], HS, taught)

    assert set(found["code"]) == {"870899"}


def test_a_name_gives_an_industry_only_if_it_names_a_trade():
    found = guess(["hanil steel", "pacific seafood", "okuda"], nomenclature("naics"))

    assert found["code"].fillna("").tolist() == ["3311", "3117", ""]


def test_neighbours_are_those_of_a_dense_product():
    random = np.random.default_rng(0)
    texts = [
        " ".join(random.choice(["ab", "bcd", "cdef", "fa", "gh1"], 3)) + f" {n}" for n in range(90)
    ]
    vectors = vectorize(texts[:80], texts[80:])
    likeness = (vectors @ vectors.T).toarray()

    [near] = Index(vectors, None, 80).around(np.array([3, 85]))

    assert 3 not in near.nearest[0]
    assert near.likeness[1] == pytest.approx(np.sort(likeness[85, :80])[::-1][:NEIGHBOURS], 1e-4)
    assert near.mutual[1] == pytest.approx(likeness[np.ix_(*[near.nearest[1]] * 2)], abs=1e-5)


def test_consistency_is_the_share_of_answers_that_agree_with_the_commonest():
    calls = pd.DataFrame(
        [
            ("squid", "03", "0307", "030743"),
            ("squid", "03", "0307", "030742"),
            ("parts", "87", "8708", None),
            ("parts", "87", "8708", None),
            ("parts", "87", "8714", "871410"),
            ("parts", None, None, None),
            ("asked once", "01", "0101", "010121"),
        ],
        columns=["key", "level_1", "level_2", "level_3"],
    )

    assert consistency(calls) == {"level_1": 0.875, "level_2": 0.75, "level_3": 0.625}
