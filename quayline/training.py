"""Training any model for one cutoff: when it is due, what is kept, and who is champion."""

import hashlib
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from models.servable import Servable
from quayline.datasets import BACKTESTS, MODEL_SCORES
from quayline.digests import row_digests
from quayline.lake import Lake, moment_part
from quayline.monitoring import is_slipping
from quayline.registry import Version
from quayline.site import Site
from quayline.tracking import Tracking

RETRAIN_AFTER = pd.Timedelta(days=7)
# While its forecasts slip, a model learns sooner, though not each night from much the same rows.
RETRAIN_SLIPPING_AFTER = pd.Timedelta(days=2)
# Added history, a withdrawal or a mended mapping must not wait for the week to end.
RETRAIN_AT_CHANGE = 0.1


@dataclass(frozen=True)
class Lesson:
    """What a training would learn from, as far as that decides whether it is due.

    Attributes:
        name: The registered model. Up to its first underscore, it is `model` in the marts.
        options: The settings that it depends on. Any change makes it due.
        outcomes: Rows that change whenever there is something new to learn.
        total: How much there is to learn. A large change makes it due at once.
    """

    name: str
    as_of: pd.Timestamp
    cutoff: pd.Timestamp
    options: Mapping[str, Any]
    outcomes: pd.DataFrame
    total: float

    @property
    def marks(self) -> dict[str, str]:
        settings = json.dumps(dict(self.options), sort_keys=True)
        return {
            "outcomes_digest": f"{row_digests(self.outcomes).sum():x}",
            "outcomes_total": f"{self.total:.2f}",
            "settings_digest": hashlib.sha256(settings.encode()).hexdigest()[:16],
        }


@dataclass(frozen=True)
class Trained:
    """What a training made.

    Attributes:
        models: By registered name, the lesson's own first. Each has a card in mlflow/cards.
        scores: ``target``, ``method``, ``metric``, ``value``, ``n`` and ``is_served``.
        backtest: The columns of ``BACKTESTS`` that are a row's own. It may be empty.
        methods: For each registered name, the method behind each target.
        files: Further artifacts of the MLflow run.
        curves: Metrics with a value for each step, such as a generation's fitness.
        keep: Stores whatever else belongs to the new version, before that counts as finished.
    """

    models: Mapping[str, Servable]
    scores: pd.DataFrame
    backtest: pd.DataFrame
    plot: bytes
    methods: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    files: Mapping[str, bytes] = field(default_factory=dict)
    curves: Mapping[str, list[float]] = field(default_factory=dict)
    keep: Callable[[int], object] = lambda version: None


@dataclass(frozen=True)
class Training:
    """``summary`` says what happened. ``trained`` exists only if something was fitted."""

    summary: str
    version: Version | None = None
    trained: Trained | None = None


NO_DATA = Training("Not trained: there is no data yet.")


def learn(site: Site, lesson: Lesson, fit: Callable[[], Trained], *, only_if_due: bool) -> Training:
    """Call ``fit`` within an MLflow run, unless it is not due, and register what it made."""
    tracking, marks, cutoff = Tracking(site), lesson.marks, lesson.cutoff
    last = _last_training(tracking, lesson.name, cutoff) if only_if_due else None
    # A pinned champion would go on slipping, whatever was trained.
    is_urgent = is_slipping(site, lesson.name, cutoff) and not tracking.is_pinned(lesson.name)
    if last and (reason := _why_not_due(last, cutoff, marks, is_urgent)):
        return Training(f"Not due: version {last.number} {reason}.", last)

    # A month that is over never takes the alias, except to fill it for the first time.
    may_replace = cutoff == lesson.as_of
    tags = marks | {"data": "simulated" if site.settings.site.simulated else "real"}
    name = f"cutoff {cutoff.tz_convert(site.timezone):%Y-%m-%d %H:%M}"
    with tracking.run(lesson.name, name, tags):
        trained = fit()
        numbers = _record(site, tracking, lesson, trained, tags)
    with tracking.alone():
        is_promoted = [_offer(tracking, n, numbers[n], cutoff, may_replace) for n in numbers]

    number = numbers[lesson.name]
    if is_promoted[0]:
        outcome = "is the champion"
    elif tracking.is_pinned(lesson.name):
        outcome = "is registered; the champion stays pinned"
    else:
        outcome = "is registered; the champion stays"
    version = next(each for each in tracking.versions(lesson.name) if each.number == number)
    return Training(f"Version {number} {outcome}.", version, trained)


def _last_training(tracking: Tracking, name: str, cutoff: pd.Timestamp) -> Version | None:
    """Return the champion, unless it cannot be replaced: then it says nothing of what is due."""
    champion = tracking.champion(name)
    if champion and (champion.cutoff > cutoff or tracking.is_pinned(name)):
        return tracking.newest_by(name, cutoff)
    return champion


def _why_not_due(
    newest: Version, cutoff: pd.Timestamp, marks: dict[str, str], is_urgent: bool
) -> str | None:
    if newest.tags.get("settings_digest") != marks["settings_digest"]:
        return None
    if newest.tags.get("outcomes_digest") == marks["outcomes_digest"]:
        return "has seen every outcome"
    then, now = (float(tags["outcomes_total"]) for tags in (newest.tags, marks))
    if abs(now - then) > RETRAIN_AT_CHANGE * then:
        return None
    # By the day, so that a nightly run that starts a second sooner still finds a week gone.
    age = (cutoff - newest.cutoff).round("D")
    is_recent = age < (RETRAIN_SLIPPING_AFTER if is_urgent else RETRAIN_AFTER)
    return "is less than a week old" if is_recent else None


def _record(
    site: Site, tracking: Tracking, lesson: Lesson, trained: Trained, tags: dict[str, str]
) -> dict[str, int]:
    """Keep a training in MLflow and the lake. Return the new version of each registered model."""
    cutoff, scores = lesson.cutoff, trained.scores.dropna()
    served = scores[scores["is_served"]].assign(method="served")
    methods = trained.methods.get(lesson.name, {})
    tracking.log(
        {**lesson.options, "cutoff": cutoff.isoformat()}
        | {f"{target}/method": method for target, method in methods.items()},
        {
            f"{s.target}/{s.method}/{s.metric}": s.value
            for s in pd.concat([served, scores]).itertuples()
        },
        {"backtest.png": trained.plot, "scores.csv": scores.to_csv(index=False).encode()}
        | dict(trained.files),
        trained.curves,
    )
    numbers = {name: tracking.register(name, each) for name, each in trained.models.items()}

    label = {
        "model": lesson.name.partition("_")[0],
        "registered_model": lesson.name,
        "cutoff": cutoff,
        "model_version": numbers[lesson.name],
    }
    part = moment_part(lesson.name, cutoff)
    Lake(site).write(BACKTESTS, part, trained.backtest.assign(**label))
    Lake(site).write(MODEL_SCORES, part, trained.scores.assign(**label))
    trained.keep(numbers[lesson.name])
    for name in reversed(numbers):
        tracking.finish(name, numbers[name], cutoff, tags | dict(trained.methods.get(name, {})))
    return numbers


def _offer(
    tracking: Tracking, name: str, number: int, cutoff: pd.Timestamp, may_replace: bool
) -> bool:
    champion = tracking.champion(name)
    if champion and (not may_replace or cutoff < champion.cutoff or tracking.is_pinned(name)):
        return False
    tracking.promote(name, number)
    return True
