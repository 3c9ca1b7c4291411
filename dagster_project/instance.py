"""The site's own Dagster instance, which holds its history of runs."""

import json
import os
from pathlib import Path

import dagster as dg

from dagster_project.event_log import KeptOpenEventLog
from quayline.files import locked, replacing
from quayline.site import Site

SETTINGS = {
    "telemetry": {"enabled": False},
    "nux": {"enabled": False},
    # Runs take turns on the site anyway, and each one that waits is a process.
    "concurrency": {"runs": {"max_concurrent_runs": 3}},
}
# In a terminal, Dagster would copy stdout through child processes that print tracebacks on Ctrl-C.
NO_CAPTURE = {
    "module": "dagster._core.storage.noop_compute_log_manager",
    "class": "NoOpComputeLogManager",
}


# By name, because Dagster shows its settings in the UI and sends them with every step.
POSTGRES_VARIABLE = "QUAYLINE_POSTGRES_URL"
IN_POSTGRES = {
    "storage": {"postgres": {"postgres_url": {"env": POSTGRES_VARIABLE}}},
    "concurrency": {"runs": {"max_concurrent_runs": 8}},
}


def dagster_home(site: Site) -> Path:
    return site.work / ("dagster-cluster" if site.settings.cluster else "dagster")


def export_addresses(site: Site) -> None:
    if cluster := site.settings.cluster:
        # SQLAlchemy's default driver is not the one that dagster-postgres installs.
        url = cluster.postgres_url.get_secret_value()
        os.environ[POSTGRES_VARIABLE] = url.replace("postgresql:", "postgresql+psycopg2:", 1)


def open_instance(site: Site) -> dg.DagsterInstance:
    home = dagster_home(site)
    export_addresses(site)
    settings = SETTINGS | IN_POSTGRES if site.settings.cluster else SETTINGS
    # The first use makes SQLite tables, which two processes must not both try.
    with locked(site.work / "dagster.lock"):
        if not (home / "dagster.yaml").exists():
            with replacing(home / "dagster.yaml") as draft:
                draft.write_text(json.dumps(settings, indent=2))
        # Dagster takes the file's path as a pattern, and so misses it under a name with brackets.
        overrides = {"telemetry": SETTINGS["telemetry"], "compute_logs": NO_CAPTURE}
        if not site.settings.cluster:
            overrides["event_log_storage"] = {
                "module": KeptOpenEventLog.__module__,
                "class": KeptOpenEventLog.__name__,
                "config": {"base_dir": str(home / "history" / "runs")},
            }
        instance = dg.DagsterInstance.local_temp(str(home), overrides=overrides)
        instance.get_runs(limit=1)
        instance.all_asset_keys()
        return instance
