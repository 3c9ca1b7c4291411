"""Parts from which feeds make their rows' keys."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd


def joined(rows: pd.DataFrame, names: Sequence[str]) -> pd.Series:
    """Join the values with a control character, which no name holds."""
    parts = rows[list(names)]
    times = {
        name: rows[name].dt.as_unit("s").astype("int64") for name in parts.filter(regex="_at$")
    }
    first, *others = (own.astype("str").fillna("") for _, own in parts.assign(**times).items())
    for other in others:
        first = first + "\x1f" + other
    return first


def bare_number(boxes: pd.DataFrame) -> pd.Series:
    """People write "MSKU 123456-7"."""
    return boxes["container_number"].str.upper().str.replace(r"[\s./-]", "", regex=True)
