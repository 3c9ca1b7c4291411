"""What every asset is given: the site, and the moment that its run describes."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Self

import dagster as dg

from quayline.files import locked
from quayline.site import Site

AS_OF_TAG = "quayline/as_of"
WHEN_DUE_TAG = "quayline/train_when_due"
WORKER_VARIABLE = "QUAYLINE_WORKER"


class Port(dg.ConfigurableResource):
    """The site, which one run holds at a time: runs share its features and its moment."""

    root: str

    @property
    def site(self) -> Site:
        return Site.open(self.root)

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator[Self]:
        if WORKER_VARIABLE in os.environ:
            # The process that hands out the run's steps holds the site.
            yield self
            return

        def say_why() -> None:
            if context.log:
                context.log.warning("Waiting for another run on this site to end.")

        with locked(self.site.work / "run.lock", say_why) as holder:
            holder.seek(0)
            _fail_if_abandoned(context.instance, holder.read())
            holder.truncate(0)
            print(context.run.run_id if context.run else "", end="", file=holder, flush=True)
            try:
                yield self
            finally:
                holder.truncate(0)


def _fail_if_abandoned(instance: dg.DagsterInstance | None, run_id: str) -> None:
    """A run whose name is still in the free lock was killed, and would clog Dagster's queue."""
    run = instance.get_run_by_id(run_id) if instance and run_id else None
    if instance and run and not run.is_finished:
        instance.report_run_failed(run, "Its process ended without a word.")


def only_if_due(context: dg.AssetExecutionContext) -> bool:
    """Whether a run leaves alone the models that are not due, as the nightly one does."""
    return context.run.tags.get(WHEN_DUE_TAG) == "true"


def run_moment(context: dg.AssetExecutionContext) -> tuple[datetime, bool]:
    """Return the moment that a run describes, and whether it replays a past one."""
    if replayed := context.run.tags.get(AS_OF_TAG):
        return datetime.fromisoformat(replayed), True
    return datetime.now(UTC).replace(microsecond=0), False
