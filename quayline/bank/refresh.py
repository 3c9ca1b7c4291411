"""Bringing the codes of a site's texts up to date, at the least cost."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass, field

import pandas as pd

from models.coding.labels import (
    ANSWER,
    READING,
    by_gist,
    checked,
    first_of,
    own_answers,
    read_texts,
)
from models.coding.nomenclatures import Nomenclature, nomenclature
from quayline.bank.paid import PaidAnswers, paid_answers
from quayline.datasets.coding import CODING_RUNS, TEXT_CODES
from quayline.digests import digest, row_digests
from quayline.feeds.declared.edi import CONTAINERS, EDI
from quayline.files import replacing
from quayline.gemini.budget import Budget
from quayline.lake import Lake, moment_part
from quayline.moment import current_moment
from quayline.site import Site

KINDS = ("cargo", "owner")
# Raise this when a change would code some text differently: sites then code theirs again.
CODER_REVISION = 1
# The local coder learns from this many labels, so its nightly cost has a ceiling.
MOST_LABELS = 100_000
# Its answers stand until the labels have shrunk, or have doubled and grown by this many more.
LEAST_NEW_LABELS = 500
_TEACHING = ["example", "declared", "written"]


@dataclass
class Refresh:
    """What a run did. It needs attention for ``warnings``, and has failed for ``errors``."""

    runs: list[dict] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _State:
    """What one kind's codes were last made from.

    Attributes:
        inputs: Changes with any text, code or setting. Empty while some text awaits Gemini.
        lesson: Changes when the local coder's earlier answers no longer stand.
        labels: How many it had when it last answered every text.
    """

    inputs: str = ""
    lesson: str = ""
    labels: int = 0
    as_of: str = ""
    warnings: list[str] = field(default_factory=list)


def refresh(site: Site, report: Callable[[str], None] = lambda step: None) -> Refresh:
    """Code the texts of dbt's `coding_texts` that have no code yet."""
    uses, done = Lake(site).features("coding_texts"), Refresh()
    if len(strays := uses.loc[~uses["kind"].isin(KINDS), "kind"]):
        done.warnings.append(
            f"code_examples: {len(strays):,} row(s) are not used, as their kind, such as "
            f"{strays.iloc[0][:40]!r}, is neither cargo nor owner."
        )
    budget = Budget(site.settings.coding.gemini)
    for kind in KINDS:
        _Kind(site, kind, done, report).refresh(uses[uses["kind"] == kind], budget)
    return done


