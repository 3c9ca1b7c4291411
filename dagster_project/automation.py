"""What starts runs when nobody is watching: the night, new files, and the end of a forecast."""

import hashlib
import time
from datetime import UTC, datetime
from typing import Any
from zoneinfo import ZoneInfo

import dagster as dg

from quayline.feeds import FEEDS
from quayline.ledger import Ledger
from quayline.site import Site

# A file that changed this recently may still be being copied in.
QUIET_SECONDS = 30
RUNNING = dg.DefaultSensorStatus.RUNNING


def month_of(site: Site, moment: datetime) -> str:
    """Return the key of the training partition that a moment falls in."""
    return f"{moment.astimezone(ZoneInfo(site.timezone)):%Y-%m}-01"


def nightly_schedule(site: Site, forecast: Any) -> dg.ScheduleDefinition:
    at = site.settings.site.nightly_at

    @dg.schedule(
        job=forecast,
        cron_schedule=f"{at.minute} {at.hour} * * *",
        execution_timezone=site.timezone,
        default_status=dg.DefaultScheduleStatus.RUNNING,
    )
    def nightly(context: dg.ScheduleEvaluationContext) -> dg.RunRequest:
        """Refreshes the site every night."""
        return dg.RunRequest(partition_key=month_of(site, context.scheduled_execution_time))

    return nightly


def inbox_sensor(site: Site, forecast: Any) -> dg.SensorDefinition:
    @dg.sensor(job=forecast, minimum_interval_seconds=30, default_status=RUNNING)
    def inbox() -> dg.RunRequest | dg.SkipReason:
        """Refreshes the site when new files have come to rest in the inbox."""
        unseen = [file for feed in FEEDS for file in Ledger(site, feed).unseen()]
        if not unseen:
            return dg.SkipReason("No new files.")
        if time.time() - max(file.changed for file in unseen) < QUIET_SECONDS:
            return dg.SkipReason("Files are still arriving.")
        # The key keeps files that a run is yet to reach, or has failed on, from starting another.
        key = hashlib.sha256(repr([(file.name, file.signature) for file in unseen]).encode())
        return dg.RunRequest(key.hexdigest(), partition_key=month_of(site, datetime.now(UTC)))

    return inbox


def publish_sensors(forecast: Any, publish: Any) -> list[dg.SensorDefinition]:
    """Publish after a failed forecast too, so that one domain holds no other back."""

    def sensor(status: dg.DagsterRunStatus) -> dg.SensorDefinition:
        @dg.run_status_sensor(
            name=f"publish_after_{status.value.lower()}",
            description=f"Starts `publish` when `forecast` ends in {status.value.lower()}.",
            run_status=status,
            monitored_jobs=[forecast],
            request_job=publish,
            minimum_interval_seconds=10,
            default_status=RUNNING,
        )
        def follow(context: dg.RunStatusSensorContext) -> dg.RunRequest:
            return dg.RunRequest(context.dagster_run.run_id)

        return follow

    return [sensor(dg.DagsterRunStatus.SUCCESS), sensor(dg.DagsterRunStatus.FAILURE)]
