"""Keeping a site that runs every night from growing without end."""

from datetime import UTC, datetime, timedelta

import dagster as dg

from assets.metadata import IDLE, SUMMARY
from assets.queues import MAIN, on_queue
from assets.resources import Port
from quayline.pruning import prune_drafts, prune_versions

# Deleting a run takes a while, and the next night goes on where this one stops.
MOST_RUNS_AT_ONCE = 50


def prune_runs(instance: dg.DagsterInstance, before: datetime) -> int:
    ended = [dg.DagsterRunStatus[name] for name in ("SUCCESS", "FAILURE", "CANCELED")]
    old = instance.get_run_ids(dg.RunsFilter(statuses=ended, updated_before=before))
    # A partition's status in the UI rests on the run that made it, and a backfill is made once.
    runs = (instance.get_run_by_id(run_id) for run_id in old)
    chosen = [run for run in runs if run and "dagster/backfill" not in run.tags]
    for run in chosen[-MOST_RUNS_AT_ONCE:]:
        instance.delete_run(run.run_id)
    return len(chosen[-MOST_RUNS_AT_ONCE:])


@dg.asset(deps=["warehouse"], group_name="published", op_tags=on_queue(MAIN))
def pruning(context: dg.AssetExecutionContext, port: Port) -> dg.MaterializeResult:
    """Removes old runs, old model versions that nothing uses, and abandoned drafts."""
    site, now = port.site, datetime.now(UTC)
    removed = {
        "runs": prune_runs(context.instance, now - timedelta(days=site.settings.site.keep_days)),
        "model versions": prune_versions(site, now),
        "drafts": prune_drafts(site, now),
    }
    listed = ", ".join(f"{count:,} {kind}" for kind, count in removed.items() if count)
    said = {SUMMARY: f"Removed {listed}."} if listed else {IDLE: "Nothing is old enough."}
    return dg.MaterializeResult(metadata={**said, **removed})
