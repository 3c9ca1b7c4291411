"""The checks that warn when a model slips, its inputs drift or a feed goes stale."""

import dagster as dg

from assets.metadata import IDLE, ROW_COUNT, SUMMARY, table, verdict
from assets.queues import MAIN, on_queue
from assets.resources import Port
from quayline.monitoring import note_slips, todays_warnings
from quayline.output import printable

FRESHNESS_CHECK = "feeds_are_fresh"
# For each kind of warning, its check. A refused file has failed its feed's own check already.
CHECKS = {
    "error": ("errors_are_as_promised", "No model misses by far more than in its backtest."),
    "coverage": ("ranges_hold", "About eight outcomes in ten lie within p10 to p90."),
    "drift": ("inputs_are_steady", "No model's input has moved far beyond its usual swings."),
    "stale_feed": (FRESHNESS_CHECK, "No feed has been silent for far longer than usual."),
}


@dg.asset(
    deps=["warehouse"],
    group_name="published",
    kinds={"duckdb"},
    op_tags=on_queue(MAIN),
    check_specs=[
        dg.AssetCheckSpec(name, asset="monitoring", description=text)
        for name, text in CHECKS.values()
    ],
)
def monitoring(port: Port) -> dg.MaterializeResult:
    """Raises the warnings in `fct_warnings`, and has a slipping model trained sooner."""
    site = port.site
    note_slips(site)
    found = todays_warnings(site)
    results = []
    for kind, (name, _) in CHECKS.items():
        messages = [printable(message) for message in found["message"][found["kind"] == kind]]
        results.append(verdict(messages, name))
    said = {SUMMARY: f"{len(found):,} warning(s)."} if len(found) else {IDLE: "No warnings."}
    return dg.MaterializeResult(
        metadata=said | {ROW_COUNT: len(found), "warnings": table(found, len(found))},
        check_results=results,
    )
