"""The report."""

import dagster as dg
import pandas as pd

from assets.metadata import ROW_COUNT, SUMMARY, table
from assets.queues import MAIN, on_queue
from assets.resources import Port


@dg.asset(deps=["warehouse"], group_name="published", kinds={"plotly"}, op_tags=on_queue(MAIN))
def report(port: Port) -> dg.MaterializeResult:
    """`reports/index.html`: the morning's page, made from the warehouse. It works offline."""
    from quayline.report import write_report

    site = port.site
    alerts = [(a.headline, a.detail) for section in write_report(site) for a in section.alerts]
    return dg.MaterializeResult(
        metadata={
            SUMMARY: f"Written. Things that need attention: {len(alerts)}.",
            ROW_COUNT: len(alerts),
            "needs attention": table(pd.DataFrame(alerts, columns=["what", "detail"]), len(alerts)),
            "path": dg.MetadataValue.path(site.report),
            "megabytes": round(site.report.stat().st_size / 1e6, 1),
        }
    )
