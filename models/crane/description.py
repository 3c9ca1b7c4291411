"""A fitted controller as tables: its response surface, its rules in words and its sets."""

from decimal import Decimal
from itertools import count
from math import ceil, floor

import numpy as np
import pandas as pd

from models.crane.controller import Controller
from models.crane.mamdani import Variable


def round_grid(variable: Variable, most_points: int) -> np.ndarray:
    """Cover a range in the smallest round steps that need no more points than allowed."""
    low, high = Decimal(repr(variable.low)), Decimal(repr(variable.high))
    smallest = ((high - low) / most_points).adjusted()
    steps = (
        Decimal(size).scaleb(power) for power in count(smallest) for size in ("1", "2", "2.5", "5")
    )
    step = next(own for own in steps if ceil(high / own) - floor(low / own) < most_points)
    return np.array([step * n for n in range(floor(low / step), ceil(high / step) + 1)], float)


def surface(controller: Controller, most_points: int) -> pd.DataFrame:
    """Return a row for each point of a grid, with the angle varying fastest."""
    speeds, angles = (round_grid(own, most_points) for own in controller.rules.variables[:2])
    down, across = np.indices((len(speeds), len(angles))).reshape(2, -1)
    answers = controller.predict(speeds[down], angles[across])
    # Six digits are what a PLC's REAL holds.
    decimals = 5 - floor(np.log10(np.abs(controller.powers).max()))
    return answers.round(decimals).assign(
        speed_index=down, angle_index=across, speed=speeds[down], angle=angles[across]
    )


def interpolation_error(controller: Controller, grid: pd.DataFrame, at: pd.DataFrame) -> float:
    """Return the table's worst miss of the rules at samples, as a share of the power's range."""
    from scipy.interpolate import interpn

    table = grid.pivot(index="speed", columns="angle", values="power")
    speed, angle, _ = controller.rules.variables
    points = speed.clamp(at["speed"]), angle.clamp(at["angle"])
    looked_up = interpn((table.index, table.columns), table.to_numpy(), np.column_stack(points))
    return float(np.abs(looked_up - controller.rules(*points)).max() / np.ptp(controller.powers))


def rules(controller: Controller) -> pd.DataFrame:
    labels = pd.DataFrame(controller.rules.rules(), columns=["speed_set", "angle_set", "power_set"])
    return labels.assign(
        rule=labels.index + 1, words=controller.rules.in_words(), samples=controller.support
    )


def sets(controller: Controller) -> pd.DataFrame:
    rows = [
        (variable.name, *own, variable.low, variable.high)
        for variable in controller.rules.variables
        for own in zip(variable.labels, variable.centres, variable.widths, strict=True)
    ]
    return pd.DataFrame(rows, columns=["variable", "label", "centre", "width", "low", "high"])
