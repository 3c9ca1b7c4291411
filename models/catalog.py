"""Every forecasting problem by name, so that a saved model can find its code."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from models.forecasting.forecaster import Forecaster
from models.forecasting.problem import Problem
from models.forecasting.serving import ServedForecaster
from models.handling.problem import handling_problem
from models.rail.problem import arrival_problem, incident_problem

_PROBLEMS: dict[str, Callable[..., Problem]] = {
    "handling": handling_problem,
    "rail": arrival_problem,
    "rail_incidents": incident_problem,
}


def problem_named(name: str, options: Mapping[str, Any]) -> Problem:
    return _PROBLEMS[name](**options)


def load_served(folder: Path) -> ServedForecaster:
    return ServedForecaster(Forecaster.load(folder, problem_named))
