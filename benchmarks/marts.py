"""The dbt project's SQL run straight in DuckDB, for studies that build it hundreds of times."""

from functools import cache

import duckdb
import jinja2
import pandas as pd

from quayline.files import bundled
from quayline.site import Site
from quayline.sql import literal

PROJECT = bundled("dbt")


@cache
def _macros() -> jinja2.Template:
    texts = (file.read_text(encoding="utf-8") for file in PROJECT.glob("macros/*.sql"))
    # Tests and materializations are dbt's own additions to Jinja.
    return jinja2.Template("".join(text for text in texts if "{% macro " in text))


@cache
def _rendered(model: str) -> tuple[str, list[str], list[tuple[str, str]]]:
    """Return a model's SQL, and the models and sources that it reads."""
    refs, sources = [], []
    [file] = PROJECT.glob(f"models/*/{model}.sql")
    names: dict[str, object] = {
        "ref": lambda name: refs.append(name) or name,
        "source": lambda home, name: sources.append((home, name)) or name,
        "config": lambda **options: "",
    }
    macros = vars(_macros().make_module(names))
    sql = jinja2.Template(file.read_text(encoding="utf-8")).render(macros | names)
    return sql, refs, sources


class Marts:
    """Builds a model when it is asked for, from a site's lake and from any tables given instead."""

    def __init__(self, site: Site) -> None:
        self.site, self.connection = site, duckdb.connect()
        self.connection.execute("set TimeZone = 'UTC'")
        self.built: set[str] = set()

    def give(self, **tables: pd.DataFrame | str) -> None:
        """Put rows, or a query's, in place of models or sources. Nothing is built again for it."""
        for name, rows in tables.items():
            if isinstance(rows, pd.DataFrame):
                self.connection.register("given", rows)
                rows = "from given"
            self.connection.execute(f"create or replace table {name} as {rows}")
            self.built.add(name)

    def build(self, *models: str) -> None:
        """Build models anew, and whatever they rest on that is not there yet."""
        for model in models:
            sql, refs, sources = _rendered(model)
            for name in refs:
                if name not in self.built:
                    self.build(name)
            for home, name in sources:
                if name not in self.built:
                    lake = (self.site.store if home == "store" else self.site.work) / "lake"
                    files = literal(f"{lake}/{name}/*.parquet")
                    self.give(**{name: f"from read_parquet({files}, union_by_name = true)"})
            self.give(**{model: sql})

    def __getitem__(self, model: str) -> pd.DataFrame:
        self.build(model)
        return self.connection.table(model).df()
