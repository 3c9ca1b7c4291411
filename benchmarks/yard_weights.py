"""Search for the stacking rule's weights on a site's validation period, and print them.

    python -m benchmarks.yard_weights SITE

The site must have been run. Its test period is never replayed here.
"""

import argparse
from itertools import product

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
FIRST_STEP, LAST_STEP = 0.2, 0.08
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
    largest = sorted(traffics[0].areas, key=traffics[0].mean_boxes)[-2:]
    areas = [Traffic({a: own.areas[a]}, own.spells) for own, a in product(traffics, largest)]
    yards = list(product(areas, PLANS, OCCUPANCIES))
    means = [POLICIES["learned"]]
    for seed, step in enumerate(np.linspace(FIRST_STEP, LAST_STEP, generations)):
        own, plan, occupancy = yards[random.integers(len(yards))]
        ground = scaled_ground(own, plan, occupancy)
        nudges = random.normal(size=(PAIRS, len(TERMS), 2))
        tried = means[-1] + step * np.concatenate([nudges, -nudges])
        counts = np.array([own.play(ground, Rule(LEAST_BLOCKING, each), seed) for each in tried])
        best = np.argsort(counts[:, COUNTS.index("relocations")].sum(axis=1))[:PAIRS]
        means.append((means[-1] + np.average(tried[best], axis=0, weights=ranks)) / 2)
    return np.mean(means[-len(means) // 4 :], axis=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("site")
    parser.add_argument("--generations", type=int, default=300)
    options = parser.parse_args()
    visits, validation, _ = backtest_inputs(Site.open(options.site))
    own, usual = visits_of_period(visits, validation.served), usual_stays(visits, validation.served)
    # Many sites have no texts, and no word of a box between its discharge and its gate-out.
    qualities = (validation.served, validation.served, validation.no_text.at_arrival(own).newest())
    traffics = [Traffic.of(own, curves, usual) for curves in qualities]
    for term, (sparse, dense) in zip(TERMS, search(traffics, options.generations), strict=True):
        print(f'    "{term}": ({sparse:.2f}, {dense:.2f}),')


if __name__ == "__main__":
    main()
