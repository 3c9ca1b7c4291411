"""The published warehouse."""

import dagster as dg
import pandas as pd

from assets.metadata import ROW_COUNT, SUMMARY, table
from assets.queues import MAIN, on_queue
from assets.resources import Port
from quayline.dbt_project import DbtProject
from quayline.errors import QuaylineError
from quayline.warehouse import publish


def warehouse_asset(marts: dg.AssetsDefinition) -> dg.AssetsDefinition:
    @dg.asset(deps=marts.keys, group_name="published", kinds={"duckdb"}, op_tags=on_queue(MAIN))
    def warehouse(port: Port) -> dg.MaterializeResult:
        """`warehouse.duckdb`: the marts in one file, replaced whole so that readers never wait."""
        project = DbtProject(port.site)
        if unfinished := project.unfinished():
            raise QuaylineError(
                f"dbt did not finish {', '.join(unfinished)}. Nothing is published."
            )
        counts = publish(port.site, project.database, sorted(key.path[-1] for key in marts.keys))
        return dg.MaterializeResult(
            metadata={
                SUMMARY: f"{len(counts)} marts published.",
                ROW_COUNT: sum(counts.values()),
                "path": dg.MetadataValue.path(port.site.warehouse),
                "marts": table(pd.DataFrame(counts.items(), columns=["mart", "rows"]), len(counts)),
            }
        )

    return warehouse
