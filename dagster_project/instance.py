"""The site's own Dagster instance, which holds its history of runs."""

import json
from pathlib import Path

import dagster as dg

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


def dagster_home(site: Site) -> Path:
    return site.work / "dagster"


def open_instance(site: Site) -> dg.DagsterInstance:
    home = dagster_home(site)
    # The first use makes SQLite tables, which two processes must not both try.
    with locked(site.work / "dagster.lock"):
        if not (home / "dagster.yaml").exists():
            with replacing(home / "dagster.yaml") as draft:
                draft.write_text(json.dumps(SETTINGS, indent=2))
        # Dagster takes the file's path as a pattern, and so misses it under a name with brackets.
        overrides = {"telemetry": SETTINGS["telemetry"], "compute_logs": NO_CAPTURE}
        instance = dg.DagsterInstance.local_temp(str(home), overrides=overrides)
        instance.get_runs(limit=1)
        instance.all_asset_keys()
        return instance
