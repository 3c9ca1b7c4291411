"""`quayline run`: both jobs in this process, with progress in plain words."""

import os
import re
import shutil
import sqlite3
import sys
import time
import uuid
import warnings
from contextlib import redirect_stdout
from datetime import UTC, datetime
from pathlib import Path

import dagster as dg
from sqlalchemy.exc import DBAPIError

from assets.metadata import PROGRESS, SUMMARY
from assets.resources import AS_OF_TAG, WHEN_DUE_TAG
from dagster_project.automation import month_of
from dagster_project.definitions import build_definitions, domains
from dagster_project.findings import Findings
from dagster_project.instance import open_instance
from dagster_project.summary import summarize
from quayline.alerts import alert
from quayline.errors import QuaylineError
from quayline.inbox import stray_files
from quayline.output import printable
from quayline.site import Site

QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}
# dbt puts these in its messages. Its log and Dagster's history keep them.
_FRAMES = re.compile(r"Traceback \(most recent call last\):\n(?: +.*\n)*")


class Progress(Findings):
    """Prints what a run's events mean, and gathers what went wrong."""

    def __init__(self) -> None:
        super().__init__()
        self.started, self.stream = time.monotonic(), sys.stdout
        self.is_interrupted = False

    def say(self, subject: str, text: str) -> None:
        elapsed = time.monotonic() - self.started
        print(f"{elapsed:4.0f}s  {subject:<22} {printable(text)}", file=self.stream, flush=True)

    def __call__(self, entry: dg.EventLogEntry) -> None:
        event, step = entry.dagster_event, entry.step_key or "site"
        self.note(entry)
        error = getattr(event and event.event_specific_data, "error", None)
        if error and error.cls_name == dg.DagsterExecutionInterruptedError.__name__:
            self.is_interrupted = True
        elif event is None:
            if entry.user_message.startswith(PROGRESS):
                self.say(step, entry.user_message.removeprefix(PROGRESS))
        elif event.is_step_materialization:
            if summary := event.step_materialization_data.materialization.metadata.get(SUMMARY):
                self.say(step, str(summary.value))
        elif event.is_step_success and step.startswith("dbt_"):
            self.say(step, "Built and tested.")
        elif event.is_step_failure or event.is_resource_init_failure:
            self.say(step, "Failed.")


def run(site: Site, as_of: datetime | None = None, *, retrain: bool = False) -> bool:
    """Refresh a site. Return whether nothing failed and no file was refused."""
    progress = Progress()
    progress.say("site", f"{site.settings.site.name}, in {site.root}")
    try:
        succeeded = _run_jobs(site, as_of, retrain, progress)
    except BrokenPipeError:
        raise
    except (QuaylineError, OSError, sqlite3.Error, DBAPIError) as error:
        # Outside any step, as when a full disk has no room for Dagster's own history.
        succeeded, cause = False, getattr(error, "orig", error)
        room = shutil.disk_usage(site.root).free // 2**20
        progress.errors.append(f"The run stopped, with {room:,} MiB free on its disk: {cause}")
    progress.warnings += [
        f"inbox/{printable(name)} is in no feed's folder, so it is not read. Move it to one, "
        "such as inbox/vessel_calls/."
        for name in stray_files(site)
    ]
    sys.stdout.flush()
    for kind, messages in (("warning", progress.warnings), ("error", progress.errors)):
        for message in messages:
            print(f"{kind}: {_FRAMES.sub('', message).rstrip()}", file=sys.stderr)
    alert(site, progress.alarms)
    return succeeded and not progress.errors


def _run_jobs(site: Site, as_of: datetime | None, retrain: bool, progress: Progress) -> bool:
    definitions = build_definitions(site, as_of)
    tags = {AS_OF_TAG: as_of.isoformat()} if as_of else {}
    if retrain:
        tags[WHEN_DUE_TAG] = "false"

    succeeded = {}
    # dagster-dbt copies all of dbt's log to stdout; it is in .work/dbt/target too.
    with (
        open_instance(site) as instance,
        Path(os.devnull).open("w") as nowhere,
        redirect_stdout(nowhere),
        warnings.catch_warnings(action="ignore"),
    ):
        month = month_of(site, as_of or datetime.now(UTC))
        for job, partition in (("forecast", month), ("publish", None)):
            run_id = str(uuid.uuid4())
            instance.add_event_listener(run_id, progress)
            result = definitions.resolve_job_def(job).execute_in_process(
                QUIET, instance, partition, raise_on_error=False, run_id=run_id, tags=tags
            )
            # Dagster takes Ctrl-C for a failed run, after which the next job would start.
            if progress.is_interrupted:
                raise KeyboardInterrupt
            succeeded[job] = result.success

    if result.is_node_success("warehouse"):
        print(summarize(site, domains(site)))
        if result.is_node_success("report"):
            print(f"Report: {site.report}")
    else:
        kept = (
            "The earlier warehouse stays." if site.warehouse.exists() else "There is no warehouse."
        )
        progress.errors.append(f"Nothing was published. {kept}")
    return all(succeeded.values())
