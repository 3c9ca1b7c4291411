"""Stacking strategies compared: ours is tuned on one period, and all are scored on the next."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from models.yard.ground import Plan
from models.yard.stays import Curves
from models.yard.terms import (
    BEST_FIT,
    LATEST_TOP,
    LEAST_BLOCKING,
    LEVELLING,
    RANDOM,
    Rule,
    Stacks,
    Weights,
)
from models.yard.traffic import COUNTS, Traffic, visits_of_period

FEWEST_BOXES = 200
TUNING_OCCUPANCY = 0.5
TUNING_SEEDS = 2
# From trusting the forecasts to leaning on levelling.
CANDIDATES = (Weights(), Weights(height=0.3), Weights(height=1.5))
# Unless the tuning period shows at least this saving beyond luck, we level.
LEAST_SAVING = 0.03
RESAMPLES = 1000
BASE = "base"

Ground = Mapping[str, Stacks]


@dataclass(frozen=True)
class Period:
    """Out-of-sample forecasts for the boxes of one period, with and without text codes."""

    served: Curves
    no_text: Curves


@dataclass(frozen=True)
class Comparison:
    """Attributes:
    weights: Those that the base scenario chose, or None if it fell back on levelling.
    """

    rows: pd.DataFrame
    weights: Weights | None


def our_rule(weights: Weights | None) -> Rule:
    return Rule(LEAST_BLOCKING, weights) if weights else Rule(LEVELLING)


def compare(
    visits: pd.DataFrame,
    validation: Period,
    test: Period,
    usual: pd.DataFrame,
    plan: Plan,
    *,
    occupancies: Sequence[float],
    seeds: int,
    next_run: Callable[[pd.Series], pd.Series],
) -> Comparison | None:
    """Return a row per scenario, occupancy and strategy, or None if there are too few boxes.

    Args:
        next_run: Gives the nightly run at which a forecast made at each time would be known.
    """
    earlier, later = (visits_of_period(visits, period.served) for period in (validation, test))
    if any(len(own) < FEWEST_BOXES or own["in_at"].nunique() < 2 for own in (earlier, later)):
        return None
    weights = {
        name: _tune(traffic, plan)
        for name, traffic in _scenarios(earlier, validation, usual, next_run)
    }
    scenarios = dict(_scenarios(later, test, usual, next_run))
    base = scenarios[BASE]
    references = {
        "random": (base, Rule(RANDOM)),
        "levelling": (base, Rule(LEVELLING)),
        "paper_true_dwell": (base.on_true_dwell(), Rule(LATEST_TOP)),
        "best_fit_true_dwell": (base, Rule(BEST_FIT)),
    }
    grounds: list[tuple[float | None, Ground]] = [(o, _scaled(base, plan, o)) for o in occupancies]
    if plan.holds_all(base.areas):
        grounds.append((None, {area: plan.stacks_in(area) for area in base.areas}))

    rows = []
    for occupancy, ground in grounds:
        slots = sum(stacks.tiers.sum() for stacks in ground.values())
        played = {name: _play(*own, ground, seeds) for name, own in references.items()}
        for scenario, traffic in scenarios.items():
            if occupancy is None and scenario != BASE:
                continue
            ours = _play(traffic, our_rule(weights[scenario]), ground, seeds)
            own = {"paper": _play(traffic, Rule(LATEST_TOP), ground, seeds), "quayline": ours}
            for strategy, counts in (played | own if scenario == BASE else own).items():
                totals = dict(zip(COUNTS, counts.sum(axis=2).mean(axis=0), strict=True))
                if not totals["pickups"]:
                    continue
                reached = totals["box_hours"] / np.ptp(base.spells) / slots
                rows.append(
                    {
                        "scenario": scenario if occupancy else "own_blocks",
                        "strategy": strategy,
                        "occupancy": occupancy or reached,
                        "occupancy_reached": reached,
                        **_with_intervals(counts, played["levelling"], own["paper"]),
                        "inversions": totals["inversions"] / totals["pickups"],
                        "overflow_share": totals["overflows"] / totals["arrivals"],
                        "pickups": round(totals["pickups"]),
                        "slots": slots,
                        "uses_forecasts": strategy == "paper"
                        or (strategy == "quayline" and weights[scenario] is not None),
                    }
                )
    period = {"period_starts_at": later["in_at"].min(), "period_ends_at": later["in_at"].max()}
    return Comparison(pd.DataFrame(rows).assign(seeds=seeds, **period), weights[BASE])


def _scenarios(
    visits: pd.DataFrame,
    period: Period,
    usual: pd.DataFrame,
    next_run: Callable[[pd.Series], pd.Series],
) -> Iterator[tuple[str, Traffic]]:
    served = period.served
    yield BASE, Traffic.of(visits, served, usual)
    if len(period.no_text):
        yield "no_text", Traffic.of(visits, period.no_text, usual)
    first = served.at_arrival(visits).newest()
    yield "no_reprediction", Traffic.of(visits, first, usual)
    yield "night_old", Traffic.of(visits, served, usual, next_run)
    yield "shuffled", Traffic.of(visits, _shuffled(first), usual)


def _shuffled(curves: Curves) -> Curves:
    """Give each box another's forecast, which is as confident as before and says nothing."""
    other = curves.take(np.random.default_rng(0).permutation(len(curves)))
    return Curves(curves.rows.assign(point_hours=other.rows["point_hours"]), other.survival)


