"""Ship handling time: the forecast and the profile of calls."""

import dagster as dg

from assets.domain import Domain, Months
from assets.forecasts import forecast_assets, shared_writers
from assets.metadata import IDLE, ROW_COUNT, SUMMARY, table
from assets.queues import GPU
from assets.resources import Port
from models.forecasting.problem import Problem
from models.handling.problem import handling_problem
from models.handling.profiles import profile_calls
from quayline.call_summary import summarize_calls
from quayline.datasets import CALL_PROFILES
from quayline.lake import Lake
from quayline.site import Site


def _problem(site: Site) -> Problem:
    settings = site.settings.handling
    return handling_problem(
        timezone=site.timezone,
        country=site.settings.site.country,
        seeds=settings.seeds,
        paper_rivals=settings.paper_rivals,
        trust_planned_departures=settings.trust_planned_departures,
    )


@dg.asset(deps=["handling_features"], group_name="handling", kinds={"scikitlearn", "parquet"})
def call_profiles(port: Port) -> dg.MaterializeResult:
    """Sorts finished calls into five kinds with k-means."""
    lake = Lake(port.site)
    calls = lake.features("handling_features")
    profiles = profile_calls(calls).to_frame("profile").assign(call_id=calls["entity_id"]).dropna()
    lake.write(CALL_PROFILES, "calls", profiles)
    return dg.MaterializeResult(
        metadata={
            SUMMARY if len(calls) else IDLE: f"{len(profiles):,} calls profiled.",
            ROW_COUNT: len(profiles),
            "preview": table(profiles["profile"].value_counts().sort_index().reset_index()),
        }
    )


def domain(months: Months) -> Domain:
    model, forecasts = forecast_assets(
        "handling", _problem, months, what="a ship's berth, work and crane hours", queue=GPU
    )
    return Domain(
        [model, forecasts, call_profiles], shared_writers([model], [forecasts]), summarize_calls
    )
