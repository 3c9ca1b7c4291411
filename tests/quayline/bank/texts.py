"""A site's texts as dbt would hand them to the bank."""

import pandas as pd

from quayline.bank.refresh import KINDS, refresh
from quayline.datasets import RUN
from quayline.datasets.coding import TEXT_CODES
from quayline.lake import Lake
from tests.support import utc

COLUMNS = {"kind": "str", "text": "str", "code": "str", "size": "str"}
COLUMNS |= {"example_number": "float", "boxes": "int"}


def boxes(text, code=None, count=1, kind="cargo"):
    return kind, text, code, None, None, count


def example(text, code, number=1, kind="cargo"):
    return kind, text, code, None, number, 0


def code(site, *uses, as_of="2026-03-01"):
    """Refresh the bank. A use that is only a text is one box of that cargo."""
    run = pd.DataFrame([dict.fromkeys(RUN.schema.names) | {"as_of": utc(as_of)}])
    Lake(site).write(RUN, "run", run)
    rows = [boxes(use) if isinstance(use, str) else use for use in uses]
    frame = pd.DataFrame(rows, columns=list(COLUMNS)).astype(COLUMNS)
    frame.to_parquet(site.work / "lake" / "coding_texts.parquet")
    return refresh(site)


def coded(site, *columns):
    """Return some columns of each text, with "" for null."""
    rows = Lake(site).read(TEXT_CODES, KINDS).set_index("text")[list(columns)].fillna("")
    return {text: own[0] if len(own) == 1 else tuple(own) for text, *own in rows.itertuples()}
