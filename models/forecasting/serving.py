"""Forecasts for rows that a caller sends to a served model."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from models.forecasting.forecaster import Forecaster
from models.forecasting.problem import Problem
from models.servable import ResponseKind


@dataclass(frozen=True)
class ServedForecaster:
    """A forecaster as a ``Servable``."""

    forecaster: Forecaster
    loader = "models.catalog:load_served"

    @property
    def needs(self) -> tuple[str, ...]:
        return self.forecaster.problem.needs

    @property
    def request_columns(self) -> list[str]:
        return list(request_columns(self.forecaster.problem))

    @property
    def response_columns(self) -> dict[str, ResponseKind]:
        return dict.fromkeys(response_columns(self.forecaster), "double")

    def answer(self, request: pd.DataFrame) -> pd.DataFrame:
        return answer(self.forecaster, request)

    def save(self, folder: Path) -> None:
        self.forecaster.save(folder)


def request_columns(problem: Problem) -> dict[str, str]:
    """Return the kind of every column that a request may have."""
    return {**problem.inputs, **dict.fromkeys(problem.spent_columns, "number")}


def response_columns(forecaster: Forecaster) -> list[str]:
    return [f"{target}{end}" for target in forecaster.methods for end in ("", "_p10", "_p90")]


def answer(forecaster: Forecaster, request: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each row of the request: every target with its p10 and p90.

    Recent history is what the model knew at its cutoff, and the request's other rows.
    """
    problem = forecaster.problem
    if request.empty:
        return pd.DataFrame(columns=response_columns(forecaster), dtype=float)
    kinds = request_columns(problem)
    given = request.reset_index(drop=True).reindex(columns=list(kinds))
    zone = problem.options["timezone"]
    least = dict.fromkeys(problem.spent_columns, max(problem.scale.least, -1e9))
    rows = pd.DataFrame(
        {name: typed(given[name], kind, zone, least.get(name, 0)) for name, kind in kinds.items()}
    )
    rows["entity_id"] = "request " + rows.index.astype(str)
    rows, memory = problem.place_request(rows, forecaster.memory, forecaster.cutoff)
    made = forecaster.predict(rows, pd.concat([memory, rows], ignore_index=True))
    response = pd.concat(
        [own[["forecast", "p10", "p90"]] for _, own in made.groupby("target", sort=False)], axis=1
    )
    return response.set_axis(response_columns(forecaster), axis=1).set_axis(request.index)


def typed(values: pd.Series, kind: str, timezone: str, least: float = 0) -> pd.Series:
    """Return a request's column as "text", a "number" or a "time"."""
    if kind == "text":
        return values.astype("str")
    try:
        if kind == "number":
            numbers = pd.to_numeric(values).astype(float)
            if ((numbers < least) | (numbers > 1e9)).any():
                raise ValueError(f"it must lie between {least:g} and 1e9")
            return numbers
        times = [_moment(value, timezone) for value in values]
        return pd.Series(times, dtype="datetime64[us, UTC]")
    except (ValueError, TypeError) as error:
        raise ValueError(f"{values.name} is not a valid {kind}: {error}") from None


def _moment(value: object, timezone: str) -> pd.Timestamp | None:
    if pd.isna(value):
        return None
    # Only ISO 8601, because a lenient parser would guess what 03/04/2026 means.
    moment = pd.to_datetime(str(value), format="ISO8601")
    return (moment if moment.tz else moment.tz_localize(timezone, ambiguous=True)).tz_convert("UTC")
