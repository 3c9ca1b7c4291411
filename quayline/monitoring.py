"""Today's warnings, and the note of slipping models that makes their training due sooner."""

import pandas as pd

from quayline.datasets.types import TEXT, TIME, schema
from quayline.lake import Dataset, Lake
from quayline.site import Site
from quayline.sql import query

# Training reads Parquet and never the warehouse, so that it can run on another machine.
SLIPS = Dataset("slips", schema(registered_model=TEXT, seen_at=TIME), is_kept=False)
_PART = "latest"


def todays_warnings(site: Site) -> pd.DataFrame:
    return query(site, "select kind, subject, message from fct_warnings").to_pandas()


def note_slips(site: Site) -> None:
    slipping = query(
        site,
        "select distinct registered_model, as_of as seen_at "
        "from fct_model_health, dim_site where status = 'slipping'",
    )
    Lake(site).write(SLIPS, _PART, slipping)


def is_slipping(site: Site, name: str, moment: pd.Timestamp) -> bool:
    """Whether the last run, within the week before ``moment``, found a model slipping."""
    slips = Lake(site).read(SLIPS, [_PART])
    seen_at = slips["seen_at"][slips["registered_model"] == name]
    # What a replay of another time found says nothing of this one.
    return bool(seen_at.between(moment - pd.Timedelta(days=7), moment).any())
