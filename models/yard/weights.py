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

# Found by benchmarks/yard_weights.py, on the simulated port's validation period.
_LEARNED = {
    "before": (0.5, 0.5),
    "before * before": (0.3, 0.3),
    "before * high": (-0.85, -0.85),
    "after": (-0.75, -0.75),
    "after * after": (-0.9, -0.9),
    "overstay": (0.25, 0.25),
    "doubt * doubt": (0.7, 0.7),
    "doubt * high": (0.32, 0.32),
    "doubt * long": (0.1, 0.1),
    "high": (0.05, 0.05),
    "high * high": (0.15, 0.15),
    "high * long": (0.45, 0.45),
    "ground": (0.0, 0.0),
    "ground * long": (-0.6, -0.6),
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
