"""The race for each state, and the ablation of cargo and owner text.

Boxes are split by their discharge. The validation period picks the curve to serve and calibrates
its range, the test period scores every method once, and the winner is fitted on everything. The
paper's regression gives no curve, so it is scored and registered but never served.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import pandas as pd

from models.dwell.features import Place
from models.dwell.fit import Fit, Pair
from models.dwell.owners import with_owners
from models.dwell.regression import TEXT_INPUTS, Regression
from models.dwell.stays import LATER_STEPS, STATES, as_known, on_entering
from models.dwell.survival import METHODS, Survival
from models.dwell.trial import Rivals, Trial
from models.forecasting.race import FEWEST_OUTCOMES, TooLittleData
from models.forecasting.splits import Split

FEWEST_TO_FIT = 20
# Older boxes add time to every training, and little else.
MOST_BOXES = 250_000


def target(state: str) -> str:
    return f"hours_left_{state.lower()}"


@dataclass(frozen=True)
class Result:
    """``held_out`` has the fits that never saw a period, by that period and by variant."""

    final: Fit
    held_out: dict[tuple[str, str], Fit]
    split: Split
    paper_method: str
    scores: pd.DataFrame
    backtest: pd.DataFrame


def lesson(visits: pd.DataFrame, cutoff: pd.Timestamp) -> pd.DataFrame:
    """Return the visits to learn from, or say that they are too few."""
    known = as_known(visits, cutoff).sort_values(["in_at", "visit_id"]).tail(MOST_BOXES)
    known = known[~(known["out_at"] <= known["in_at"])].reset_index(drop=True)
    finished = known["out_at"].count()
    if (
        finished < FEWEST_OUTCOMES
        or (known["out_at"] <= Split.of(known["in_at"]).validation_starts).sum() < FEWEST_TO_FIT
    ):
        raise TooLittleData(
            f"a race needs at least {FEWEST_OUTCOMES} import boxes that have left, spread over "
            f"time, and the log has {finished:,}."
        )
    return known


def race(
    known: pd.DataFrame, place: Place, report: Callable[[str], object] = lambda step: None
) -> Result:
    """Race the methods on the visits that `lesson` returned."""
    known, split = with_owners(known), Split.of(known["in_at"])
    # When a log stops coming, its boxes are not thereby known to be still in the yard.
    until = pd.concat([known[name] for name in ("in_at", *LATER_STEPS)]).max()
    regressions = [method for method in TEXT_INPUTS if _has_inputs(known, method)]
    rivals = [method for method in METHODS if method != "survival" or len(regressions) > 1]
    paper, winner = regressions[-1], rivals[-1]

    final: dict[str, Pair] = {}
    held_out: dict[tuple[str, str], dict[str, Pair]] = defaultdict(dict)
    scores, backtests = [], []
    for state in STATES:
        heat = _Heat(known, state, place)
        if not heat.can_fit(split.validation_starts):
            # A step that the site has only lately begun to report goes by the last state's winner.
            if heat.can_fit(until):
                final[state] = heat.fit(until, [winner], [paper]).pair(winner, paper)
            continue
        report(f"{state}: racing {', '.join([*rivals, *regressions])}")
        early = heat.fit(split.validation_starts, rivals, dict.fromkeys(["no_text", paper]))
        validation = Trial(early, heat.visits(split.test_starts), split.test_starts)
        winner, errors = validation.winner(), validation.errors()
        late = heat.fit(split.test_starts, rivals, regressions)
        test = Trial(late.calibrated([validation]), known, until)
        last = heat.fit(until, [winner], [paper]).calibrated(
            [validation, Trial(late, known, until)]
        )

        final[state] = last.pair(winner, paper)
        plain = "survival_no_text" if winner == "survival" else winner
        for period, trial in (("validation", validation), ("test", test)):
            held_out[period, "served"][state] = trial.rivals.pair(winner, paper)
            held_out[period, "no_text"][state] = trial.rivals.pair(plain, "no_text")
        tested, backtest = test.judge()
        tested += [
            (name, "validation_mae", mae, len(validation.rows)) for name, mae in errors.items()
        ]
        table = pd.DataFrame(tested, columns=["method", "metric", "value", "n"])
        scores.append(table.assign(target=target(state), is_served=table["method"] == winner))
        if backtest is not None:
            is_served = backtest["method"] == winner
            backtests.append(backtest.assign(target=target(state), is_served=is_served))

    return Result(
        Fit(final),
        {key: Fit(pairs) for key, pairs in held_out.items()},
        split,
        paper,
        pd.concat(scores, ignore_index=True),
        pd.concat(backtests, ignore_index=True) if backtests else pd.DataFrame(),
    )


def _has_inputs(known: pd.DataFrame, method: str) -> bool:
    """Whether a step of the ablation has anything to add on this site."""
    columns = [name for name in TEXT_INPUTS[method] if name != "owner_size"]
    return not columns or bool(known[columns].count().any())


@dataclass(frozen=True)
class _Heat:
    known: pd.DataFrame
    state: str
    place: Place

    def visits(self, moment: pd.Timestamp) -> pd.DataFrame:
        return as_known(self.known, moment)

    def can_fit(self, moment: pd.Timestamp) -> bool:
        return on_entering(self.visits(moment), self.state)["out_at"].count() >= FEWEST_TO_FIT

    def fit(self, moment: pd.Timestamp, curves: Iterable[str], points: Iterable[str]) -> Rivals:
        given = (self.visits(moment), self.state, moment, self.place)
        return Rivals(
            self.state,
            moment,
            {method: Survival.fit(*given, method) for method in curves},
            {method: Regression.fit(*given, method) for method in points},
        )
