"""Every model races its baselines.

Each method is fitted on the earliest rows and judged on a validation period, which picks the
winner and calibrates the ranges. It is fitted again up to the test period and scored there once.
Last, the winner and the paper's method are fitted on everything.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from models.forecasting.forecaster import Forecaster, Part
from models.forecasting.metrics import score
from models.forecasting.problem import Encoder, Fitted, Problem
from models.forecasting.ranges import FEWEST_ERRORS, Ranges, forecast_column
from models.forecasting.splits import Split, as_known

FEWEST_OUTCOMES = 150
FEWEST_TO_FIT = 60
# Served ranges rest on the latest errors: enough for steady quantiles, yet recent.
CALIBRATION_ROWS = 3_000
# The share of training rows that is seen once more, in each rehearsed situation.
REHEARSED_SHARE = 0.2


class TooLittleData(Exception):
    """No target has enough outcomes. The message says how many there are."""


@dataclass(frozen=True)
class Result:
    """The outcome of a race.

    Attributes:
        scores: ``target``, ``method``, ``metric``, ``value``, ``n`` and ``is_served``.
        backtest: Each method's forecast for each tested row, beside ``actual``.
        curves: Those of the paper's method, from its fit on everything.
    """

    served: Forecaster
    paper: Forecaster
    scores: pd.DataFrame
    backtest: pd.DataFrame
    curves: Mapping[str, list[float]]


def race(
    problem: Problem,
    rows: pd.DataFrame,
    cutoff: pd.Timestamp,
    *,
    seed: int = 0,
    report: Callable[[str], object] = lambda step: None,
) -> Result:
    """Race a problem's methods on what was known at ``cutoff``."""
    columns = ["entity_id", "made_at", "known_at", *problem.inputs, *problem.targets]
    known = as_known(rows[[*columns, *problem.hindsight]], cutoff, problem.targets)
    known = known.sort_values(["made_at", "entity_id"], ignore_index=True)
    check_enough(problem, known)
    heats = [
        _Heat(problem, known, targets, seed, report).run(split, cutoff)
        for targets, split in _group_targets(known, problem.targets)
    ]
    served, paper, scores, backtests = zip(*heats, strict=True)
    memory = known[columns].tail(problem.most_rows or len(known))
    name = problem.paper_method
    return Result(
        Forecaster(problem, cutoff, list(served), memory),
        Forecaster(problem, cutoff, list(paper), memory),
        pd.concat(scores, ignore_index=True),
        pd.concat(backtests, ignore_index=True),
        {
            f"{'+'.join(part.methods)}/{name}/{curve}": values
            for part in paper
            for curve, values in problem.methods[name].curves(part.fitted[name]).items()
        },
    )


def check_enough(problem: Problem, known: pd.DataFrame) -> None:
    if not any(_group_targets(known, problem.targets)):
        most = known[list(problem.targets)].count().max()
        raise TooLittleData(
            f"a race needs at least {FEWEST_OUTCOMES} outcomes, spread over time, "
            f"and the log has {most:,}."
        )


def _group_targets(
    rows: pd.DataFrame, targets: Collection[str]
) -> Iterator[tuple[list[str], Split]]:
    """Race targets together where one split suits them: a log may gain or lose a column."""
    counts = rows[list(targets)].count().sort_values(ascending=False, kind="stable")
    waiting = [target for target, count in counts.items() if count >= FEWEST_OUTCOMES]
    while waiting:
        lead = waiting[0]
        split = Split.of(rows["made_at"][rows[lead].notna()])
        suited = []
        for target in waiting:
            train, validation, test = split.sizes(rows[rows[target].notna()])
            held_out = min(validation, test)
            if train >= max(FEWEST_TO_FIT, counts[target] / 3) and held_out >= FEWEST_ERRORS:
                suited.append(target)
        if suited:
            yield suited, split
        waiting = [target for target in waiting[1:] if target not in suited]


