"""The codes that a site's own records give its texts, before any coder is asked."""

import pandas as pd

from models.coding.nomenclatures import Nomenclature
from models.coding.wording import emptiness, gist, key_of, written_code

ANSWER = ["code", "size", "validity", "reason", "source"]
READING = ["key", "gist", "written", "flaw"]
FLAWS = {
    "empty": ("invalid", "It holds no words but placeholders, counts and standard clauses."),
    "vague": ("insufficient", "Its words are too general to tell one class from another."),
    "to_order": ("insufficient", "A bill made out to order does not name the owner."),
}


def read_texts(texts: pd.Index, kind: str) -> pd.DataFrame:
    """Return the ``READING`` of each text: all that follows from the text alone."""
    rows = []
    for key in map(key_of, texts):
        words = gist(key, kind)
        written = written_code(key) if kind == "cargo" else None
        rows.append((key, words, written, emptiness(key, words, kind)))
    return pd.DataFrame(rows, texts, READING, dtype="str")


def checked(codes: pd.Series, scheme: Nomenclature) -> pd.Series:
    """Return each written code as the nomenclature has it, and null where it has none."""
    placed = {code: scheme.place(code) for code in codes.dropna().unique()}
    return codes.map({code: own[-1] for code, own in placed.items() if own}).astype("str")


def own_answers(uses: pd.DataFrame, scheme: Nomenclature) -> pd.DataFrame:
    """Return an ``ANSWER`` and the ``gist``, by key, for the texts that need no coder.

    Args:
        uses: Each text's ``READING``, with a ``code`` and ``size`` that were given for it, by an
            example (``example_number`` counts up to the newest) or on a number of ``boxes``.
    """
    uses = uses.assign(code=checked(uses["code"], scheme))
    texts = uses.drop_duplicates("key").set_index("key")
    coded = uses.dropna(subset="code")
    examples = coded.dropna(subset="example_number").sort_values("example_number")
    # "GENERAL CARGO" does not become frozen beef because one such box was.
    declared = coded[coded["example_number"].isna() & coded["flaw"].isna()]
    written = checked(texts["written"], scheme).dropna().to_frame("code")
    labelled = first_of(
        _examples(examples),
        _said(_vote(declared, "key", "boxes"), "declared", "boxes with a code declare this one"),
        written.assign(source="written", validity="valid", reason="The text quotes this code."),
    ).join(texts[["gist", "flaw"]])

    teachers = labelled[labelled["flaw"].isna()].assign(votes=1)
    # A correction outvotes any number of declarations.
    is_example = teachers["source"] == "example"
    teachers = teachers[is_example | ~teachers["gist"].isin(teachers["gist"][is_example])]
    twins = _said(
        _vote(teachers, "gist", "votes"), "similar", "labelled texts in these words say so"
    )
    twins["size"] = teachers.groupby("gist")["size"].first()
    flawed = texts["flaw"].dropna()
    answers = first_of(
        labelled,
        pd.DataFrame([FLAWS[flaw] for flaw in flawed], flawed.index, ["validity", "reason"]).assign(
            source="rule"
        ),
        by_gist(texts, twins),
    )
    return mark_partial(answers, scheme).join(texts[["gist", "flaw"]])


def first_of(*answers: pd.DataFrame) -> pd.DataFrame:
    """Return for each text the first of its answers."""
    every = pd.concat([own.reindex(columns=ANSWER).astype("str") for own in answers])
    return every[~every.index.duplicated()]


def by_gist(texts: pd.DataFrame, answers: pd.DataFrame) -> pd.DataFrame:
    """Hand the answers, which are indexed by gist, to those texts that have one's gist."""
    gists = texts["gist"][texts["gist"].isin(answers.index)]
    return answers.loc[gists].set_axis(gists.index)


def mark_partial(answers: pd.DataFrame, scheme: Nomenclature) -> pd.DataFrame:
    """A code that stops short of the third level is kept, as insufficient."""
    short = [code for code in answers["code"].dropna().unique() if len(scheme.levels[code]) < 3]
    is_short = answers["code"].isin(short)
    return answers.assign(
        validity=answers["validity"].mask(is_short, "insufficient"),
        reason=answers["reason"].mask(
            is_short, answers["reason"] + f" Only this much of it is a code in {scheme.name}."
        ),
    )


def _examples(examples: pd.DataFrame) -> pd.DataFrame:
    newest = examples.drop_duplicates("key", keep="last").set_index("key")
    return newest.assign(source="example", validity="valid", reason="It is in code_examples.")


def _vote(rows: pd.DataFrame, by: str, weight: str) -> pd.DataFrame:
    """Return the commonest ``code``, its ``votes`` and their ``total``. The finer wins a tie."""
    votes = rows.groupby([by, "code"])[weight].sum().rename("votes").reset_index()
    votes["total"] = votes.groupby(by)["votes"].transform("sum")
    ranked = votes.assign(depth=votes["code"].str.len()).sort_values(
        ["votes", "depth"], ascending=False, kind="stable"
    )
    return ranked.drop_duplicates(by).set_index(by)


def _said(votes: pd.DataFrame, source: str, by_whom: str) -> pd.DataFrame:
    count = (
        votes["votes"].astype(int).astype("str") + " of " + votes["total"].astype(int).astype("str")
    )
    has_majority = votes["votes"] > votes["total"] / 2
    return votes.assign(
        source=source,
        validity=has_majority.map({True: "valid", False: "insufficient"}),
        reason=count + f" {by_whom}.",
    )
