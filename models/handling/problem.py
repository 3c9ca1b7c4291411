"""The handling forecast: its targets, its inputs and the methods that race."""

from functools import partial
from typing import Literal

import pandas as pd

from models.forecasting.problem import Method, Problem
from models.handling.baselines import Line, Median, Planner
from models.handling.boosting import Boosting
from models.handling.calls import CARGO, HOUR, NAMES, QUANTITIES, describe
from models.handling.encoder import CallEncoder
from models.handling.network import Network
from models.handling.paper_rivals import Arima, GaussianSvm

TARGETS = {
    "berth_hours": ("berth_hours",),
    "handling_hours": ("handling_hours", "berth_hours"),
    "crane_hours": ("handling_hours", "berth_hours"),
}

# All of these are known when the ship berths. Work times and anything divided by the hours
# worked, such as the paper's vessel rate, are outcomes and must never be added.
INPUTS: dict[str, Literal["text", "number", "time"]] = {
    **dict.fromkeys(NAMES, "text"),
    **dict.fromkeys(("planned_berthing_at", "berthed_at", "planned_unberthing_at"), "time"),
    **dict.fromkeys(QUANTITIES, "number"),
}

LONGEST_REHEARSED_LEAD = pd.Timedelta(days=30)


def as_planned(calls: pd.DataFrame) -> pd.DataFrame:
    """Return past calls as they stood on the berth plan, up to a month ahead and mostly less."""
    chance = pd.util.hash_pandas_object(calls["entity_id"], index=False) / 2.0**64
    planned = calls["planned_berthing_at"].fillna(calls["berthed_at"])
    lead = (chance**2 * LONGEST_REHEARSED_LEAD).dt.ceil("h").dt.as_unit("us")
    return calls.assign(
        made_at=planned.clip(upper=calls["berthed_at"]) - lead,
        planned_berthing_at=planned,
        berthed_at=calls["berthed_at"].where(planned.isna()),
    )


def without_moves(calls: pd.DataFrame) -> pd.DataFrame:
    return calls.assign(**dict.fromkeys(CARGO, float("nan")))


def _place_request(
    calls: pd.DataFrame, memory: pd.DataFrame, cutoff: pd.Timestamp
) -> tuple[pd.DataFrame, pd.DataFrame]:
    made_at = calls["berthed_at"].fillna(calls["planned_berthing_at"].clip(upper=cutoff))
    if made_at.isna().any():
        row = made_at.isna().argmax() + 1
        raise ValueError(f"row {row} needs planned_berthing_at or berthed_at")
    calls = calls.assign(made_at=made_at)
    # The model may know the same call already, and a ship must not queue behind itself.
    asked, known = (
        describe(rows, "moves").dropna(subset="vessel_name") for rows in (calls, memory)
    )
    pairs = known.merge(asked, on=["terminal", "vessel_name"], suffixes=("", "_asked"))
    is_near = (pairs["start"] - pairs["start_asked"]).abs() <= 36 * HOUR
    restated = pairs["entity_id"][is_near & ~(pairs["known"] <= pairs["made_asked"])]
    return calls, memory[~memory["entity_id"].isin(restated)]


def handling_problem(
    *,
    timezone: str = "UTC",
    country: str | None = None,
    seeds: int = 3,
    paper_rivals: bool = False,
    trust_planned_departures: bool = False,
) -> Problem:
    """Describe the forecast for one site.

    Args:
        trust_planned_departures: Most logs revise the planned departure until the ship leaves,
            which makes it the answer. Unless trusted, it is scored but neither served nor learned
            from.
    """

    def network(architecture: str) -> Method:
        return Method(partial(Network.fit, architecture=architecture, members=seeds), Network.load)

    methods = {
        "median": Method(Median.fit, Median.load),
        "line": Method(Line.fit, Line.load),
        "planner": Method(Planner.fit, Planner.load, may_serve=trust_planned_departures),
        "catboost": Method(Boosting.fit, Boosting.load),
        "amo_hcr_dla": network("amo_hcr_dla"),
    }
    if paper_rivals:
        methods |= {
            "arima": Method(Arima.fit, Arima.load),
            "gaussian_svm": Method(GaussianSvm.fit, GaussianSvm.load),
            "dlm_cca": network("dlm_cca"),
        }
    return Problem(
        name="handling",
        options={
            "timezone": timezone,
            "country": country,
            "seeds": seeds,
            "paper_rivals": paper_rivals,
            "trust_planned_departures": trust_planned_departures,
        },
        targets=TARGETS,
        inputs=INPUTS,
        fit_encoder=partial(
            CallEncoder.fit, timezone=timezone, country=country, uses_plan=trust_planned_departures
        ),
        load_encoder=CallEncoder.load,
        methods=methods,
        paper_method="amo_hcr_dla",
        place_request=_place_request,
        needs=("catboost", "holidays", "numpy", "pandas", "pyarrow"),
        blends={"blend": ("catboost", "amo_hcr_dla")},
        rehearsals={
            "planned": as_planned,
            "without_moves": without_moves,
            "planned_without_moves": lambda calls: without_moves(as_planned(calls)),
        },
        at_most={"handling_hours": "berth_hours"},
        tolerances=(1, 4, 6, 10),
    )