def _scaled(traffic: Traffic, plan: Plan, occupancy: float) -> Ground:
    return {
        area: plan.stacks_filled_by(traffic.mean_boxes(area), area, occupancy)
        for area in traffic.areas
    }


def _play(traffic: Traffic, rule: Rule, ground: Ground, seeds: int) -> np.ndarray:
    """Return counts by seed, kind of count and spell."""
    return np.stack([traffic.play(ground, rule, seed) for seed in range(seeds)])


def _tune(traffic: Traffic, plan: Plan) -> Weights | None:
    ground = _scaled(traffic, plan, TUNING_OCCUPANCY)
    tried = {own: _play(traffic, our_rule(own), ground, TUNING_SEEDS) for own in CANDIDATES}
    best = min(tried, key=lambda own: tried[own][:, COUNTS.index("relocations")].sum())
    levelling = _play(traffic, Rule(LEVELLING), ground, TUNING_SEEDS)
    surely_saved = _with_intervals(tried[best], levelling, levelling)["saving_on_levelling_low"]
    return best if surely_saved > LEAST_SAVING else None


def _with_intervals(
    counts: np.ndarray, levelling: np.ndarray, paper: np.ndarray
) -> dict[str, float]:
    """Return the rate of relocation and the savings, each with a 95% bootstrap interval.

    Seeds only settle ties, so an interval over them alone would be too narrow: spells are drawn
    too, the same for every strategy.
    """
    seeds, _, spells = counts.shape
    random = np.random.default_rng(0)
    by_seed, by_spell = (
        np.vstack([np.ones(n), random.multinomial(n, np.full(n, 1 / n), RESAMPLES)])
        for n in (seeds, spells)
    )

    def rate(own: np.ndarray) -> pd.Series:
        drawn = pd.DataFrame(np.einsum("rs,scw,rw->rc", by_seed, own, by_spell), columns=COUNTS)
        return drawn["relocations"] / drawn["pickups"]

    ours = rate(counts)
    figures = {}
    for name, values in {
        "relocations_per_pickup": ours,
        "saving_on_levelling": 1 - ours / rate(levelling).replace(0, np.nan),
        "saving_on_paper": 1 - ours / rate(paper).replace(0, np.nan),
    }.items():
        low, high = values.quantile([0.025, 0.975])
        figures |= {name: values[0], f"{name}_low": low, f"{name}_high": high}
    return figures
