"""A feed's asset, with the checks on what it received."""

from collections.abc import Iterator

import dagster as dg

from assets.metadata import (
    FINDINGS,
    IDLE,
    PREVIEW_ROWS,
    PROGRESS,
    ROW_COUNT,
    SUMMARY,
    table,
    verdict,
)
from assets.resources import Port
from quayline.datasets import raw
from quayline.expectations import check_latest, describe_suite
from quayline.feeds.declaration import Feed
from quayline.ingest import ingest
from quayline.lake import Lake


def feed_assets(feed: Feed) -> tuple[dg.AssetsDefinition, dg.AssetChecksDefinition | None]:
    name, suite = raw(feed).name, describe_suite(feed)
    own_checks = {
        "files_are_accepted": "No file in the inbox is refused.",
        "rows_are_accepted": "No row of the files just read was rejected or left for later.",
    }

    def specs(checks: dict[str, str]) -> list[dg.AssetCheckSpec]:
        return [
            dg.AssetCheckSpec(check, asset=name, description=text) for check, text in checks.items()
        ]

    @dg.asset(
        name=name,
        description=f"{feed.description} Read from `inbox/{feed.name}/`.",
        group_name="feeds",
        kinds={"parquet"},
        check_specs=specs(own_checks),
    )
    def rows(context: dg.AssetExecutionContext, port: Port) -> dg.MaterializeResult:
        done = ingest(port.site, feed)
        loaded = [delivery for delivery in done.ledger.deliveries if delivery.is_loaded]
        read = [each for each in done.read if each.is_loaded and each.reason is None]
        if noted := [each for each in read if each.notes]:
            rest = f" fct_ingested_files has notes on {len(noted):,} files." if noted[1:] else ""
            context.log.info(f"{PROGRESS}{noted[-1].file}: {noted[-1].notes}{rest}")
        newest = Lake(port.site).head(raw(feed), [d.part for d in loaded[-1:]], PREVIEW_ROWS)
        summary = f"{sum(d.rows_accepted for d in read):,} rows from {len(read):,} file(s)."
        return dg.MaterializeResult(
            metadata={
                SUMMARY if done.ledger.deliveries else IDLE: summary if read else "No new rows.",
                ROW_COUNT: sum(delivery.rows_accepted for delivery in loaded),
                "deliveries": len(done.ledger.deliveries),
                "preview": table(newest[feed.column_names]),
            },
            check_results=[
                verdict(done.refusals, "files_are_accepted", is_error=True),
                verdict(done.warnings, "rows_are_accepted"),
            ],
        )

    if not suite:
        return rows, None

    @dg.multi_asset_check(
        name=f"{feed.name}_expectations",
        specs=specs(suite),
        compute_kind="great_expectations",
        can_subset=True,
    )
    def expectations(
        context: dg.AssetCheckExecutionContext, port: Port
    ) -> Iterator[dg.AssetCheckResult]:
        selected = {key.name for key in context.selected_asset_check_keys}
        for judged in check_latest(port.site, feed):
            if judged.name in selected:
                finding = f"{feed.name}, newest files: {judged.finding} {suite[judged.name]}"
                yield dg.AssetCheckResult(
                    check_name=judged.name,
                    passed=judged.passed,
                    severity=dg.AssetCheckSeverity.WARN,
                    metadata={FINDINGS: finding},
                )

    return rows, expectations
