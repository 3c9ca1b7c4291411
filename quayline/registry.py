"""What MLflow's registry holds, read from its file or asked of its server.

Importing MLflow and opening its store takes seconds, and a night with no training needs no more of
it than this. The tables' layout is that of the MLflow release which the project is bound to.
"""

from __future__ import annotations

import sqlite3
from collections import defaultdict
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

if TYPE_CHECKING:
    from mlflow import MlflowClient

CHAMPION = "champion"
# On a registered model: the versions that Quayline itself may have left the alias on.
PROMOTED_TAG = "quayline.promoted"
# On a version, and set last: a training that died half way leaves no usable version.
CUTOFF_TAG = "cutoff"
PINNED_TAG = "pinned"
BUSY_SECONDS = 60


@dataclass(frozen=True)
class Version:
    number: int
    run_id: str
    created_ms: int
    tags: Mapping[str, str]

    @property
    def cutoff(self) -> pd.Timestamp:
        return pd.Timestamp(self.tags[CUTOFF_TAG])


@dataclass(frozen=True)
class Registered:
    """A registered model. With no arguments, it is one that was never trained."""

    every_version: list[Version] = field(default_factory=list)
    aliases: Mapping[str, int] = field(default_factory=dict)
    tags: Mapping[str, str] = field(default_factory=dict)

    @property
    def versions(self) -> list[Version]:
        """The finished versions, in the order of their cutoffs."""
        finished = (each for each in self.every_version if CUTOFF_TAG in each.tags)
        return sorted(finished, key=lambda version: (version.cutoff, version.number))

    @property
    def champion(self) -> Version | None:
        number = self.aliases.get(CHAMPION)
        return next((each for each in self.versions if each.number == number), None)

    @property
    def is_pinned(self) -> bool:
        """Whether a person has moved the alias, or tagged its version `pinned`."""
        if not (champion := self.champion):
            return False
        ours = self.tags.get(PROMOTED_TAG, "").split()
        return PINNED_TAG in champion.tags or str(champion.number) not in ours


def select(database: Path, *queries: str, **values: object) -> list[list[Any]]:
    """Return each query's rows, all from one state of the file."""
    with closing(sqlite3.connect(database, BUSY_SECONDS)) as connection:
        connection.execute("begin")
        return [connection.execute(query, values).fetchall() for query in queries]


def read_file(database: Path) -> dict[str, Registered]:
    names, versions, *labels = select(
        database,
        "select name from registered_models",
        "select name, version, run_id, creation_time from model_versions "
        "where current_stage != 'Deleted_Internal'",
        "select name, version, key, value from model_version_tags",
        "select name, 'aliases', alias, version from registered_model_aliases",
        "select name, 'tags', key, value from registered_model_tags",
    )
    labelled: dict[tuple[str, object], dict[str, Any]] = defaultdict(dict)
    for name, owner, key, value in (row for rows in labels for row in rows):
        labelled[name, owner][key] = value
    found = {
        name: Registered([], labelled[name, "aliases"], labelled[name, "tags"]) for [name] in names
    }
    for name, number, run_id, created in versions:
        found[name].every_version.append(Version(number, run_id, created, labelled[name, number]))
    return found


def ask_server(client: MlflowClient, name: str) -> Registered:
    model = next(iter(client.search_registered_models(f"name = '{name}'")), None)
    if not model:
        return Registered()
    versions = [
        Version(int(each.version), each.run_id, each.creation_timestamp, each.tags)
        for each in client.search_model_versions(f"name = '{name}'")
    ]
    aliases = {alias: int(number) for alias, number in model.aliases.items()}
    return Registered(versions, aliases, model.tags)
