"""Training a ``Problem``: its race, on the feature rows that dbt wrote."""

from collections.abc import Callable

import pandas as pd

from models.forecasting.problem import Problem
from models.forecasting.race import TooLittleData, check_enough, race
from models.forecasting.serving import ServedForecaster
from models.forecasting.splits import as_known
from quayline.lake import Lake
from quayline.plots import backtest_png
from quayline.site import Site
from quayline.training import NO_DATA, Lesson, Trained, Training, learn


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
        return NO_DATA
    as_of = rows["as_of"].iloc[0]
    cutoff = min(month_ends, as_of).tz_convert("UTC")
    known = as_known(rows, cutoff, problem.targets)
    try:
        check_enough(problem, known)
    except TooLittleData as shortage:
        return Training(f"Not trained: {shortage}")

    def fit() -> Trained:
        result = race(problem, rows, cutoff, report=report)
        forecasters = {
            problem.name: result.served,
            f"{problem.name}_{problem.paper_method}": result.paper,
        }
        return Trained(
            {name: ServedForecaster(each) for name, each in forecasters.items()},
            result.scores,
            result.backtest,
            backtest_png(result.backtest, is_simulated=site.settings.site.simulated),
            methods={name: each.methods for name, each in forecasters.items()},
            curves=result.curves,
        )

    outcomes = known[["entity_id", *problem.targets]][known["known_at"].notna()]
    total = outcomes[list(problem.targets)].abs().sum(axis=None)
    lesson = Lesson(problem.name, as_of, cutoff, problem.options, outcomes, total)
    return learn(site, lesson, fit, only_if_due=only_if_due)
