"""What a run prints at its end, read from the warehouse that it published."""

from datetime import timedelta

from tabulate import tabulate

from quayline.site import Site
from quayline.sql import query

OLD_AFTER = timedelta(days=2)

_SCORES = """
select
    target,
    method || if(is_served, ' (served)', '') as method,
    max(value) filter (metric = 'validation_mae') as "validation MAE",
    max(value) filter (metric = 'mae') as "test MAE",
    max(value) filter (metric = 'coverage') as "in p10-p90",
    max(n) filter (metric = 'mae') as "test rows"
from fct_model_scores
where is_latest
group by all
order by target, "validation MAE"
"""


def summarize(site: Site) -> str:
    [run] = query(site, "from dim_site").to_pylist()
    lines = [""]
    scores = query(site, _SCORES).to_pylist()
    if scores:
        newest = query(site, "select max(model_version) from fct_model_scores where is_latest")
        title = f"Scores of version {newest[0][0]}"
        lines += [
            f"{title}, on simulated data:" if run["is_simulated"] else f"{title}:",
            tabulate(scores, "keys", floatfmt=("", "", ".2f", ".2f", ".0%"), intfmt=","),
            "",
        ]

    states = query(
        site, "select state, count(*) as n from fct_vessel_calls group by 1 order by 2 desc"
    )
    counts = {row["state"]: row["n"] for row in states.to_pylist()}
    if counts:
        listed = ", ".join(f"{n:,} {state.replace('_', ' ')}" for state, n in counts.items())
        lines.append(f"Calls: {listed}.")
        newest = query(site, "select max(greatest(berthed_at, unberthed_at)) from fct_vessel_calls")
        latest = newest[0][0].as_py()
        if latest and run["as_of"] - latest > OLD_AFTER:
            days = (run["as_of"] - latest).days
            lines.append(f"The data is old: it ends on {latest:%Y-%m-%d}, {days:,} days ago.")
        if "planned" not in counts:
            lines.append("Nothing is planned. To forecast from a past moment, use --as-of.")
    else:
        lines.append(f"There are no calls yet. Put files in {site.inbox / 'vessel_calls'}")
    if run["is_replay"]:
        lines.append(
            f"The warehouse shows {run['as_of']:%Y-%m-%d %H:%M %Z} until a run without --as-of."
        )
    return "\n".join([*lines, f"Warehouse: {site.warehouse}"])
