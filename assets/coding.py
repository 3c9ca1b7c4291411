"""The assets of cargo and owner codes."""

from typing import Any

import dagster as dg

from assets.domain import Domain, Months
from assets.metadata import IDLE, PREVIEW_ROWS, PROGRESS, ROW_COUNT, SUMMARY, table, verdict
from assets.resources import Port
from quayline.bank.refresh import KINDS, refresh
from quayline.bank.summary import describe_run, summarize_codes
from quayline.datasets.coding import CODING_RUNS, TEXT_CODES
from quayline.lake import Lake

CHECK = dg.AssetCheckSpec(
    "nothing_is_left_out",
    asset=TEXT_CODES.name,
    description="Every example could be used, and Gemini answered whatever it was to be asked.",
)


@dg.asset(deps=["coding_texts"], group_name="coding", kinds={"parquet"}, check_specs=[CHECK])
def text_codes(context: dg.AssetExecutionContext, port: Port) -> dg.MaterializeResult:
    """Gives each new cargo text an HS code, and each new owner text an industry code."""
    done = refresh(port.site, lambda step: context.log.info(PROGRESS + step))
    lake = Lake(port.site)
    count = len(lake.read(TEXT_CODES, KINDS, ["kind"]))
    shown = lake.head(TEXT_CODES, KINDS, PREVIEW_ROWS)[["text", "code", "validity", "source"]]
    figures = {
        f"{run['kind']} {name}": run[name]
        for run in done.runs
        for name in CODING_RUNS.schema.names
        if isinstance(run.get(name), int | float)
    }
    summary = " ".join(map(describe_run, done.runs)) or "No new texts."
    about: dict[str, Any] = {
        SUMMARY if count else IDLE: summary,
        ROW_COUNT: count,
        "preview": table(shown),
    }
    checked = verdict(done.errors + done.warnings, is_error=bool(done.errors))
    return dg.MaterializeResult(metadata=about | figures, check_results=[checked])


def domain(months: Months) -> Domain:
    return Domain([text_codes], {CODING_RUNS.name: [text_codes]}, summarize_codes)
