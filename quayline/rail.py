"""A site's two rail forecasts, its estimates of incidents, and its trains in a few lines."""

import numpy as np

from models.catalog import problem_named
from models.forecasting.forecaster import Forecaster
from models.forecasting.problem import Problem
from models.rail.problem import arrival_problem, incident_problem
from quayline.datasets import ISSUED_FORECASTS
from quayline.lake import Lake, moment_part
from quayline.scoring import NOTHING_TO_FORECAST, Issue, keep_issued
from quayline.site import Site
from quayline.sql import query
from quayline.tracking import Tracking

INCIDENTS = "rail_incidents"


def arrivals_of(site: Site) -> Problem:
    options = site.settings.rail.model_dump(include={"station", "population", "generations"})
    return arrival_problem(timezone=site.timezone, **options)


def incidents_of(site: Site) -> Problem:
    options = site.settings.rail.model_dump(include={"population", "generations"})
    return incident_problem(timezone=site.timezone, **options)


def estimate_incidents(site: Site) -> Issue:
    """Estimate each incident once. What is known of it when it happens never changes."""
    lake, tracking = Lake(site), Tracking(site)
    rows = lake.features(f"{INCIDENTS}_features")
    if rows.empty:
        return NOTHING_TO_FORECAST
    as_of = rows["as_of"].iloc[0]
    this_part = moment_part(INCIDENTS, as_of)
    parts = [part for part in lake.parts(ISSUED_FORECASTS, INCIDENTS) if part < this_part]
    estimated = lake.read(ISSUED_FORECASTS, parts, ["entity_id", "is_replay"])
    # A replay leaves the real runs to make their own.
    estimated = estimated[~estimated["is_replay"] | rows["is_replay"].iloc[0]]
    waiting = rows[~rows["entity_id"].isin(estimated["entity_id"])]
    if waiting.empty:
        return Issue("No estimates: every incident has one.")
    version = tracking.serving_at(INCIDENTS, as_of)
    if not version:
        return Issue(f"No estimates: {len(waiting):,} waiting for a trained model.")

    forecaster = Forecaster.load(tracking.saved(INCIDENTS, version.number), problem_named)
    made = forecaster.predict(waiting, history=rows).join(waiting[["entity_id", "is_replay"]])
    is_learned = (waiting["known_at"] <= version.cutoff)[made.index]
    made["state"] = np.where(is_learned, "learned", "unseen")
    return keep_issued(site, INCIDENTS, version, as_of, made)


def summarize_trains(site: Site) -> list[str]:
    states = query(
        site,
        "select state, count(*) as n, bool_or(calls_at_own_station) as calls_here "
        "from fct_train_runs group by 1 order by 2 desc",
    ).to_pylist()
    if not states:
        return []
    listed = ", ".join(f"{row['n']:,} {row['state'].replace('_', ' ')}" for row in states)
    lines = [f"Train runs: {listed}."]
    station = site.settings.rail.station
    if station and not any(row["calls_here"] for row in states):
        lines.append(f"No train calls at rail.station, {station!r}, so last stops are forecast.")
    return lines