class _Kind:
    """The refresh of either the cargo texts or the owner texts."""

    def __init__(self, site: Site, kind: str, done: Refresh, report: Callable[[str], None]):
        self.site, self.kind, self.done, self.report = site, kind, done, report
        self.lake, self.settings = Lake(site), site.settings.coding
        self.scheme_name = self.settings.scheme(kind, site.settings.site.country)
        self.state_file = site.work / "coding" / f"{kind}.json"

    @property
    def scheme(self) -> Nomenclature:
        return nomenclature(self.scheme_name)

    def refresh(self, uses: pd.DataFrame, budget: Budget) -> None:
        if uses.empty:
            self.lake.remove(TEXT_CODES, self.kind)
            return
        examples = uses.dropna(subset="example_number")
        taught = examples.sort_values("example_number")[["text", "code", "size"]]
        # What a withdrawn file declared or quoted must not live on in the guesses.
        withdrawn = [self.site.settings.withdrawn.get(feed.name, []) for feed in (EDI, CONTAINERS)]
        method = CODER_REVISION, self.scheme_name, self.settings.embedding
        lesson = digest(method, row_digests(taught).sum(), withdrawn)
        inputs = digest(lesson, self.settings, row_digests(uses).sum())
        before = self._state()
        if before.inputs == inputs:
            self.done.warnings += before.warnings
            return

        as_of = current_moment(self.site).as_of
        earlier = self.lake.read(TEXT_CODES, [self.kind]).set_index("text")
        texts = self._read(uses, earlier if before.lesson == lesson else earlier[:0])
        own = own_answers(uses.drop(columns="kind").join(texts[READING], on="text"), self.scheme)
        keys = texts.drop_duplicates("key").set_index("key")
        unsettled = keys[~keys.index.isin(own.index)]
        paid = paid_answers(self.site, self.scheme, unsettled, budget, self.report)
        unsettled = unsettled[~unsettled.index.isin(paid.answers.index)]

        labels = own[own["source"].isin(_TEACHING) & own["flaw"].isna()]
        still_stand = (
            before.lesson == lesson
            and before.labels <= len(labels) < 2 * before.labels + LEAST_NEW_LABELS
            # A replay must not use what was learnt after its moment.
            and before.as_of <= as_of.isoformat()
        )
        kept = earlier[(earlier["source"] == "local") & still_stand].drop_duplicates("gist")
        new = unsettled["gist"][~unsettled["gist"].isin(kept["gist"])].unique().tolist()
        guesses = pd.concat([kept.set_index("gist"), *self._guess(new, labels)])
        local = by_gist(unsettled, guesses)
        answers = first_of(own, paid.answers, local).assign(confidence=local["confidence"])
        coded = texts.join(answers, on="key").join(self.scheme.table(), on="code")
        self.lake.write(
            TEXT_CODES, self.kind, coded.assign(kind=self.kind, scheme=self.scheme.name)
        )

        warnings = self._unusable(examples)
        state = _State(
            inputs=inputs if paid.is_whole else "",
            lesson=lesson,
            labels=before.labels if still_stand else len(labels),
            as_of=as_of.isoformat(),
            warnings=warnings,
        )
        with replacing(self.state_file) as draft:
            draft.write_text(json.dumps(asdict(state)))
        self.done.warnings += warnings + paid.warnings
        self.done.errors += paid.errors
        self._record(texts, earlier, new, paid)

    def _state(self) -> _State:
        if self.state_file.exists() and self.lake.path(TEXT_CODES, self.kind).exists():
            return _State(**json.loads(self.state_file.read_text()))
        return _State()

    def _read(self, uses: pd.DataFrame, earlier: pd.DataFrame) -> pd.DataFrame:
        """Return each text with its reading and its boxes, the commonest first."""
        boxes = uses.groupby("text")["boxes"].sum().sort_values(ascending=False, kind="stable")
        new = read_texts(boxes.index[~boxes.index.isin(earlier.index)], self.kind)
        texts = pd.concat([earlier[READING], new]).reindex(boxes.index)
        return texts.assign(text=boxes.index, boxes=boxes).rename_axis(None)

    def _guess(self, gists: list[str], labels: pd.DataFrame) -> list[pd.DataFrame]:
        if not gists:
            return []
        from models.coding.local import guess
        from quayline.bank.vectors import cached_embedding

        self.report(f"Coding {len(gists):,} {self.kind} texts, from {len(labels):,} labels.")
        # The examples come first, and a ceiling cuts the rest at random rather than by alphabet.
        shuffled = labels.iloc[pd.util.hash_pandas_object(labels.index).argsort()]
        chosen = shuffled.sort_values("source", key=lambda s: s != "example", kind="stable")
        chosen = chosen[:MOST_LABELS]
        levels = map(self.scheme.levels.__getitem__, chosen["code"].tolist())
        pairs = list(zip(chosen["gist"].tolist(), levels, strict=True))
        found = guess(gists, self.scheme, pairs, cached_embedding(self.site, self.kind))
        return [
            found.set_axis(gists).assign(source="local").reindex(columns=[*ANSWER, "confidence"])
        ]

    def _unusable(self, examples: pd.DataFrame) -> list[str]:
        wrong = examples[checked(examples["code"], self.scheme).isna()]
        if wrong.empty:
            return []
        text, code = wrong.iloc[0][["text", "code"]]
        return [
            f"code_examples: {len(wrong):,} {self.kind} row(s) are not used, as their code is not "
            f"in {self.scheme.name}, such as {code[:40]!r} for {text[:80]!r}."
        ]

    def _record(
        self, texts: pd.DataFrame, earlier: pd.DataFrame, guessed: list[str], paid: PaidAnswers
    ) -> None:
        new_boxes = int(texts["boxes"].sub(earlier["boxes"], fill_value=0).clip(0).sum())
        # A text that Gemini left unanswered and the local coder stood in for is one miss.
        misses = max(len(guessed), paid.unanswered) + paid.answered
        run = {
            "ran_at": pd.Timestamp.now("UTC"),
            "kind": self.kind,
            "coder": self.settings.coder,
            "texts": len(texts),
            "new_texts": int((~texts.index.isin(earlier.index)).sum()),
            "new_boxes": new_boxes,
            "coded_locally": len(guessed),
            "coded_by_gemini": paid.answered,
            "unanswered": paid.unanswered,
            "bank_hit_rate": max(0, 1 - misses / new_boxes) if new_boxes else None,
            **asdict(paid.usage),
            **{f"consistency_{level}": share for level, share in paid.consistency.items()},
        }
        self.done.runs.append(run)
        rows = pd.DataFrame([run], columns=CODING_RUNS.schema.names)
        part = f"{moment_part(self.kind, run['ran_at'])}{run['ran_at']:%f}"
        self.lake.write(CODING_RUNS, part, rows)
