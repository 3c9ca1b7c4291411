"""Tables and pictures in the form that the Dagster UI shows."""

import base64

import dagster as dg
import pandas as pd

PREVIEW_ROWS = 8
ROW_COUNT = "dagster/row_count"
# The command line prints the entry of this name as an asset's progress.
SUMMARY = "summary"
# In its place where the site has no data for the asset, which the command line passes over.
IDLE = "idle"
# It also prints log lines that start with this.
PROGRESS = "Progress: "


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
