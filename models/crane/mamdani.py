"""Mamdani inference on arrays: Gaussian sets, min for AND, max to combine, and the centroid."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

OUTPUT_POINTS = 201
# Points are taken this many at a time, so that their output sets stay in the processor's cache.
_CHUNK = 256
# Far from every set a degree would round to zero, and leave no area to take the centroid of.
_LEAST_DEGREE = 1e-100


@dataclass(frozen=True)
class Variable:
    """A quantity from ``low`` to ``high``, with a Gaussian set for each of its labels."""

    name: str
    low: float
    high: float
    labels: tuple[str, ...]
    centres: tuple[float, ...]
    widths: tuple[float, ...]

    def grid(self, points: int) -> np.ndarray:
        return np.linspace(self.low, self.high, points)

    def clamp(self, values: ArrayLike) -> np.ndarray:
        numbers = np.asarray(values, float)
        if not np.isfinite(numbers).all():
            raise ValueError(f"{self.name} must be a finite number in every row.")
        return numbers.clip(self.low, self.high)

    def degrees(self, values: ArrayLike) -> np.ndarray:
        """Return how far each value, once clamped, belongs to each set: a row for each set."""
        centres, widths = np.array([self.centres, self.widths])[:, :, None]
        apart = (self.clamp(values).ravel() - centres) / widths
        return np.maximum(np.exp(-0.5 * apart**2), _LEAST_DEGREE)

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> Self:
        sets = (tuple(saved[key]) for key in ("labels", "centres", "widths"))
        return cls(saved["name"], saved["low"], saved["high"], *sets)


@dataclass(frozen=True)
class RuleBase:
    """A rule for each pair of a set of ``first`` and a set of ``second``.

    Attributes:
        consequents: The number of each rule's output set, with ``second`` varying fastest.
    """

    first: Variable
    second: Variable
    output: Variable
    consequents: tuple[int, ...]

    @property
    def variables(self) -> tuple[Variable, Variable, Variable]:
        return self.first, self.second, self.output

    def rules(self) -> list[tuple[str, str, str]]:
        """Return each rule's three labels."""
        pairs = [(one, two) for one in self.first.labels for two in self.second.labels]
        outputs = [self.output.labels[number] for number in self.consequents]
        return [(*pair, output) for pair, output in zip(pairs, outputs, strict=True)]

    def in_words(self) -> list[str]:
        first, second, output = (variable.name for variable in self.variables)
        return [
            f"If {first} is {one} and {second} is {two}, then {output} is {then}."
            for one, two, then in self.rules()
        ]

    def strengths(self, first: ArrayLike, second: ArrayLike) -> np.ndarray:
        """Return how strongly each rule fires at each point: a row for each rule."""
        both = np.minimum(self.first.degrees(first)[:, None], self.second.degrees(second))
        return both.reshape(len(self.consequents), -1)

    def __call__(self, first: ArrayLike, second: ArrayLike) -> np.ndarray:
        """Return the output at each point. Input out of range is clamped; NaN is a ValueError."""
        first, second = np.broadcast_arrays(first, second)
        strengths, consequents = self.strengths(first, second), np.array(self.consequents)
        universe = self.output.grid(OUTPUT_POINTS)
        sets = self.output.degrees(universe)
        cuts = [strengths[consequents == own].max(axis=0, initial=0) for own in range(len(sets))]
        # The trapezoid rule's weights for an area, and for its moment.
        weights = np.stack([np.ones_like(universe), universe], axis=1)
        weights[[0, -1]] /= 2

        result = np.empty(first.size)
        for start in range(0, first.size, _CHUNK):
            own = slice(start, start + _CHUNK)
            union = np.minimum(cuts[0][own, None], sets[0])
            for cut, degrees in zip(cuts[1:], sets[1:], strict=True):
                np.maximum(union, np.minimum(cut[own, None], degrees), out=union)
            area, moment = (union @ weights).T
            result[own] = moment / area
        return result.reshape(first.shape)

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> Self:
        first, second, output = (
            Variable.from_dict(saved[key]) for key in ("first", "second", "output")
        )
        return cls(first, second, output, tuple(saved["consequents"]))
