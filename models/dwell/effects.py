"""How much longer than usual each class of box stays: thousands of codes as a few numbers.

Each column explains what those before it left over, drawn to zero where it has few boxes. So a
rare or new subheading falls back on its heading, and a new owner on its industry.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from models.dwell.stays import CARGO_CODES, OWNER_CODES

# The columns that add up to each effect.
GROUPS = {
    "type": ("iso_type",),
    "cargo": (*CARGO_CODES, "cargo_text"),
    "owner": (*OWNER_CODES, "owner_size", "owner"),
    "route": ("carrier", "origin_country"),
}
FROM_TEXT = ("cargo", "owner")
# Boxes on one bill behave as one, so it takes many to say something about a class.
_PRIOR_BOXES = 25
_FEWEST_BOXES = 3
_FOLDS = 5


@dataclass(frozen=True)
class Effects:
    """For each column, the effect of each of its values."""

    tables: Mapping[str, pd.Series]

    @classmethod
    def fit(cls, rows: pd.DataFrame, surplus: np.ndarray, groups: tuple[str, ...]) -> Self:
        tables = {}
        for column in (column for group in groups for column in GROUPS[group]):
            codes, values = pd.factorize(rows[column])
            counts = np.bincount(codes + 1, minlength=len(values) + 1)
            effects = np.bincount(codes + 1, surplus, len(counts)) / (counts + _PRIOR_BOXES)
            is_kept = np.append(False, counts[1:] >= _FEWEST_BOXES)
            surplus = surplus - (effects * is_kept)[codes + 1]
            if is_kept.any():
                tables[column] = pd.Series(effects[is_kept], values[is_kept[1:]].astype("str"))
        return cls(tables)

    def of(self, rows: pd.DataFrame) -> dict[str, np.ndarray]:
        totals = {group: np.zeros(len(rows)) for group in GROUPS}
        for group, columns in GROUPS.items():
            for column in filter(self.tables.__contains__, columns):
                classes, table = rows[column].astype("category").array, self.tables[column]
                # Arrow looks texts up without making Python strings of them, as pandas would.
                names = pa.array(classes.categories.astype("str"))
                places = pc.index_in(names, pa.array(table.index)).fill_null(-1).to_numpy()
                totals[group] += np.append(table, 0)[np.append(places, -1)][classes.codes]
        return totals

    def save(self, path: Path) -> None:
        listed = [(name, *each) for name, table in self.tables.items() for each in table.items()]
        pd.DataFrame(listed, columns=["column", "value", "effect"]).to_parquet(
            path, compression="zstd"
        )

    @classmethod
    def load(cls, path: Path) -> Self:
        columns = pd.read_parquet(path).set_index("value").groupby("column")["effect"]
        return cls(dict(iter(columns)))


def from_other_periods(
    rows: pd.DataFrame, is_taught: np.ndarray, surplus: np.ndarray, groups: tuple[str, ...]
) -> dict[str, np.ndarray]:
    """Return each training row's effects as learned without its own stretch of time.

    With its own outcome in them, the trees would trust effects more than new boxes deserve.
    """
    folds = np.ceil(rows["in_at"].rank(method="max", pct=True).to_numpy() * _FOLDS)
    classes = rows[[column for group in groups for column in GROUPS[group]]]
    totals = {group: np.zeros(len(rows)) for group in GROUPS}
    for fold in np.unique(folds):
        own, others = folds == fold, (folds != fold) & is_taught
        effects = Effects.fit(classes[others], surplus[others], groups)
        for group, values in effects.of(classes[own]).items():
            totals[group][own] = values
    return totals
