"""Gemini's answers, which are bought once and kept under store/."""

import uuid
from collections.abc import Callable
from dataclasses import dataclass, field

import pandas as pd

from models.coding.consistency import consistency
from models.coding.labels import by_gist, checked, mark_partial
from models.coding.nomenclatures import Nomenclature
from models.coding.wording import gist
from quayline.datasets.coding import CODE_BANK
from quayline.gemini.budget import Budget, Usage
from quayline.lake import Lake
from quayline.site import Site


@dataclass
class PaidAnswers:
    """The ``answers`` by key, and what this run did to get them."""

    answers: pd.DataFrame
    is_whole: bool = True
    answered: int = 0
    unanswered: int = 0
    usage: Usage = field(default_factory=Usage)
    consistency: dict[str, float] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Bank:
    """One scheme's answers. Each reply is a part of its own at once, so a crash loses none."""

    site: Site
    scheme: Nomenclature

    def deposit(self, answers: pd.DataFrame) -> None:
        stamped = answers.assign(
            scheme=self.scheme.scheme,
            model=self.site.settings.coding.gemini.model,
            answered_at=pd.Timestamp.now("UTC"),
        )
        Lake(self.site).write(CODE_BANK, f"{self.scheme.scheme}-{uuid.uuid4().hex}", stamped)

    def answers(self) -> pd.DataFrame:
        """Return every answer, the oldest first, and gather the replies' parts into one."""
        lake, main = Lake(self.site), self.scheme.scheme
        replies = lake.parts(CODE_BANK, main)
        # A crash between the writing and the removing below leaves rows in two parts.
        rows = lake.read(CODE_BANK, [main, *replies]).drop_duplicates(["key", "answered_at"])
        rows = rows.sort_values("answered_at", kind="stable", ignore_index=True)
        if replies:
            lake.write(CODE_BANK, main, rows)
            for part in replies:
                lake.remove(CODE_BANK, part)
        return rows


def paid_answers(
    site: Site,
    scheme: Nomenclature,
    texts: pd.DataFrame,
    budget: Budget,
    report: Callable[[str], None],
) -> PaidAnswers:
    """Return the bank's answers, after buying the missing ones if the site has turned Gemini on.

    Args:
        texts: By key, with ``text`` and ``gist``; the commonest first, as the money may run out.
    """
    bank, settings = Bank(site, scheme), site.settings.coding
    banked = bank.answers()
    paid = PaidAnswers(_served(banked, texts, scheme))
    if settings.coder != "gemini":
        return paid

    missing = _missing(texts, paid)
    if len(missing):
        report(f"Asking Gemini about {len(missing):,} {scheme.kind} texts.")
        _ask(bank, [missing["text"]], budget, paid)
        banked = bank.answers()
        paid.answers = _served(banked, texts, scheme)
        paid.unanswered = len(_missing(texts, paid))
        paid.answered = len(missing) - paid.unanswered

    if paid.is_whole and (rounds := _repeats(site, banked, texts)):
        report(f"Asking Gemini again about {len(rounds[0]):,} texts, to measure its consistency.")
        _ask(bank, rounds, budget, paid)
        banked = bank.answers()
    own = banked[banked["model"] == settings.gemini.model]
    if own["key"].duplicated().any():
        calls = own.assign(code=checked(own["code"], scheme)).join(scheme.table(), on="code")
        paid.consistency = consistency(calls)
    return paid


def _missing(texts: pd.DataFrame, paid: PaidAnswers) -> pd.DataFrame:
    return texts[~texts.index.isin(paid.answers.index)].drop_duplicates("gist")


def _repeats(site: Site, banked: pd.DataFrame, texts: pd.DataFrame) -> list[pd.Series]:
    """Return, for each further call, those of a fixed sample of texts that still lack it."""
    settings = site.settings.coding.gemini
    own = banked[(banked["model"] == settings.model) & banked["key"].isin(texts.index)]
    calls = own["key"].value_counts().sort_index().sample(frac=1, random_state=0)
    # Texts that were repeated before stay in the sample, so it is paid for once.
    sample = calls.sort_values(ascending=False, kind="stable")[: settings.consistency_texts]
    lacking = (sample.index[sample <= had] for had in range(1, settings.consistency_calls))
    return [texts.loc[keys, "text"] for keys in lacking if len(keys)]


def _ask(bank: Bank, rounds: list[pd.Series], budget: Budget, paid: PaidAnswers) -> None:
    from quayline.gemini.client import ask

    outcome = ask(bank.site.settings.coding.gemini, bank.scheme, rounds, budget, bank.deposit)
    paid.usage += outcome.usage
    if outcome.unanswered:
        paid.is_whole = False
        (paid.errors if outcome.is_refused else paid.warnings).append(
            f"Gemini left {outcome.unanswered:,} {bank.scheme.kind} text(s) unanswered: "
            f"{'; '.join(outcome.causes)}. The local coder stands in, and the next run asks again."
        )


def _served(banked: pd.DataFrame, texts: pd.DataFrame, scheme: Nomenclature) -> pd.DataFrame:
    """Return each text's first answer, as far as the nomenclature bears it out."""
    first = banked.drop_duplicates("key").set_index("key")
    code = checked(first["code"], scheme).mask(first["validity"] == "invalid")
    is_unfounded = code.isna() & (first["validity"] != "invalid") & first["code"].notna()
    answers = first.assign(
        code=code,
        source="gemini",
        validity=first["validity"].mask(
            code.isna() & (first["validity"] == "valid"), "insufficient"
        ),
        reason=first["reason"].mask(is_unfounded, f"Gemini's code is not in {scheme.name}."),
    )
    gists = texts["gist"].reindex(first.index)
    others = gists.index[gists.isna()]
    gists[others] = [gist(key, scheme.kind) for key in others]
    answers = mark_partial(answers, scheme).set_axis(gists)
    return by_gist(texts, answers[~answers.index.duplicated()])
