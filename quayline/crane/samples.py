"""The site's samples by crane."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from models.crane.evaluation import digest, shortage
from quayline.lake import Lake
from quayline.site import Site

MODEL = "crane"


@dataclass(frozen=True)
class Samples:
    """``usable`` has each crane's rows; ``shortages`` says why the other cranes have no fit."""

    site: Site
    usable: dict[str, pd.DataFrame]
    shortages: dict[str, str]

    @cached_property
    def digests(self) -> dict[str, str]:
        return {crane: digest(rows) for crane, rows in self.usable.items()}


def read_samples(site: Site) -> Samples:
    cranes = dict(iter(Lake(site).features("crane_features").groupby("crane")))
    shortages = {name: why for name, rows in cranes.items() if (why := shortage(rows))}
    usable = {name: rows for name, rows in cranes.items() if name not in shortages}
    return Samples(site, usable, shortages)