@dataclass(frozen=True)
class _Trial:
    """Held-out rows, first as they were and then rehearsed, and each method's forecasts."""

    rows: pd.DataFrame
    forecasts: dict[str, pd.DataFrame]
    # The same of the rows that were fitted, if the problem scores those.
    training: "_Trial | None" = None

    def held_out(self, methods: Mapping[str, str]) -> pd.DataFrame:
        made = {forecast_column(t): self.forecasts[method][t] for t, method in methods.items()}
        return self.rows[["made_at", "situation", *methods]].assign(**made)

    def errors(self, target: str) -> pd.DataFrame:
        """Return each method's error on the rows as they were, a column each."""
        own = self.rows[(self.rows["rehearsal"] == "") & self.rows[target].notna()]
        made = {name: each[target] for name, each in self.forecasts.items() if target in each}
        return pd.DataFrame(made).loc[own.index].sub(own[target], axis=0)


@dataclass(frozen=True)
class _Heat:
    problem: Problem
    rows: pd.DataFrame
    targets: Sequence[str]
    seed: int
    report: Callable[[str], object]

    def run(
        self, split: Split, cutoff: pd.Timestamp
    ) -> tuple[Part, Part, pd.DataFrame, pd.DataFrame]:
        problem = self.problem
        self.report(f"{', '.join(self.targets)}: validating {', '.join(problem.methods)}")
        validation = self._trial(split.validation_starts, split.test_starts)
        barred = [name for name, method in problem.methods.items() if not method.may_serve]
        winners = {
            target: validation.errors(target).abs().mean().drop(barred, errors="ignore").idxmin()
            for target in self.targets
        }
        self.report(f"testing on what followed {split.test_starts:%Y-%m-%d}")
        test = self._trial(split.test_starts, cutoff)
        scores, backtest = self._judge(validation, test, winners)

        self.report(f"refitting {', '.join(dict.fromkeys(winners.values()))} on everything")
        choices = (winners, dict.fromkeys(self.targets, problem.paper_method))
        needed = [
            {member for method in methods.values() for member in problem.members(method)}
            for methods in choices
        ]
        encoder, fitted, _ = self._fit(cutoff, set().union(*needed))
        served, paper = (
            Part(
                encoder,
                {name: fitted[name] for name in names},
                methods,
                Ranges(
                    _latest([validation.held_out(methods), test.held_out(methods)]), problem.scale
                ),
            )
            for methods, names in zip(choices, needed, strict=True)
        )
        return served, paper, scores, backtest

    def _known(self, moment: pd.Timestamp) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Return all rows as known at a moment, and those of them with an outcome."""
        history = as_known(self.rows, moment, self.problem.targets)
        return history, history.dropna(subset=list(self.targets), how="all")

    def _encode(
        self, encoder: Encoder, rows: pd.DataFrame, history: pd.DataFrame, share: float
    ) -> pd.DataFrame:
        """Encode rows, followed by a share of them in each rehearsed situation."""
        rehearsed = [
            rehearse(rows.sample(frac=share, random_state=number)).assign(rehearsal=name)
            for number, (name, rehearse) in enumerate(self.problem.rehearsals.items())
        ]
        every = pd.concat([rows.assign(rehearsal=""), *rehearsed], ignore_index=True)
        hindsight = self.problem.hindsight
        labels = every[["entity_id", "made_at", "rehearsal", *self.targets, *hindsight]]
        # The encoder is not even shown these rows' outcomes.
        inputs = every.drop(columns=["known_at", *self.problem.targets, *hindsight])
        return pd.concat([labels, encoder.encode(inputs, history)], axis=1)

    def _fit(
        self, moment: pd.Timestamp, names: Collection[str]
    ) -> tuple[Encoder, dict[str, Fitted], pd.DataFrame]:
        history, labelled = self._known(moment)
        if (most := self.problem.most_rows) and len(labelled) > most:
            labelled = labelled.sample(most, random_state=self.seed).sort_index()
        encoder = self.problem.fit_encoder(history, self.targets)
        encoded = self._encode(encoder, labelled, history, REHEARSED_SHARE)
        methods = self.problem.methods
        fitted = {name: methods[name].fit(encoded, self.targets, self.seed) for name in names}
        return encoder, fitted, encoded

    def _trial(self, starts: pd.Timestamp, ends: pd.Timestamp) -> _Trial:
        encoder, fitted, learned = self._fit(starts, self.problem.methods)
        history, labelled = self._known(ends)
        rows = self._encode(encoder, labelled[labelled["made_at"] >= starts], history, 1.0)
        training = None
        if self.problem.scores_training:
            training = _Trial(learned, self._forecasts(fitted, learned))
        return _Trial(rows, self._forecasts(fitted, rows), training)

    def _forecasts(
        self, fitted: Mapping[str, Fitted], rows: pd.DataFrame
    ) -> dict[str, pd.DataFrame]:
        problem = self.problem
        unlabelled = rows.drop(columns=[*self.targets, *problem.hindsight])
        own = {name: method.predict(unlabelled) for name, method in fitted.items()}
        return {name: problem.blend(own, name) for name in (*own, *problem.blends)}

    def _judge(
        self, validation: _Trial, test: _Trial, winners: Mapping[str, str]
    ) -> tuple[pd.DataFrame, pd.DataFrame]:
        scores, backtests = [], []
        for target in self.targets:
            for method, errors in validation.errors(target).abs().items():
                if target not in test.forecasts[method]:
                    continue
                label = {"target": target, "method": method, "is_served": method == winners[target]}
                scores.append(
                    label | {"metric": "validation_mae", "value": errors.mean(), "n": len(errors)}
                )
                ranges = Ranges(validation.held_out({target: method}), self.problem.scale)
                tested = ranges.around(test.forecasts[method], target, test.rows["situation"])
                tested = tested.join(test.rows[["entity_id", "made_at"]])
                tested = tested.assign(actual=test.rows[target], **label).dropna(subset="actual")
                for situation, own in self._situations(tested, test.rows):
                    values = score(own, self.problem.tolerances)
                    if situation:
                        values = {f"{m}_{situation}": values[m] for m in ("mae", "coverage")}
                    else:
                        backtests.append(own)
                    scores += [
                        label | {"metric": metric, "value": value, "n": len(own)}
                        for metric, value in values.items()
                    ]
            scores += _papers_figures(test, target, winners[target])
        return pd.DataFrame(scores), pd.concat(backtests)

    def _situations(
        self, tested: pd.DataFrame, rows: pd.DataFrame
    ) -> Iterator[tuple[str, pd.DataFrame]]:
        """Yield the rows as they were, which have no name, then each rehearsal and subset."""
        yield from tested.groupby(rows["rehearsal"])
        for name in self.problem.subsets:
            is_in = (rows[f"is_{name}"] & (rows["rehearsal"] == ""))[tested.index]
            if is_in.any():
                yield name, tested[is_in]


def _papers_figures(test: _Trial, target: str, winner: str) -> list[dict[str, object]]:
    """Return what, with `mae`, makes the mean and SD of the errors on training and test rows."""
    if not test.training:
        return []
    tested, learned = test.errors(target), test.training.errors(target)
    figures = {
        "error_sd": (tested.std(), len(tested)),
        "training_mae": (learned.abs().mean(), len(learned)),
        "training_error_sd": (learned.std(), len(learned)),
    }
    return [
        {"target": target, "method": method, "is_served": method == winner}
        | {"metric": metric, "value": value, "n": n}
        for metric, (values, n) in figures.items()
        for method, value in values.items()
    ]


def _latest(held_out: list[pd.DataFrame]) -> pd.DataFrame:
    ordered = pd.concat(held_out).sort_values("made_at", kind="stable").drop(columns="made_at")
    return ordered.groupby("situation").tail(CALIBRATION_ROWS).reset_index(drop=True)
