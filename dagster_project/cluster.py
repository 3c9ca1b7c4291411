"""Running the same definitions on Celery workers. It needs the extra `cluster`."""

import math
import os
from collections.abc import Iterator
from typing import Any

import dagster as dg
from dagster._core.execution.retries import RetryMode

from assets import queues
from assets.resources import WORKER_VARIABLE
from dagster_project.instance import export_addresses
from quayline.errors import QuaylineError
from quayline.files import locked
from quayline.site import Site

try:
    from dagster_celery.executor import CeleryExecutor
    from dagster_celery.make_app import make_app
    from dagster_celery.tasks import create_task
except ImportError:
    raise QuaylineError(
        "[cluster] in quayline.toml needs Quayline's extra `cluster`. Install it, as in: "
        'pip install "/path/to/quayline[cluster]"'
    ) from None

# A worker's process keeps its libraries loaded from step to step, until it has grown this large.
MOST_WORKER_KIB = 4 * 2**20


class SiteExecutor(CeleryExecutor):
    """Holds the site for a whole run, which no single step on a worker could.

    The addresses come from the site and not from the run's settings, which Dagster shows to all.
    """

    def __init__(self, site: Site) -> None:
        cluster = site.settings.cluster
        if not cluster:
            raise QuaylineError("A worker needs [cluster] in quayline.toml.")
        self.site, redis = site, cluster.redis_url.get_secret_value()
        # Without all of these, a killed worker's step is never handed to another.
        recovery = {
            "task_acks_late": True,
            "task_reject_on_worker_lost": True,
            "worker_prefetch_multiplier": 1,
            "broker_transport_options": {
                "visibility_timeout": math.ceil(cluster.longest_step_minutes * 60),
                "unacked_restore_throttle": 1,
            },
        }
        super().__init__(RetryMode.DISABLED, redis, redis, config_source=recovery)

    def execute(self, plan_context: Any, execution_plan: Any) -> Iterator[dg.DagsterEvent]:
        # A backfill's months only read the features, so they may run side by side.
        only_trains = all(key.endswith("_model") for key in execution_plan.step_keys_to_execute)
        with locked(self.site.work / "run.lock", is_shared=only_trains):
            yield from super().execute(plan_context, execution_plan)


def site_executor(site: Site) -> dg.ExecutorDefinition:
    return dg.ExecutorDefinition(
        "celery",
        requirements=dg.multiple_process_executor_requirements(),
        executor_creation_fn=lambda context: SiteExecutor(site),
    )


def work(site: Site, *, has_gpu: bool = False, is_main: bool = False) -> None:
    """Take steps, one at a time, until told to stop."""
    app = make_app(SiteExecutor(site).app_args())
    create_task(app)
    export_addresses(site)
    os.environ |= {"QUAYLINE_SITE": str(site.root), WORKER_VARIABLE: "1"}
    # In the user's folder, a models.py would hide our package.
    site.make_folders()
    os.chdir(site.work)
    keeps_gpu_apart = site.settings.cluster and site.settings.cluster.gpu_queue
    taken = [queues.ANY, queues.GPU] if has_gpu or not keeps_gpu_apart else [queues.ANY]
    app.worker_main(
        [
            "worker",
            f"--queues={queues.MAIN if is_main else ','.join(taken)}",
            f"--hostname={os.getpid()}@%h",
            "--concurrency=1",
            f"--max-memory-per-child={MOST_WORKER_KIB}",
            *("--without-gossip", "--without-mingle"),
        ]
    )
