"""One period's arrivals and pick-ups, ready to be replayed on any ground under any rule."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from models.yard.stays import Curves, as_usual, hours_of
from models.yard.terms import NOWHERE, Boxes, Events, Forecasts, Rule, Stacks, events_of

# The replay starts on empty ground. Counting starts once this share of stays would be over.
WARM_SHARE = 0.9
MOST_WARMING = 0.25
SPELL_HOURS = 7 * 24
FEWEST_SPELLS = 4
# The shortest stay, so that a pick-up comes after its arrival whatever the clocks said.
MOMENT_HOURS = 1e-6
COUNTS = ("pickups", "relocations", "inversions", "arrivals", "overflows", "box_hours")


class Area(NamedTuple):
    arrives_at: np.ndarray
    boxes: Boxes
    forecasts: Forecasts
    events: Events


@dataclass(frozen=True)
class Traffic:
    """Each area's boxes and events.

    Attributes:
        spells: The edges, in hours, of equal spells of about a week in which moves are counted.
    """

    areas: Mapping[str, Area]
    spells: np.ndarray

    @classmethod
    def of(
        cls,
        visits: pd.DataFrame,
        curves: Curves,
        usual: pd.DataFrame,
        known_at: Callable[[pd.Series], pd.Series] = lambda made_at: made_at,
    ) -> Self:
        """Line up the visits of a period, each with the usual stay until its forecast is known."""
        arrives_at, leaves_at = hours_of(visits["in_at"]), hours_of(visits["out_at"])
        start, end = arrives_at.min(), arrives_at.max()
        stay = np.quantile(leaves_at - arrives_at, WARM_SHARE, method="lower")
        start += np.clip(stay, 0, MOST_WARMING * (end - start))
        count = max(round((end - start) / SPELL_HOURS), FEWEST_SPELLS)
        areas = {
            str(name): _area(own, curves, usual, known_at, end)
            for name, own in visits.groupby("area")
        }
        return cls(areas, np.linspace(start, end, count + 1))

    def mean_boxes(self, area: str) -> float:
        own = self.areas[area]
        return self._box_hours(own.arrives_at, own.boxes.leaves_at).sum() / np.ptp(self.spells)

    def on_true_dwell(self) -> Self:
        """Return the same traffic with every point forecast right."""
        areas = {}
        for name, own in self.areas.items():
            right = own.forecasts._replace(leaves_at=own.boxes.leaves_at[own.forecasts.box])
            areas[name] = own._replace(forecasts=right)
        return type(self)(areas, self.spells)

    def play(self, ground: Mapping[str, Stacks], rule: Rule, seed: int) -> np.ndarray:
        """Return a row for each of ``COUNTS`` and a column for each spell."""
        from models.yard.engine import replay

        counts = np.zeros((len(COUNTS), len(self.spells) - 1))
        for name, own in self.areas.items():
            outcome = replay(ground[name], own.boxes, own.forecasts, own.events, rule, seed)
            is_picked, is_kept = outcome.relocations >= 0, ~outcome.has_overflowed
            left_at = own.boxes.leaves_at[is_picked]
            counts += [
                self._by_spell(left_at),
                self._by_spell(left_at, outcome.relocations[is_picked]),
                self._by_spell(left_at, outcome.inversions[is_picked]),
                self._by_spell(own.arrives_at),
                self._by_spell(own.arrives_at, outcome.has_overflowed),
                self._box_hours(own.arrives_at[is_kept], own.boxes.leaves_at[is_kept]),
            ]
        return counts

    def _by_spell(self, times: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
        spell = np.searchsorted(self.spells, times)
        return np.bincount(spell, weights, len(self.spells) + 1)[1:-1]

    def _box_hours(self, arrives_at: np.ndarray, leaves_at: np.ndarray) -> np.ndarray:
        by_then = [np.clip(edge, arrives_at, leaves_at).sum() for edge in self.spells]
        return np.diff(by_then)


def visits_of_period(visits: pd.DataFrame, curves: Curves) -> pd.DataFrame:
    """Return the visits that began between the first and last to be forecast on arrival."""
    forecast = visits["in_at"].iloc[curves.at_arrival(visits).box_in(visits)]
    within = visits[visits["in_at"].between(forecast.min(), forecast.max())]
    return within.sort_values(["in_at", "visit_id"], ignore_index=True)


def _area(
    visits: pd.DataFrame,
    curves: Curves,
    usual: pd.DataFrame,
    known_at: Callable[[pd.Series], pd.Series],
    end: float,
) -> Area:
    arrives_at = hours_of(visits["in_at"])
    leaves_at = np.maximum(hours_of(visits["out_at"]), arrives_at + MOMENT_HOURS)
    own = curves.take(curves.box_in(visits) >= 0)
    own = own.take(np.argsort(hours_of(own.rows["made_at"]), kind="stable"))
    forecasts = as_usual(visits, usual, visits["in_at"]).plus(own).for_engine(visits)
    # The usual stays are known from the start, so that any forecast replaces them.
    known = np.append(np.zeros(len(visits)), hours_of(known_at(own.rows["made_at"])))
    events = events_of(arrives_at, np.where(leaves_at <= end, leaves_at, np.inf), known)
    boxes = Boxes(
        # A box that is still there outlasts all that have left.
        leaves_at=np.minimum(leaves_at, leaves_at[leaves_at < np.inf].max(initial=end) + 1),
        length=np.zeros(len(visits), int),
        stands_in=np.full(len(visits), NOWHERE),
    )
    return Area(arrives_at, boxes, forecasts, events)
