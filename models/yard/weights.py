"""What our rule adds to a box's chance of blocking a stack.

That chance alone is short-sighted: it spends on one box the ground that later boxes need. The
other terms price that. They are products of:

    doubt     the chance of blocking, less a half
    before    the chance that a typical box in the yard would leave before any in the stack
    after     the same, once this box is on it
    overstay  how long this box stays after the stack is first dug into, in typical stays
    high      the stack's height, from -1 on the ground to 1 at the limit
    long      the chance that this box outlasts a typical one, from -1 for never to 1 for always
    ground    1 for an empty stack

A policy has a row for each term, and a column each for a sparse and for a dense block.
"""

import numpy as np

# Found by `python -m benchmarks.yard_weights`, on the simulated port's validation period.
_LEARNED = {
    "before": (-0.30, 0.81),
    "before * before": (-0.23, 0.68),
    "before * high": (-0.31, -1.28),
    "after": (-0.53, -0.58),
    "after * after": (-0.88, -0.96),
    "overstay": (1.02, 1.32),
    "doubt * doubt": (0.42, 0.84),
    "doubt * high": (0.64, 0.64),
    "doubt * long": (0.00, 0.70),
    "high": (0.40, -0.15),
    "high * high": (0.48, 0.38),
    "high * long": (-0.08, 1.19),
    "ground": (0.55, -0.04),
    "ground * long": (-1.08, -1.08),
}
TERMS = tuple(_LEARNED)

# Fit tightly, block as late as can be, and keep long stays low.
_PLAIN = {"before": 0.3, "after": -0.6, "high * long": 0.1}


def _at_any_fill(weights: dict[str, float]) -> np.ndarray:
    return np.array([[weights.get(term, 0.0)] * 2 for term in TERMS])


POLICIES = {
    "learned": np.array(list(_LEARNED.values())),
    "plain": _at_any_fill(_PLAIN),
    # Near to levelling, for forecasts that say little.
    "cautious": _at_any_fill(_PLAIN | {"high": 0.5}),
}
