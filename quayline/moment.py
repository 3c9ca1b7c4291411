"""The moment that a run describes, for steps that read no feature table."""

from dataclasses import dataclass

import pandas as pd

from quayline.datasets import RUN
from quayline.errors import QuaylineError
from quayline.lake import Lake
from quayline.site import Site


@dataclass(frozen=True)
class Moment:
    as_of: pd.Timestamp
    is_replay: bool


def current_moment(site: Site) -> Moment:
    """Return what `stg_run` holds. An asset that calls this depends on `stg_run`."""
    rows = Lake(site).read(RUN, ["run"], ["as_of", "is_replay"])
    if rows.empty:
        raise QuaylineError("stg_run is not built yet. Materialize it, or use `quayline run`.")
    return Moment(rows["as_of"].iloc[0], bool(rows["is_replay"].iloc[0]))
