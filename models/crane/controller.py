"""One crane's fitted controller: the rule base, and the paper's network alone and behind it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from models.crane import perceptron
from models.crane.mamdani import RuleBase
from models.crane.rule_fitting import fit_rules

COLUMNS = ["speed", "angle", "power"]
NETWORKS = ("mlp", "neuro_fuzzy")
# A longer log is fitted through the means of this many cells each way, so its cost is bounded.
_CELLS = 20
# A logistic output never reaches 0 or 1.
_TARGET_RANGE = (0.1, 0.9)


@dataclass(frozen=True)
class Controller:
    """Gives the power for a speed and an angle, in the units of the samples.

    Attributes:
        powers: The lowest and highest sampled.
        networks: The weights of each of ``NETWORKS``.
        support: For each rule, the samples at which it is the strongest.
    """

    rules: RuleBase
    powers: tuple[float, float]
    networks: dict[str, list[float]]
    support: tuple[int, ...]

    def predict(self, speed: ArrayLike, angle: ArrayLike) -> pd.DataFrame:
        """Return the rule base's ``power``, each network's, and whether an input was clamped."""
        first, second, _ = self.rules.variables
        answers = {"power": self.rules(speed, angle)}
        for method in NETWORKS:
            inputs = self.network_inputs(method, speed, angle)
            share = perceptron.predict(np.array(self.networks[method]), inputs)
            answers[f"{method}_power"] = np.interp(share, _TARGET_RANGE, self.powers)
        is_clamped = (first.clamp(speed) != np.asarray(speed)) | (
            second.clamp(angle) != np.asarray(angle)
        )
        return pd.DataFrame({**answers, "is_clamped": is_clamped})

    def network_inputs(self, method: str, speed: ArrayLike, angle: ArrayLike) -> np.ndarray:
        """Return two columns from -2 to 2.

        The paper feeds its network "the fuzzy inference" for each input. We read that as the
        input's place among its own sets: their ranks, averaged by its degree in each.
        """
        columns = []
        for variable, values in ((self.rules.first, speed), (self.rules.second, angle)):
            if method == "mlp":
                ends = (variable.low, variable.high)
                columns.append(np.interp(variable.clamp(values), ends, (-2, 2)))
            else:
                degrees = variable.degrees(values)
                columns.append(np.linspace(-2, 2, len(degrees)) @ degrees / degrees.sum(axis=0))
        return np.column_stack(columns)

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> Self:
        rules = RuleBase.from_dict(saved["rules"])
        return cls(rules, tuple(saved["powers"]), saved["networks"], tuple(saved["support"]))


def fit_controllers(tables: Sequence[np.ndarray], seed: int = 0) -> list[Controller]:
    """Fit a controller to each table of ``COLUMNS``. None learns from another's rows."""
    controllers, lessons = [], []
    for table in tables:
        low, high = table.min(axis=0), table.max(axis=0)
        # Leaving a row out can leave a column with one value.
        ranges = np.column_stack([low, np.where(low < high, high, low + 1e-6 * (1 + abs(low)))])
        rows = _condensed(table)
        rules = fit_rules(rows, ranges)
        strongest = rules.strengths(*table.T[:2]).argmax(axis=0)
        support = np.bincount(strongest, minlength=len(rules.consequents))
        controller = Controller(rules, tuple(ranges[2].tolist()), {}, tuple(support.tolist()))
        target = np.interp(rows[:, 2], controller.powers, _TARGET_RANGE)
        lessons += [
            np.column_stack([controller.network_inputs(method, *rows.T[:2]), target])
            for method in NETWORKS
        ]
        controllers.append(controller)
    weights = perceptron.train(lessons, seed).reshape(len(tables), len(NETWORKS), -1)
    return [
        replace(controller, networks=dict(zip(NETWORKS, own.tolist(), strict=True)))
        for controller, own in zip(controllers, weights, strict=True)
    ]


def _condensed(table: np.ndarray) -> np.ndarray:
    if len(table) <= _CELLS**2:
        return table
    edges = np.quantile(table[:, :2], np.arange(1, _CELLS) / _CELLS, axis=0)
    # A value that fills whole cells, as a standstill does, is kept apart from its neighbours.
    cells = [
        np.searchsorted(own, values, "left") + np.searchsorted(own, values, "right")
        for own, values in zip(edges.T, table.T[:2], strict=True)
    ]
    return pd.DataFrame(table).groupby(cells).mean().to_numpy()
