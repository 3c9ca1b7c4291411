"""The 15 fuzzy rules on arrays, beside scikit-fuzzy's `compute()`."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.measure import Line, timed
from models.crane import reference
from models.crane.rule_fitting import fit_rules

POINTS = 100_000
# The peer is timed on this many points, a call for each, and on this many in one call.
SINGLY, AT_ONCE = 200, 5_000
RANGES = np.array([[0.0, 4], [-6, 6], [0, 1]])


def lines(scale: int, folder: Path) -> Iterator[Line]:
    points = np.random.default_rng(0).uniform(*RANGES[:2].T, (POINTS * scale, 2))
    speed, angle = points[:SINGLY].T
    power = 0.25 + speed / 8 + np.tanh(angle) / 4
    rules = fit_rules(np.column_stack([speed, angle, power]), RANGES)
    ours = timed(lambda: rules(*points.T), repeat=3)

    system = reference.control_system(rules)
    singly = timed(lambda: reference.compute(system, rules, points[:SINGLY]))
    at_once = timed(lambda: reference.compute(system, rules, [points[:AT_ONCE].T]))
    for how, count, theirs, reach in (
        ("a point at a time", SINGLY, singly, 1000),
        ("on arrays", AT_ONCE, at_once, None),
    ):
        yield Line(
            "Evaluate a crane's fuzzy rules",
            f"{len(points):,} points",
            ours,
            f"scikit-fuzzy's `compute()` {how}, scaled from {count:,} points",
            theirs.scaled(len(points) / count),
            reach,
        )
