"""Issuing forecasts for whatever is still open, and keeping them as issued."""

from dataclasses import dataclass, field

import pandas as pd

from models.catalog import problem_named
from models.forecasting.forecaster import Forecaster
from models.forecasting.problem import Problem
from quayline.datasets import ISSUED_FORECASTS
from quayline.lake import Dataset, Lake, moment_part
from quayline.moment import Moment
from quayline.registry import Version
from quayline.site import Site
from quayline.tracking import Tracking


@dataclass(frozen=True)
class Issue:
    summary: str
    version: Version | None = None
    forecasts: pd.DataFrame = field(default_factory=pd.DataFrame)


NOTHING_TO_FORECAST = Issue("No forecasts: there is no data yet.")


def issue(site: Site, problem: Problem) -> Issue:
    lake, tracking = Lake(site), Tracking(site)
    rows = lake.features(f"{problem.name}_features")
    if rows.empty:
        return NOTHING_TO_FORECAST
    waiting = rows[rows["is_open"]]
    if waiting.empty:
        return Issue("No forecasts: nothing is planned or under way.")
    as_of = rows["as_of"].iloc[0]
    version = tracking.serving_at(problem.name, as_of)
    if not version:
        return Issue(f"No forecasts: {len(waiting):,} waiting for a trained model.")

    forecaster = Forecaster.load(tracking.saved(problem.name, version.number), problem_named)
    made = forecaster.predict(waiting, history=rows)
    made = made.join(waiting[["entity_id", "state", "is_replay", *problem.targets]])
    # The work may be over while the ship still lies at the berth.
    is_unknown = [pd.isna(row[row["target"]]) for row in made.to_dict("records")]
    return keep_issued(site, problem.name, version, as_of, made[is_unknown])


def keep_issued(
    site: Site,
    name: str,
    version: Version,
    as_of: pd.Timestamp,
    made: pd.DataFrame,
    dataset: Dataset = ISSUED_FORECASTS,
) -> Issue:
    """Keep a registered model's forecasts, which have ``is_replay``, as issued at ``as_of``."""
    lake, tracking = Lake(site), Tracking(site)
    label = {"model": name.partition("_")[0], "model_version": version.number, "made_at": as_of}
    forecasts = made.assign(**label)[dataset.schema.names]
    keep_part(lake, dataset, name, Moment(as_of, bool(made["is_replay"].all())), forecasts)
    is_held = version == tracking.champion(name) and tracking.is_pinned(name)
    source = f"version {version.number}" + (", which is pinned" if is_held else "")
    return Issue(f"{len(forecasts):,} forecasts from {source}.", version, forecasts)


def keep_part(lake: Lake, dataset: Dataset, name: str, moment: Moment, rows: pd.DataFrame) -> None:
    """Store what was issued at a moment."""
    part = moment_part(name, moment.as_of)
    # A replay of the very moment of a real run must not rewrite what was issued then.
    if not moment.is_replay or lake.read(dataset, [part])["is_replay"].all():
        lake.write(dataset, part, rows.assign(made_at=moment.as_of, is_replay=moment.is_replay))
