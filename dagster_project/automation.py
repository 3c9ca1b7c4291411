"""What starts runs when nobody is watching: the night, new files, and the end of a forecast."""

import hashlib
import time
from datetime import UTC, datetime
from typing import Any
from zoneinfo import ZoneInfo

import dagster as dg

from dagster_project.findings import Findings
from quayline.alerts import alert
from quayline.feeds import FEEDS
from quayline.ledger import Ledger
from quayline.site import Site

# A file that changed this recently may still be being copied in.
QUIET_SECONDS = 30
RUNNING = dg.DefaultSensorStatus.RUNNING
ENDINGS = (dg.DagsterRunStatus.SUCCESS, dg.DagsterRunStatus.FAILURE)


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

    return list(map(sensor, ENDINGS))


def alert_sensors(site: Site) -> list[dg.SensorDefinition]:
    """Watch runs that succeed too: a refused file fails a check, and not its run."""

    def sensor(status: dg.DagsterRunStatus) -> dg.SensorDefinition:
        @dg.run_status_sensor(
            name=f"alert_after_{status.value.lower()}",
            description="Tells the site's webhook of a run's errors.",
            run_status=status,
            default_status=RUNNING,
        )
        def tell(context: dg.RunStatusSensorContext) -> None:
            findings = Findings()
            for entry in context.instance.all_logs(context.dagster_run.run_id):
                findings.note(entry)
            if status == dg.DagsterRunStatus.FAILURE and not findings.errors:
                findings.errors.append(str(context.dagster_event.message))
            alert(Site.open(site.root), findings.alarms)

        return tell

    return list(map(sensor, ENDINGS)) if site.settings.site.webhook else []
