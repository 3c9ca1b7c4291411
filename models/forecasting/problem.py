"""What a domain says about its forecast. The rest of the lifecycle is written once.

Feature rows have ``entity_id``, ``made_at`` (when the forecast is made), the problem's inputs, a
column for each target, and ``known_at`` (when those outcomes became known).
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Protocol

import pandas as pd

from models.forecasting.scales import RATIOS, Scale


class Encoder(Protocol):
    """Works out, once for all methods, the columns that they learn from."""

    def encode(self, rows: pd.DataFrame, history: pd.DataFrame) -> pd.DataFrame:
        """Return a row for each of ``rows``, from what ``history`` knew at its ``made_at``.

        The column ``situation`` groups the rows whose errors are alike, for calibration.
        """

    def save(self, folder: Path) -> None: ...


class Fitted(Protocol):
    def predict(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Return a column of values for each target that it can forecast."""

    def save(self, folder: Path) -> None:
        """Write plain formats and no pickle, so that later releases can read them."""


@dataclass(frozen=True)
class Method:
    """A rival in the race. ``fit`` takes encoded rows with their outcomes, targets and a seed.

    ``curves`` gives a fit's figures that have a value for each step, such as each generation's.
    """

    fit: Callable[[pd.DataFrame, Sequence[str], int], Fitted]
    load: Callable[[Path], Fitted]
    may_serve: bool = True
    curves: Callable[[Any], Mapping[str, list[float]]] = lambda fitted: {}


@dataclass(frozen=True)
class Problem:
    """A forecast and its rivals.

    Attributes:
        options: The arguments that make this problem again, saved with each model.
        targets: For each target, the targets whose time already spent narrows it, best first.
            Rows give that time in a column named ``<target>_spent``.
        at_most: For a target that is a part of another, the whole, which caps its forecasts.
        inputs: The columns that a forecast may use.
        blends: Further rivals, each the mean of some methods on ``scale``.
        paper_method: The method that is registered whether or not it wins.
        rehearsals: Each turns past rows into what they were in another situation, such as days
            ahead. They are trained on, calibrated on and scored like the rows themselves.
        tolerances: The errors for which the share of forecasts within them is reported.
        place_request: Takes the rows sent to a served model, its memory and its cutoff. Returns
            the rows with a ``made_at``, and the memory less any that they restate.
        needs: The packages that a served model imports.
        hindsight: Columns that are known only afterwards. Rehearsals see them; no encoder does.
        subsets: Rows that are also scored by themselves, each flagged by a column of hindsight
            named ``is_<subset>``.
        most_rows: A fit takes a sample of this many rows, and a saved model remembers as many.
        scores_training: Whether the mean and SD of errors on the training rows are reported.
    """

    name: str
    options: Mapping[str, Any]
    targets: Mapping[str, tuple[str, ...]]
    inputs: Mapping[str, Literal["text", "number", "time"]]
    fit_encoder: Callable[[pd.DataFrame, Sequence[str]], Encoder]
    load_encoder: Callable[[Path], Encoder]
    methods: Mapping[str, Method]
    paper_method: str
    place_request: Callable[
        [pd.DataFrame, pd.DataFrame, pd.Timestamp], tuple[pd.DataFrame, pd.DataFrame]
    ]
    needs: tuple[str, ...]
    blends: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    rehearsals: Mapping[str, Callable[[pd.DataFrame], pd.DataFrame]] = field(default_factory=dict)
    at_most: Mapping[str, str] = field(default_factory=dict)
    tolerances: tuple[float, ...] = ()
    scale: Scale = RATIOS
    hindsight: tuple[str, ...] = ()
    subsets: tuple[str, ...] = ()
    most_rows: int | None = None
    scores_training: bool = False

    def members(self, method: str) -> tuple[str, ...]:
        return self.blends.get(method, (method,))

    def blend(self, forecasts: Mapping[str, pd.DataFrame], method: str) -> pd.DataFrame:
        """Return a method's forecast from those of its members."""
        return self.scale.mean([forecasts[member] for member in self.members(method)])

    @property
    def spent_columns(self) -> list[str]:
        clocks = (clock for clocks in self.targets.values() for clock in clocks)
        return [f"{clock}_spent" for clock in dict.fromkeys(clocks)]
