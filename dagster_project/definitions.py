"""The one function that builds a site's Dagster definitions."""

from datetime import date, datetime
from zoneinfo import ZoneInfo

import dagster as dg

from assets import ais, coding, crane, dwell, handling, navigation, port, rail, yard
from assets.domain import Domain
from assets.feeds import feed_assets
from assets.monitoring import monitoring
from assets.pruning import pruning
from assets.report import report
from assets.resources import WHEN_DUE_TAG, Port
from assets.transforms import dbt_resource, dbt_stages
from assets.warehouse import warehouse_asset
from dagster_project.automation import (
    alert_sensors,
    inbox_sensor,
    nightly_schedule,
    publish_sensors,
)
from quayline import datasets
from quayline.dbt_project import DbtProject
from quayline.feeds import FEEDS
from quayline.site import Site


def _months(site: Site, as_of: datetime | None) -> dg.MonthlyPartitionsDefinition:
    today = datetime.now(ZoneInfo(site.timezone)).date()
    first = site.settings.site.history_starts or date(today.year - 2, 1, 1)
    first = min(first, as_of.astimezone(ZoneInfo(site.timezone)).date() if as_of else today)
    # The offset includes the month that is still running.
    return dg.MonthlyPartitionsDefinition(f"{first:%Y-%m}-01", timezone=site.timezone, end_offset=1)


def _executor(site: Site) -> dg.ExecutorDefinition:
    if site.settings.cluster:
        from dagster_project.cluster import site_executor

        return site_executor(site)
    # A process for each step would spend most of a run importing libraries.
    return dg.in_process_executor


def domains(site: Site, as_of: datetime | None = None) -> list[Domain]:
    months = _months(site, as_of)
    return [
        module.domain(months)
        for module in (handling, coding, dwell, yard, ais, navigation, rail, crane, port)
    ]


def build_definitions(site: Site, as_of: datetime | None = None) -> dg.Definitions:
    """Return everything that Dagster knows of a site, with partitions that reach ``as_of``."""
    project = DbtProject(site)
    project.prepare()

    received, expectations = zip(*map(feed_assets, FEEDS.values()), strict=True)
    # The moment is taken after ingest, so that no new outcome lies in its future.
    writers = {
        dataset.name: [asset.key for asset in received]
        for dataset in (datasets.RUN, datasets.DELIVERIES, datasets.REJECTED_ROWS)
    }
    own = domains(site, as_of)
    for name, assets in (entry for domain in own for entry in domain.writers.items()):
        writers.setdefault(name, []).extend(key for asset in assets for key in asset.keys)
    features, marts = dbt_stages(project, writers)
    warehouse = warehouse_asset(marts)

    published = dg.AssetSelection.assets(marts, warehouse, monitoring, report, pruning)
    forecast = dg.define_asset_job(
        "forecast",
        dg.AssetSelection.all() - published,
        description="Ingests the inbox, builds features, trains what is due and issues forecasts.",
        tags={WHEN_DUE_TAG: "true"},
    )
    publish = dg.define_asset_job(
        "publish",
        published,
        description="Builds the marts and replaces the warehouse and the report.",
    )
    return dg.Definitions(
        assets=[
            *received,
            features,
            *(a for domain in own for a in domain.assets),
            marts,
            warehouse,
            monitoring,
            report,
            pruning,
        ],
        asset_checks=list(filter(None, expectations)),
        jobs=[forecast, publish],
        schedules=[nightly_schedule(site, forecast)],
        sensors=[
            inbox_sensor(site, forecast),
            *publish_sensors(forecast, publish),
            *alert_sensors(site),
        ],
        resources={"port": Port(root=str(site.root)), "dbt": dbt_resource(project)},
        executor=_executor(site),
    )
