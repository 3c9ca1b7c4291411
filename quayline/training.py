"""Training a forecast for one cutoff: when it is due, what is kept, and who is champion."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from models.forecasting.problem import Problem
from models.forecasting.race import Result, TooLittleData, check_enough, race
from models.forecasting.splits import as_known
from quayline.datasets import BACKTESTS, MODEL_SCORES
from quayline.lake import Lake, moment_part
from quayline.plots import backtest_png
from quayline.site import Site
from quayline.tracking import Tracking, Version

RETRAIN_AFTER = pd.Timedelta(days=7)
# Added history, a withdrawal or a mended mapping must not wait for the week to end.
RETRAIN_AT_CHANGE = 0.1


@dataclass(frozen=True)
class Training:
    """``summary`` says what happened. ``result`` and ``plot`` exist only if a race was run."""

    summary: str
    version: Version | None = None
    result: Result | None = None
    plot: bytes = b""


def train(
    site: Site,
    problem: Problem,
    month_ends: pd.Timestamp,
    *,
    only_if_due: bool = False,
    report: Callable[[str], object] = lambda step: None,
) -> Training:
    """Race the methods on what was known at the month's end or, if that is to come, now."""
    rows = Lake(site).features(f"{problem.name}_features")
    if rows.empty:
        return Training("Not trained: there is no data yet.")
    as_of = rows["as_of"].iloc[0]
    cutoff = min(month_ends, as_of).tz_convert("UTC")
    known = as_known(rows, cutoff, problem.targets)
    try:
        check_enough(problem, known)
    except TooLittleData as shortage:
        return Training(f"Not trained: {shortage}")

    tracking, marks = Tracking(site), _marks(problem, known)
    last = _last_training(tracking, problem.name, cutoff) if only_if_due else None
    if last and (reason := _why_not_due(last, cutoff, marks)):
        return Training(f"Not due: version {last.number} {reason}.", last)

    # A month that is over never takes the alias, except to fill it for the first time.
    may_replace = cutoff == as_of
    tags = marks | {"data": "simulated" if site.settings.site.simulated else "real"}
    name = f"cutoff {cutoff.tz_convert(site.timezone):%Y-%m-%d %H:%M}"
    with tracking.run(problem.name, name, tags):
        result = race(problem, rows, cutoff, report=report)
        plot = backtest_png(result.backtest, is_simulated=site.settings.site.simulated)
        numbers = _record(site, tracking, result, plot, tags)
    is_promoted = [_offer(tracking, name, numbers[name], cutoff, may_replace) for name in numbers]

    number = numbers[problem.name]
    if is_promoted[0]:
        outcome = "is the champion"
    elif tracking.is_pinned(problem.name):
        outcome = "is registered; the champion stays pinned"
    else:
        outcome = "is registered; the champion stays"
    version = next(each for each in tracking.versions(problem.name) if each.number == number)
    return Training(f"Version {number} {outcome}.", version, result, plot)


def _marks(problem: Problem, known: pd.DataFrame) -> dict[str, str]:
    """Return digests by which a later run can tell whether there is anything new to learn."""
    outcomes = known[["entity_id", *problem.targets]][known["known_at"].notna()]
    settings = json.dumps(dict(problem.options), sort_keys=True)
    return {
        "outcomes_digest": f"{pd.util.hash_pandas_object(outcomes, index=False).sum():x}",
        "outcomes_total": f"{outcomes[list(problem.targets)].abs().sum(axis=None):.2f}",
        "settings_digest": hashlib.sha256(settings.encode()).hexdigest()[:16],
    }


def _last_training(tracking: Tracking, name: str, cutoff: pd.Timestamp) -> Version | None:
    """Return the champion, unless it cannot be replaced: then it says nothing of what is due."""
    champion = tracking.champion(name)
    if champion and (champion.cutoff > cutoff or tracking.is_pinned(name)):
        return tracking.newest_by(name, cutoff)
    return champion


def _why_not_due(newest: Version, cutoff: pd.Timestamp, marks: dict[str, str]) -> str | None:
    if newest.tags.get("settings_digest") != marks["settings_digest"]:
        return None
    if newest.tags.get("outcomes_digest") == marks["outcomes_digest"]:
        return "has seen every outcome"
    then, now = (float(tags["outcomes_total"]) for tags in (newest.tags, marks))
    if abs(now - then) > RETRAIN_AT_CHANGE * then:
        return None
    # By the day, so that a nightly run that starts a second sooner still finds a week gone.
    is_recent = (cutoff - newest.cutoff).round("D") < RETRAIN_AFTER
    return "is less than a week old" if is_recent else None


def _record(
    site: Site, tracking: Tracking, result: Result, plot: bytes, tags: dict[str, str]
) -> dict[str, int]:
    """Keep a race in MLflow and the lake. Return the new version of each registered model."""
    problem, cutoff, scores = result.served.problem, result.served.cutoff, result.scores.dropna()
    served = scores[scores["is_served"]].assign(method="served")
    tracking.log(
        {**problem.options, "cutoff": cutoff.isoformat()}
        | {f"{target}/method": method for target, method in result.served.methods.items()},
        {
            f"{s.target}/{s.method}/{s.metric}": s.value
            for s in pd.concat([served, scores]).itertuples()
        },
        {"backtest.png": plot, "scores.csv": scores.to_csv(index=False).encode()},
    )
    forecasters = {
        problem.name: result.served,
        f"{problem.name}_{problem.paper_method}": result.paper,
    }
    numbers = {name: tracking.register(name, each) for name, each in forecasters.items()}

    label = {"model": problem.name, "cutoff": cutoff, "model_version": numbers[problem.name]}
    part = moment_part(problem.name, cutoff)
    Lake(site).write(BACKTESTS, part, result.backtest.assign(**label))
    Lake(site).write(MODEL_SCORES, part, result.scores.assign(**label))
    for name, forecaster in reversed(forecasters.items()):
        tracking.finish(name, numbers[name], cutoff, tags | forecaster.methods)
    return numbers


def _offer(
    tracking: Tracking, name: str, number: int, cutoff: pd.Timestamp, may_replace: bool
) -> bool:
    champion = tracking.champion(name)
    if champion and (not may_replace or cutoff < champion.cutoff or tracking.is_pinned(name)):
        return False
    tracking.promote(name, number)
    return True
