"""The assets of AIS tracks."""

import dagster as dg

from assets.domain import Domain, Months
from assets.metadata import IDLE, PROGRESS, ROW_COUNT, SUMMARY, table
from assets.resources import Port
from quayline.datasets.ais import DATASETS
from quayline.moment import current_moment
from quayline.tracks import cleaning_findings, update_tracks

DAYS_BETWEEN_PROGRESS = 30


@dg.asset(deps=["raw_ais", "stg_run"], group_name="ais", kinds={"parquet"})
def ais_tracks(context: dg.AssetExecutionContext, port: Port) -> dg.MaterializeResult:
    """Cleans position reports into tracks at one-minute steps, for the days that have changed."""

    def on_day(done: int, due: int) -> None:
        if done % DAYS_BETWEEN_PROGRESS == 0:
            context.log.info(f"{PROGRESS}cleaned {done:,} of {due:,} days.")

    cleaned = update_tracks(port.site, current_moment(port.site).as_of, on_day)
    days = cleaning_findings(port.site).drop(columns="digest")
    if days.empty:
        return dg.MaterializeResult(metadata={IDLE: "No position reports.", ROW_COUNT: 0})
    new = days[days["day"].isin(cleaned)]
    summary = (
        f"{len(new):,} of {len(days):,} days cleaned: {new['kept_reports'].sum():,} of their "
        f"{new['reports'].sum():,} reports gave {new['track_minutes'].sum():,} track minutes."
    )
    return dg.MaterializeResult(
        metadata={
            SUMMARY: summary if cleaned else "No day has changed.",
            ROW_COUNT: int(days["track_minutes"].sum()),
            "days_cleaned": len(cleaned),
            "preview": table(days[::-1]),
        }
    )


def domain(months: Months) -> Domain:
    return Domain([ais_tracks], {dataset.name: [ais_tracks] for dataset in DATASETS})
