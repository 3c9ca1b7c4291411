"""The two rail forecasts: their targets, their inputs and the methods that race."""

from functools import partial
from operator import attrgetter
from typing import Literal

import numpy as np
import pandas as pd

from models.forecasting.problem import Method, Problem
from models.forecasting.scales import Differences
from models.rail.arrival_encoder import ArrivalEncoder
from models.rail.baselines import Encoded, GroupMedian
from models.rail.boosting import Boosting
from models.rail.incident_encoder import NAMES, IncidentEncoder
from models.rail.network import Network
from models.rail.regression import Regression, after_regression

Inputs = dict[str, Literal["text", "number", "time"]]

# No delay code is among these: a cause is known only after the event.
ARRIVAL_INPUTS: Inputs = {
    **dict.fromkeys(("run_id", "train_id", "station", "last_station", "route_ahead"), "text"),
    **dict.fromkeys(("departs_at", "scheduled_at", "last_scheduled_at", "last_actual_at"), "time"),
}
INCIDENT_INPUTS: Inputs = {"occurred_at": "time", **dict.fromkeys(NAMES, "text")}

POPULATION, GENERATIONS = 16, 10
MOST_ROWS = 200_000
NEEDS = ("catboost", "numpy", "pandas", "pyarrow", "threadpoolctl")
BLENDS = {"blend": ("catboost", "ga_mlp")}


def _learners(population: int, generations: int, least: float = -np.inf) -> dict[str, Method]:
    fit = partial(Network.fit, population=population, generations=generations, least=least)
    return {
        "catboost": Method(Boosting.fit, Boosting.load),
        "ga_mlp": Method(fit, Network.load, curves=attrgetter("fitness")),
        "mlp": Method(partial(fit, is_genetic=False), Network.load),
    }


def between_reports(rows: pd.DataFrame) -> pd.DataFrame:
    """Return past rows at some moment before their next report, which is how a run finds trains."""
    chance = pd.util.hash_pandas_object(rows["entity_id"], index=False) / 2.0**64
    silence = (rows["next_report_at"] - rows["made_at"]).fillna(pd.Timedelta(0))
    # Mostly late in the silence, since only there can a train be overdue.
    waited = (silence * (1 - chance**2) - pd.Timedelta(seconds=1)).dt.floor("s").dt.as_unit("us")
    return rows.assign(made_at=rows["made_at"] + waited.clip(lower=pd.Timedelta(0)))


def _require(is_lacking: pd.Series, what: str) -> None:
    if is_lacking.any():
        raise ValueError(f"row {is_lacking.argmax() + 1} needs {what}")


def _place_trains(
    rows: pd.DataFrame, memory: pd.DataFrame, cutoff: pd.Timestamp
) -> tuple[pd.DataFrame, pd.DataFrame]:
    _require(rows[["station", "scheduled_at"]].isna().any(axis=1), "station and scheduled_at")
    report = rows[["last_station", "last_scheduled_at", "last_actual_at"]].notna()
    _require(report.any(axis=1) != report.all(axis=1), f"all or none of {', '.join(report)}")
    departs = rows["departs_at"].fillna(rows["last_scheduled_at"]).fillna(rows["scheduled_at"])
    placed = rows.assign(
        run_id=rows["run_id"].fillna(rows["entity_id"]),
        departs_at=departs,
        made_at=rows["last_actual_at"].fillna(departs.clip(upper=cutoff)),
    )
    return placed, memory


def _place_incidents(
    rows: pd.DataFrame, memory: pd.DataFrame, cutoff: pd.Timestamp
) -> tuple[pd.DataFrame, pd.DataFrame]:
    _require(rows["occurred_at"].isna(), "occurred_at")
    return rows.assign(made_at=rows["occurred_at"]), memory


def arrival_problem(
    *,
    timezone: str = "UTC",
    station: str | None = None,
    population: int = POPULATION,
    generations: int = GENERATIONS,
) -> Problem:
    """Describe the forecast of how late a train will be.

    Args:
        station: The site's own. The features settle what is forecast; it is named here so that a
            change makes training due.
    """
    rules = {
        name: Method(partial(Encoded.fit, column=name), Encoded.load)
        for name in ("persistence", "persistence_drift")
    }
    rules["regression"] = Method(Regression.fit, Regression.load)
    learners = _learners(population, generations)
    return Problem(
        name="rail",
        options={
            "timezone": timezone,
            "station": station,
            "population": population,
            "generations": generations,
        },
        targets={"minutes_late": ("minutes_late",)},
        inputs=ARRIVAL_INPUTS,
        fit_encoder=partial(ArrivalEncoder.fit, timezone=timezone),
        load_encoder=ArrivalEncoder.load,
        methods=rules | {name: after_regression(method) for name, method in learners.items()},
        paper_method="ga_mlp",
        place_request=_place_trains,
        needs=NEEDS,
        blends=BLENDS,
        rehearsals={"between_reports": between_reports},
        scale=Differences(),
        hindsight=("next_report_at", "is_midway", "is_planned"),
        subsets=("midway", "planned"),
        most_rows=MOST_ROWS,
        scores_training=True,
    )


def incident_problem(
    *, timezone: str = "UTC", population: int = POPULATION, generations: int = GENERATIONS
) -> Problem:
    """Describe the paper's forecast: the minutes that an incident costs."""
    rules = {
        name: Method(partial(GroupMedian.fit, column=column), GroupMedian.load)
        for name, column in (
            ("code_median", "delay_code"),
            ("code_train_median", "code_and_naming"),
        )
    }
    return Problem(
        name="rail_incidents",
        options={"timezone": timezone, "population": population, "generations": generations},
        targets={"delay_minutes": ()},
        inputs=INCIDENT_INPUTS,
        fit_encoder=partial(IncidentEncoder.fit, timezone=timezone),
        load_encoder=IncidentEncoder.load,
        methods=rules | _learners(population, generations, least=0),
        paper_method="ga_mlp",
        place_request=_place_incidents,
        needs=NEEDS,
        blends=BLENDS,
        scale=Differences(least=0),
        most_rows=MOST_ROWS,
        scores_training=True,
    )
