"""The vessel calls in a few lines, for the end of a run."""

from datetime import timedelta

from quayline.site import Site
from quayline.sql import query

OLD_AFTER = timedelta(days=2)


def summarize_calls(site: Site) -> list[str]:
    states = query(
        site, "select state, count(*) as n from fct_vessel_calls group by 1 order by 2 desc"
    )
    counts = {row["state"]: row["n"] for row in states.to_pylist()}
    if not counts:
        return []
    listed = ", ".join(f"{n:,} {state.replace('_', ' ')}" for state, n in counts.items())
    lines = [f"Calls: {listed}."]
    as_of = query(site, "select as_of from dim_site")[0][0].as_py()
    newest = query(site, "select max(greatest(berthed_at, unberthed_at)) from fct_vessel_calls")
    latest = newest[0][0].as_py()
    if latest and as_of - latest > OLD_AFTER:
        days = (as_of - latest).days
        lines.append(f"The data is old: it ends on {latest:%Y-%m-%d}, {days:,} days ago.")
    if "planned" not in counts:
        lines.append("Nothing is planned. To forecast from a past moment, use --as-of.")
    return lines
