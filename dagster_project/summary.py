"""What a run prints at its end, read from the warehouse that it published."""

from collections.abc import Iterable
from itertools import groupby

from tabulate import tabulate

from assets.domain import Domain
from quayline.output import printable
from quayline.site import Site
from quayline.sql import query

_SCORES = """
select
    registered_model || ', version ' || model_version as title,
    target,
    method || if(is_served, ' (served)', '') as method,
    max(value) filter (metric = 'validation_mae') as "validation MAE",
    max(value) filter (metric = 'mae') as "test MAE",
    max(value) filter (metric = 'coverage') as "in p10-p90",
    max(value) filter (metric = 'balanced_accuracy') as "balanced accuracy",
    max(n) filter (metric in ('mae', 'balanced_accuracy')) as "test rows"
from fct_model_scores
where is_latest
group by all
having "test rows" is not null
order by title, target, "validation MAE", "test MAE", "balanced accuracy" desc
"""
_FORMATS = {"in p10-p90": ".0%", "balanced accuracy": ".3f"}


def _score_tables(site: Site, label: str) -> list[str]:
    lines = []
    for title, own in groupby(query(site, _SCORES).to_pylist(), lambda row: row.pop("title")):
        rows = list(own)
        shown = [name for name in rows[0] if any(row[name] is not None for row in rows)]
        cells = [[row[name] for name in shown] for row in rows]
        for row in cells:
            row[0] = printable(row[0])
        formats = [_FORMATS.get(name, ".2f") for name in shown]
        table = tabulate(cells, shown, floatfmt=formats, intfmt=",")
        lines += [f"Scores of {title}{label}:", table, ""]
    return lines


def summarize(site: Site, domains: Iterable[Domain]) -> str:
    [run] = query(site, "from dim_site").to_pylist()
    lines = ["", *_score_tables(site, ", on simulated data" if run["is_simulated"] else "")]
    lines += [printable(line) for domain in domains for line in domain.summarize(site)]
    if not len(query(site, "from fct_ingested_files limit 1")):
        lines.append(f"There is no data yet. Put files in the feeds' folders, under {site.inbox}")
    if run["is_replay"]:
        lines.append(
            f"The warehouse shows {run['as_of']:%Y-%m-%d %H:%M %Z} until a run without --as-of."
        )
    return "\n".join([*lines, f"Warehouse: {site.warehouse}"])
