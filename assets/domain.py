"""What a domain adds to a site's definitions."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import dagster as dg

from quayline.site import Site

Months = dg.TimeWindowPartitionsDefinition


@dataclass(frozen=True)
class Domain:
    """A domain's own assets, which run between dbt's features and its marts.

    Attributes:
        writers: For each dataset that dbt reads, by name, the assets that write it. An asset that
            is named after its one dataset needs no entry.
        summarize: Returns the domain's lines at the end of `quayline run`, from the published
            warehouse: none if the site has no data for it.
    """

    assets: Sequence[dg.AssetsDefinition] = ()
    writers: Mapping[str, Sequence[dg.AssetsDefinition]] = field(default_factory=dict)
    summarize: Callable[[Site], list[str]] = lambda site: []
