"""Results, verdicts, tables and pictures in the form that the Dagster UI shows."""

import base64
from collections.abc import Sequence
from typing import Any

import dagster as dg
import pandas as pd

from quayline.site import Site

PREVIEW_ROWS = 8
ROW_COUNT = "dagster/row_count"
# The command line prints the entry of this name as an asset's progress.
SUMMARY = "summary"
# In its place where the site has no data for the asset, which the command line passes over.
IDLE = "idle"
# It also prints log lines that start with this.
PROGRESS = "Progress: "
# And, at a run's end, this entry of each check that failed.
FINDINGS = "findings"


def headline(site: Site, summary: str, *, is_idle: bool = False) -> dict[str, Any]:
    """Return the entries that say what an asset did, and whether its data is simulated."""
    label = {"data": "simulated"} if site.settings.site.simulated else {}
    return {IDLE if is_idle else SUMMARY: summary} | label


def result(site: Site, summary: str, rows: pd.DataFrame, *, is_idle: bool) -> dg.MaterializeResult:
    """Return the result of an asset that made these rows."""
    shown = {ROW_COUNT: len(rows), "preview": table(rows)}
    return dg.MaterializeResult(metadata=headline(site, summary, is_idle=is_idle) | shown)


def verdict(
    findings: Sequence[str], check: str | None = None, *, is_error: bool = False
) -> dg.AssetCheckResult:
    """Pass a check if it has no findings. An asset's only check needs no name."""
    return dg.AssetCheckResult(
        check_name=check,
        passed=not findings,
        severity=dg.AssetCheckSeverity.ERROR if is_error else dg.AssetCheckSeverity.WARN,
        metadata={FINDINGS: "\n".join(findings)} if findings else {},
    )


def table(rows: pd.DataFrame, most: int = PREVIEW_ROWS) -> dg.TableMetadataValue:
    """Show rows as records. In Markdown, text from users' files could be a link or an image."""
    shown = (
        rows.head(most).dropna(axis=1, how="all").round(dict.fromkeys(rows.select_dtypes(float), 2))
    )
    records = shown.astype(str).fillna("").to_dict("records")
    schema = dg.TableSchema([dg.TableColumn(name) for name in shown.columns])
    return dg.MetadataValue.table([dg.TableRecord(record) for record in records], schema)


def picture(png: bytes) -> dg.MarkdownMetadataValue:
    return dg.MetadataValue.md(f"![plot](data:image/png;base64,{base64.b64encode(png).decode()})")
