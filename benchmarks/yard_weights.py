"""Search for the stacking rule's weights on a site's validation period, and print them.

    python benchmarks/yard_weights.py SITE

The site must have been run. Its test period is never replayed here.
"""

import argparse
from itertools import cycle, islice, product

import numpy as np

from models.yard.ground import Block, Plan
from models.yard.simulation import scaled_ground
from models.yard.stays import usual_stays
from models.yard.terms import LEAST_BLOCKING, Rule
from models.yard.traffic import COUNTS, Traffic, visits_of_period
from models.yard.weights import POLICIES, TERMS
from quayline.site import Site
from quayline.yard import backtest_inputs

PAIRS = 12
FIRST_STEP, LAST_STEP = 0.25, 0.12
# So that the weights suit more yards than the paper's.
PLANS = (
    Plan(),
    Plan([Block("low", "40ft", rows=6, tiers=5)]),
    Plan(),
    Plan(within_bay=True),
)
OCCUPANCIES = (0.2, 0.4, 0.6, 0.8, 0.4)


def search(traffics: list[Traffic], generations: int) -> np.ndarray:
    """Run an evolution strategy from today's weights, on another yard in each generation."""
    random = np.random.default_rng(0)
    ranks = np.log(PAIRS + 0.5) - np.log(np.arange(1, PAIRS + 1))
    # One large area for each quality of forecast.
    areas = sorted(traffics[0].areas, key=traffics[0].mean_boxes, reverse=True)
    largest = [Traffic({a: t.areas[a]}, t.spells) for t, a in zip(traffics, cycle(areas))]
    yards = islice(cycle(product(largest, PLANS, OCCUPANCIES)), generations)
    means = [POLICIES["learned"]]
    for step, (own, plan, occupancy) in zip(
        np.linspace(FIRST_STEP, LAST_STEP, generations), yards, strict=True
    ):
        ground, nudges = (
            scaled_ground(own, plan, occupancy),
            random.normal(size=(PAIRS, len(TERMS), 2)),
        )
        tried = means[-1] + step * np.concatenate([nudges, -nudges])
        counts = np.array([own.play(ground, Rule(LEAST_BLOCKING, each), 0) for each in tried])
        best = np.argsort(counts[:, COUNTS.index("relocations")].sum(axis=1))[:PAIRS]
        means.append((means[-1] + np.average(tried[best], axis=0, weights=ranks)) / 2)
    return np.mean(means[-len(means) // 4 :], axis=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("site")
    parser.add_argument("--generations", type=int, default=200)
    options = parser.parse_args()
    visits, validation, _ = backtest_inputs(Site.open(options.site))
    own, usual = visits_of_period(visits, validation.served), usual_stays(visits, validation.served)
    traffic = [Traffic.of(own, curves, usual) for curves in (validation.served, validation.no_text)]
    for term, (sparse, dense) in zip(TERMS, search(traffic, options.generations), strict=True):
        print(f'    "{term}": ({sparse:.2f}, {dense:.2f}),')


if __name__ == "__main__":
    main()
