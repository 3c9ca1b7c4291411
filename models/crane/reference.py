"""A rule base as scikit-fuzzy defines it: the reference that the array engine must agree with."""

import warnings
from collections.abc import Iterable
from typing import Any

import numpy as np

from models.crane.mamdani import OUTPUT_POINTS, RuleBase

# scikit-fuzzy draws straight lines between an input's points, where the engine uses the curve.
INPUT_POINTS = 1001


def control_system(base: RuleBase, input_points: int = INPUT_POINTS) -> Any:
    """Return the rule base as a ``skfuzzy.control.ControlSystem``."""
    from skfuzzy import control, gaussmf

    first = control.Antecedent(base.first.grid(input_points), base.first.name)
    second = control.Antecedent(base.second.grid(input_points), base.second.name)
    output = control.Consequent(base.output.grid(OUTPUT_POINTS), base.output.name)
    for theirs, ours in zip((first, second, output), base.variables, strict=True):
        for label, centre, width in zip(ours.labels, ours.centres, ours.widths, strict=True):
            theirs[label] = gaussmf(theirs.universe, centre, width)
    return control.ControlSystem(
        [control.Rule(first[one] & second[two], output[then]) for one, two, then in base.rules()]
    )


def compute(system: Any, base: RuleBase, points: Iterable[tuple[float, float]]) -> np.ndarray:
    """Return scikit-fuzzy's output from one `compute()` for each point, or pair of arrays."""
    from skfuzzy import control

    simulation = control.ControlSystemSimulation(system, cache=False, lenient=False)
    outputs = []
    # It calls numpy in a way that numpy has deprecated, and would say so at every rule.
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        for first, second in points:
            simulation.inputs({base.first.name: first, base.second.name: second})
            simulation.compute()
            outputs.append(simulation.output[base.output.name])
    return np.array(outputs)
