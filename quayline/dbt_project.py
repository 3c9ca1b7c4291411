"""The site's working copy of the dbt project.

dbt writes beside its project, and the package must stay untouched. A copy inside the site also
lets the SQL reach the lake by relative paths, so the site's own path is never written into it.
"""

import hashlib
import json
import os
import shutil
import subprocess
import sysconfig
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from importlib.metadata import version
from pathlib import Path

import pandas as pd

from quayline.datasets import DATASETS, RUN, plain_settings
from quayline.errors import QuaylineError
from quayline.files import bundled, locked
from quayline.lake import Lake
from quayline.site import Site

LAUNCHER = Path(sysconfig.get_path("scripts")) / "quayline-dbt"


def _sources() -> str:
    """Declare every dataset to dbt: in the source `store` if it is kept, else in `work`."""
    homes = {"store": "../../store/lake", "work": "../lake"}
    sources = [
        {
            "name": source,
            "config": {
                "meta": {
                    "external_location": f"read_parquet('{home}/{{name}}/*.parquet', "
                    "union_by_name = true)"
                }
            },
            "tables": [{"name": d.name} for d in DATASETS if d.is_kept == (source == "store")],
        }
        for source, home in homes.items()
    ]
    return json.dumps({"sources": sources}, indent=2)


@dataclass(frozen=True)
class DbtProject:
    site: Site

    @property
    def folder(self) -> Path:
        return self.site.work / "dbt"

    @property
    def manifest(self) -> Path:
        return self.folder / "target" / "manifest.json"

    @property
    def database(self) -> Path:
        return self.site.work / "working.duckdb"

    def prepare(self) -> None:
        """Copy and parse the project, unless the copy is current."""
        self.site.make_folders()
        source, stamp = bundled("dbt"), self.folder / "source.sha256"
        digest = hashlib.sha256(f"{self.folder} {version('dbt-core')} {_sources()}".encode())
        for path in sorted(filter(Path.is_file, source.rglob("*"))):
            digest.update(path.name.encode() + path.read_bytes())
        with locked(self.site.work / "prepare.lock"):
            if stamp.exists() and stamp.read_text() == digest.hexdigest():
                return
            # Tables of models that no longer exist must not reach the warehouse.
            for stale in self.site.work.glob(f"{self.database.name}*"):
                stale.unlink()
            shutil.rmtree(self.folder, ignore_errors=True)
            shutil.copytree(source, self.folder, copy_function=shutil.copyfile)
            (self.folder / "models" / "sources.yml").write_text(_sources())
            self.invoke("parse")
            stamp.write_text(digest.hexdigest())

    def invoke(self, *arguments: str) -> str:
        # DBT_ variables meant for the user's other projects would send this one astray.
        own = {name: value for name, value in os.environ.items() if not name.startswith("DBT_")}
        done = subprocess.run(
            [LAUNCHER, *arguments], cwd=self.folder, env=own, capture_output=True, text=True
        )
        if done.returncode:
            raise QuaylineError(f"dbt {arguments[0]} failed:\n{done.stdout}{done.stderr}")
        return done.stdout

    def write_sources(self, as_of: datetime, *, is_replay: bool) -> None:
        """Give every source a typed table, and the models the run's moment and settings."""
        site = self.site.settings.site
        run = {
            "as_of": as_of,
            "is_replay": is_replay,
            "site_name": site.name,
            "timezone": site.timezone,
            "country": site.country,
            "unlocode": site.unlocode,
            "is_simulated": site.simulated,
        } | plain_settings(self.site.settings)
        lake = Lake(self.site)
        lake.declare(DATASETS)
        lake.write(RUN, "run", pd.DataFrame([run]))

    @contextmanager
    def building(self, models: Iterable[str]) -> Iterator[None]:
        """Mark models as unfinished until the block ends well. Publishing waits for them."""
        self._marks.mkdir(exist_ok=True)
        marks = [self._marks / model for model in models]
        for mark in marks:
            mark.touch()
        yield
        for mark in marks:
            mark.unlink(missing_ok=True)

    def unfinished(self) -> list[str]:
        return sorted(mark.name for mark in self._marks.glob("*"))

    @property
    def _marks(self) -> Path:
        return self.folder / "unfinished"
