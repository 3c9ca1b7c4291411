"""Issuing forecasts for whatever is still open, and keeping them as issued."""

from dataclasses import dataclass, field

import pandas as pd

from models.forecasting.problem import Problem
from quayline.datasets import ISSUED_FORECASTS
from quayline.lake import Lake, moment_part
from quayline.site import Site
from quayline.tracking import Tracking, Version


@dataclass(frozen=True)
class Issue:
    summary: str
    version: Version | None = None
    forecasts: pd.DataFrame = field(default_factory=pd.DataFrame)


def issue(site: Site, problem: Problem) -> Issue:
    lake, tracking = Lake(site), Tracking(site)
    rows = lake.features(f"{problem.name}_features")
    waiting = rows[rows["is_open"]]
    if waiting.empty:
        return Issue("No forecasts: nothing is planned or under way.")
    as_of = rows["as_of"].iloc[0]
    champion = tracking.champion(problem.name)
    # A replay of a time before the champion takes the newest version by then.
    uses_champion = champion is not None and champion.cutoff <= as_of
    version = champion if uses_champion else tracking.newest_by(problem.name, as_of)
    if not version:
        return Issue(f"No forecasts: {len(waiting):,} waiting for a trained model.")

    made = tracking.load(problem.name, version.number).predict(waiting, history=rows)
    made = made.join(waiting[["entity_id", "state", "is_replay", *problem.targets]])
    # The work may be over while the ship still lies at the berth.
    is_unknown = [pd.isna(row[row["target"]]) for row in made.to_dict("records")]
    forecasts = made[is_unknown].assign(
        model=problem.name, model_version=version.number, made_at=as_of
    )[ISSUED_FORECASTS.schema.names]
    part = moment_part(problem.name, as_of)
    # A replay of the very moment of a real run must not rewrite what was issued then.
    if lake.read(ISSUED_FORECASTS, [part])["is_replay"].all() or not rows["is_replay"].iloc[0]:
        lake.write(ISSUED_FORECASTS, part, forecasts)
    is_held = uses_champion and tracking.is_pinned(problem.name)
    source = f"version {version.number}" + (", which is pinned" if is_held else "")
    return Issue(f"{len(forecasts):,} forecasts from {source}.", version, forecasts)
