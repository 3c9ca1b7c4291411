"""A site's two jobs with a process for each step, as Dagster runs them unless told otherwise."""

import os
import sys
from datetime import UTC, datetime

import dagster as dg

from assets.resources import WORKER_VARIABLE
from dagster_project.automation import month_of
from dagster_project.definitions import build_definitions
from dagster_project.instance import dagster_home
from dagster_project.runner import QUIET
from quayline.site import Site


def job(root: str, name: str) -> dg.JobDefinition:
    own = build_definitions(Site.open(root)).resolve_job_def(name)
    return own.with_executor_def(dg.multiprocess_executor)


if __name__ == "__main__":
    site = Site.open(sys.argv[1])
    # Otherwise each step would take the site's lock, and none could run beside another.
    os.environ[WORKER_VARIABLE] = "1"
    month = {"dagster/partition": month_of(site, datetime.now(UTC))}
    with dg.DagsterInstance.from_config(str(dagster_home(site))) as instance:
        for name, tags in (("forecast", month), ("publish", {})):
            made = dg.build_reconstructable_job(
                "benchmarks.default_executor", "job", (str(site.root), name)
            )
            with dg.execute_job(made, instance, QUIET, tags=tags, raise_on_error=True) as result:
                assert result.success
