"""The dbt project's SQL run straight in DuckDB, for studies that build it hundreds of times."""

from functools import cache

import duckdb
import jinja2
import pandas as pd

from quayline.files import bundled
from quayline.site import Site

PROJECT = bundled("dbt")


@cache
def _rendered(model: str) -> tuple[str, list[str], list[tuple[str, str]]]:
    """Return a model's SQL, and the models and sources that it reads."""
    refs, sources = [], []
    files = [*PROJECT.glob("macros/*.sql"), *PROJECT.glob(f"models/*/{model}.sql")]
    texts = (file.read_text(encoding="utf-8") for file in files)
    sql = jinja2.Template("".join(text for text in texts if "{% test " not in text)).render(
        ref=lambda name: refs.append(name) or name,
        source=lambda home, name: sources.append((home, name)) or name,
        config=lambda **options: "",
    )
    return sql, refs, sources


class Marts:
    """Builds a model when it is asked for, from a site's lake and from any tables given instead."""

    def __init__(self, site: Site, **given: pd.DataFrame) -> None:
        self.site, self.connection, self.built = site, duckdb.connect(), set(given)
        self.connection.execute("set TimeZone = 'UTC'")
        for name, rows in given.items():
            self.connection.from_df(rows).to_table(name)

    def build(self, model: str) -> None:
        if model in self.built:
            return
        sql, refs, sources = _rendered(model)
        for name in refs:
            self.build(name)
        for home, name in sources:
            folder = self.site.store if home == "store" else self.site.work
            files = str(folder / "lake" / name / "*.parquet")
            self.connection.read_parquet(files, union_by_name=True).to_view(name)
        self.connection.execute(f"create table {model} as {sql}")
        self.built.add(model)

    def __getitem__(self, model: str) -> pd.DataFrame:
        self.build(model)
        return self.connection.table(model).df()
