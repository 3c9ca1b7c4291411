"""Stacking strategies compared: ours is tuned on one period, and all are scored on the next."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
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
)
from models.yard.traffic import COUNTS, Traffic, visits_of_period
from models.yard.weights import POLICIES

FEWEST_BOXES = 200
USUAL_OCCUPANCY = 0.6
TUNING_SEEDS = 1
# Unless the tuning period shows at least this saving beyond luck, we level.
LEAST_SAVING = 0.03
RESAMPLES = 1000
BASE, OWN_BLOCKS = "base", "own_blocks"
FALLBACK = "levelling"

Ground = Mapping[str, Stacks]


@dataclass(frozen=True)
class Period:
    """Out-of-sample forecasts for the boxes of one period, with and without text codes."""

    served: Curves
    no_text: Curves


def our_rule(policy: str) -> Rule:
    return Rule(LEVELLING) if policy == FALLBACK else Rule(LEAST_BLOCKING, POLICIES[policy])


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
) -> pd.DataFrame:
    """Return a row per scenario, occupancy and strategy, or none if there are too few boxes.

    Args:
        next_run: Gives the nightly run at which a forecast made at each time would be known.
    """
    earlier, later = (visits_of_period(visits, period.served) for period in (validation, test))
    if any(len(own) < FEWEST_BOXES or own["in_at"].nunique() < 2 for own in (earlier, later)):
        return pd.DataFrame()
    tuning = dict(_scenarios(earlier, validation, usual, next_run))
    testing = dict(_scenarios(later, test, usual, next_run))

    def at(occupancy: float) -> pd.DataFrame:
        policies = _tune(tuning, scaled_ground(tuning[BASE], plan, occupancy))
        ground = scaled_ground(testing[BASE], plan, occupancy)
        return _score(testing, policies, ground, seeds).assign(occupancy=occupancy)

    with ThreadPoolExecutor() as pool:
        tables = list(pool.map(at, occupancies))
    if plan.holds_all(areas := {*tuning[BASE].areas, *testing[BASE].areas}):
        ground = {area: plan.stacks_in(area) for area in areas}
        own = _score(testing, _tune({BASE: tuning[BASE]}, ground), ground, seeds)
        tables.append(own.assign(scenario=OWN_BLOCKS, occupancy=own["occupancy_reached"]))
    period = {"period_starts_at": later["in_at"].min(), "period_ends_at": later["in_at"].max()}
    rows = pd.concat(tables, ignore_index=True).assign(seeds=seeds, **period)
    return rows[rows["pickups"] > 0]


def policy_for_advice(rows: pd.DataFrame) -> str:
    """Return the policy that was chosen for the site's own blocks, or else for a usual yard."""
    ours = rows[(rows["strategy"] == "quayline") & rows["scenario"].isin([BASE, OWN_BLOCKS])]
    distance = (ours["occupancy"] - USUAL_OCCUPANCY).abs().where(ours["scenario"] == BASE, -1)
    return ours.loc[distance.idxmin(), "policy"]


def _score(
    scenarios: Mapping[str, Traffic], policies: Mapping[str, str], ground: Ground, seeds: int
) -> pd.DataFrame:
    """Return a row for each strategy, in each scenario that has a policy."""
    base, slots = scenarios[BASE], sum(stacks.tiers.sum() for stacks in ground.values())
    references = {
        "random": _play(base, Rule(RANDOM), ground, seeds),
        "levelling": _play(base, Rule(LEVELLING), ground, seeds),
        "paper_true_dwell": _play(base.on_true_dwell(), Rule(LATEST_TOP), ground, seeds),
        "best_fit_true_dwell": _play(base, Rule(BEST_FIT), ground, seeds),
    }
    rows = []
    for scenario in sorted(policies.keys() & scenarios.keys()):
        rules = {"paper": Rule(LATEST_TOP), "quayline": our_rule(policies[scenario])}
        own = {name: _play(scenarios[scenario], rules[name], ground, seeds) for name in rules}
        for strategy, counts in (references | own if scenario == BASE else own).items():
            total = dict(zip(COUNTS, counts.sum(axis=2).mean(axis=0), strict=True))
            rows.append(
                {
                    "scenario": scenario,
                    "strategy": strategy,
                    "policy": policies[scenario] if strategy == "quayline" else None,
                    "occupancy_reached": total["box_hours"] / np.ptp(base.spells) / slots,
                    **_with_intervals(counts, references["levelling"], own["paper"]),
                    "inversions": total["inversions"] / max(total["pickups"], 1),
                    "overflow_share": total["overflows"] / total["arrivals"],
                    "pickups": round(total["pickups"]),
                    "slots": slots,
                }
            )
    return pd.DataFrame(rows)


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


def scaled_ground(traffic: Traffic, plan: Plan, occupancy: float) -> Ground:
    return {
        area: plan.stacks_filled_by(traffic.mean_boxes(area), area, occupancy)
        for area in traffic.areas
    }


def _play(traffic: Traffic, rule: Rule, ground: Ground, seeds: int) -> np.ndarray:
    """Return counts by seed, kind of count and spell."""
    return np.stack([traffic.play(ground, rule, seed) for seed in range(seeds)])


def _tune(scenarios: Mapping[str, Traffic], ground: Ground) -> dict[str, str]:
    """Return the policy for each scenario."""
    levelling = _play(scenarios[BASE], Rule(LEVELLING), ground, TUNING_SEEDS)

    def choose(traffic: Traffic) -> str:
        tried = {own: _play(traffic, our_rule(own), ground, TUNING_SEEDS) for own in POLICIES}
        best = min(tried, key=lambda own: tried[own][:, COUNTS.index("relocations")].sum())
        surely_saved = _with_intervals(tried[best], levelling, levelling)["saving_on_levelling_low"]
        return best if surely_saved > LEAST_SAVING else FALLBACK

    return {name: choose(traffic) for name, traffic in scenarios.items()}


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
    figures: dict[str, float] = {}
    for name, values in {
        "relocations_per_pickup": ours,
        "saving_on_levelling": 1 - ours / rate(levelling).replace(0, np.nan),
        "saving_on_paper": 1 - ours / rate(paper).replace(0, np.nan),
    }.items():
        low, high = values.quantile([0.025, 0.975])
        figures |= {name: values[0], f"{name}_low": low, f"{name}_high": high}
    return figures
