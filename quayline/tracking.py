"""The site's MLflow store: runs, registered models and the `champion` alias."""

from __future__ import annotations

import sqlite3
import tempfile
import warnings
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, closing, contextmanager
from functools import cached_property
from importlib.metadata import version as installed_version
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlparse
from urllib.request import url2pathname

import pandas as pd

import models
from models.servable import Servable
from quayline.files import bundled, locked, replacing
from quayline.registry import (
    CHAMPION,
    CUTOFF_TAG,
    PROMOTED_TAG,
    Registered,
    Version,
    ask_server,
    read_file,
    select,
)
from quayline.site import Site

if TYPE_CHECKING:
    from mlflow import MlflowClient

# MLflow stores these as absolute paths.
_LOCATIONS = {
    "experiments": "artifact_location",
    "runs": "artifact_uri",
    "logged_models": "artifact_location",
    "model_versions": "storage_location",
}


class Tracking:
    """In a cluster it goes through the one server, as SQLite cannot be shared between machines."""

    def __init__(self, site: Site, *, is_server: bool = False) -> None:
        self.site = site
        self.folder = site.store / "mlflow"
        self.database = self.folder / "mlflow.db"
        cluster = site.settings.cluster
        self.host = cluster.mlflow_host if cluster else "127.0.0.1"
        self.url = f"http://{self.host}:{site.settings.site.mlflow_port}"
        self.is_remote = bool(cluster) and not is_server
        self.uri = self.url if self.is_remote else f"sqlite:///{self.database}"
        self.location_note = self.folder / "location.txt"
        self.artifacts_uri = (self.folder / "artifacts").as_uri()

    @property
    def exists(self) -> bool:
        """Whether anything can have been trained, which is known without loading MLflow."""
        return self.database.exists()

    @cached_property
    def client(self) -> MlflowClient:
        import mlflow

        # Two first uses of one SQLite file would race each other's migrations.
        with self.alone():
            if not (self.exists or self.is_remote):
                self._make_database()
            mlflow.set_tracking_uri(self.uri)
            mlflow.set_registry_uri(self.uri)
            client = mlflow.MlflowClient(self.uri, self.uri)
            client.search_registered_models(max_results=1)
            if not self.is_remote:
                self._follow_move()
        return client

    def _make_database(self) -> None:
        """Make it aside: MLflow can neither open nor mend one whose making was cut short."""
        from mlflow import MlflowClient

        with tempfile.TemporaryDirectory() as folder, replacing(self.database) as draft:
            uri = f"sqlite:///{folder}/mlflow.db"
            MlflowClient(uri, uri).search_registered_models(max_results=1)
            with closing(sqlite3.connect(f"{folder}/mlflow.db")) as made:
                made.execute("vacuum into ?", [str(draft)])

    def alone(self) -> AbstractContextManager:
        """Keep out trainings that run side by side, from whatever looks before it writes."""
        return locked(self.site.work / "mlflow.lock")

    def _follow_move(self) -> None:
        """Point a moved or copied site at its own models, and not at the original's."""
        before = self._last_location()
        if before == self.artifacts_uri:
            return
        if before:
            with closing(sqlite3.connect(self.database)) as connection, connection:
                for table, column in _LOCATIONS.items():
                    connection.execute(
                        f"update {table} set {column} = :now || substr({column}, length(:old) + 1) "
                        f"where substr({column}, 1, length(:old)) = :old",
                        {"now": self.artifacts_uri, "old": before},
                    )
        with replacing(self.location_note) as draft:
            draft.write_text(self.artifacts_uri)

    def _last_location(self) -> str | None:
        return self.location_note.read_text() if self.location_note.exists() else None

    def _own_file(self) -> Path:
        """Return the database, once it is whole and knows where the site lies."""
        if not self._last_location():
            # It is being made, or its making was cut short.
            self.client.search_experiments(max_results=1)
        elif self._last_location() != self.artifacts_uri:
            with self.alone():
                self._follow_move()
        return self.database

    def run_url(self, run_id: str) -> str:
        if self.is_remote:
            experiment = self.client.get_run(run_id).info.experiment_id
        else:
            query = "select experiment_id from runs where run_uuid = :run"
            [[[experiment]]] = select(self._own_file(), query, run=run_id)
        # Without the parameter, the page has the menu for language models.
        return f"{self.url}/#/experiments/{experiment}/runs/{run_id}?workflowType=machine_learning"

    @contextmanager
    def run(self, experiment: str, name: str, tags: Mapping[str, str]) -> Iterator[str]:
        """Yield the id of a new run, which ends as failed if the block does."""
        import mlflow

        client = self.client
        with self.alone():
            found = client.get_experiment_by_name(experiment)
            if found and found.lifecycle_stage == "deleted":
                client.restore_experiment(found.experiment_id)
            number = (
                found.experiment_id
                if found
                else client.create_experiment(
                    experiment,
                    f"{self.artifacts_uri}/{experiment}",
                    # With this tag the experiment's page opens on its runs, and not on traces.
                    {"mlflow.experimentKind": "custom_model_development"},
                )
            )
        run_id = client.create_run(number, tags=dict(tags), run_name=name).info.run_id
        with mlflow.start_run(run_id):
            yield run_id

    def log(
        self,
        params: Mapping[str, Any],
        metrics: Mapping[str, float],
        files: Mapping[str, bytes],
        curves: Mapping[str, list[float]],
    ) -> None:
        import mlflow

        mlflow.log_params(dict(params))
        mlflow.log_metrics(dict(metrics))
        for step in range(max(map(len, curves.values()), default=0)):
            mlflow.log_metrics({name: c[step] for name, c in curves.items() if step < len(c)}, step)
        with tempfile.TemporaryDirectory() as folder:
            for name, content in files.items():
                (Path(folder) / name).write_bytes(content)
            mlflow.log_artifacts(folder)

    def register(self, name: str, model: Servable) -> int:
        """Log a model in the active run, and return its version, as yet unfinished."""
        import mlflow
        from mlflow.types.schema import AnyType, ColSpec, Schema

        # A typed signature would turn away whole numbers and nulls; the model checks its input.
        signature = mlflow.models.ModelSignature(
            Schema([ColSpec(AnyType(), name, required=False) for name in model.request_columns]),
            Schema([ColSpec(kind, name) for name, kind in model.response_columns.items()]),
        )
        with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
            saved = Path(folder) / "forecaster"
            saved.mkdir()
            model.save(saved)
            logged = mlflow.pyfunc.log_model(
                name=name,
                python_model=str(Path(__file__).with_name("served_model.py")),
                artifacts={"forecaster": str(saved)},
                # Quayline is on no registry, so a model brings its code and never asks for it.
                code_paths=list(models.__path__),
                pip_requirements=[f"{need}=={installed_version(need)}" for need in model.needs],
                model_config={"loader": model.loader},
                signature=signature,
            )
        with self.alone():
            if not self.client.search_registered_models(f"name = '{name}'"):
                self.client.create_registered_model(name)
        card = (bundled("mlflow") / "cards" / f"{name}.md").read_text(encoding="utf-8")
        label = "**Trained on simulated data.**\n\n" if self.site.settings.site.simulated else ""
        self.client.update_registered_model(name, label + card)
        with self.alone():
            version = self.client.create_model_version(
                name, logged.model_uri, logged.run_id, model_id=logged.model_id
            )
        return int(version.version)

    def finish(self, name: str, number: int, cutoff: pd.Timestamp, tags: Mapping[str, str]) -> None:
        for key, value in {**tags, CUTOFF_TAG: cutoff.isoformat()}.items():
            self.client.set_model_version_tag(name, str(number), key, value)

    def registry(self) -> dict[str, Registered]:
        if not self.exists:
            return {}
        if not self.is_remote:
            return read_file(self._own_file())
        names = (model.name for model in self.client.search_registered_models())
        return {name: ask_server(self.client, name) for name in names}

    def registered(self, name: str) -> Registered:
        if self.exists and self.is_remote:
            return ask_server(self.client, name)
        return self.registry().get(name, Registered())

    def versions(self, name: str) -> list[Version]:
        return self.registered(name).versions

    def newest_by(self, name: str, moment: pd.Timestamp) -> Version | None:
        return next((each for each in reversed(self.versions(name)) if each.cutoff <= moment), None)

    def serving_at(self, name: str, moment: pd.Timestamp) -> Version | None:
        """Return the champion or, in a replay of a time before it, the newest version by then."""
        champion = self.champion(name)
        return champion if champion and champion.cutoff <= moment else self.newest_by(name, moment)

    def champion(self, name: str) -> Version | None:
        return self.registered(name).champion

    def is_pinned(self, name: str) -> bool:
        return self.registered(name).is_pinned

    def promote(self, name: str, number: int) -> None:
        # Both versions count as ours while the alias moves, so a crash cannot look like a pin.
        before = self.champion(name)
        moving = f"{number} {before.number}" if before else str(number)
        self.client.set_registered_model_tag(name, PROMOTED_TAG, moving)
        self.client.set_registered_model_alias(name, CHAMPION, str(number))
        self.client.set_registered_model_tag(name, PROMOTED_TAG, str(number))

    def location(self, name: str, number: int) -> str:
        """Return the URI of a version's files."""
        if self.is_remote:
            return self.client.get_model_version_download_uri(name, str(number))
        query = (
            "select coalesce(storage_location, source) from model_versions "
            "where name = :name and version = :number"
        )
        [[[location]]] = select(self._own_file(), query, name=name, number=number)
        return location

    def folder_of(self, name: str, number: int) -> Path:
        """Return a version's files, which every machine of a cluster sees in the site."""
        return Path(url2pathname(urlparse(self.location(name, number)).path))

    def saved(self, name: str, number: int) -> Path:
        """Return the folder that a version saved itself to."""
        return self.folder_of(name, number) / "artifacts" / "forecaster"
