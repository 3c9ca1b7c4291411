"""The crane's lines at the end of a run, from the published warehouse."""

from quayline.site import Site
from quayline.sql import query

_SETTLED = """
select controller, count(settle_seconds) as settled, count(*) as moves, avg(settle_seconds) as mean
from fct_crane_trials
where scenario = 'calm' and controller in ('fuzzy', 'lqr', 'zvd')
group by controller
order by controller
"""


def summarize_cranes(site: Site) -> list[str]:
    lines = []
    if files := query(site, "select distinct lookup_file from fct_crane_surface")[0].to_pylist():
        folder = (site.root / files[0]).parent
        lines.append(f"Cranes: {len(files):,} fitted, with look-up tables in {folder}")
    outcomes = [
        f"{row['controller']} {row['settled']} of {row['moves']}"
        + (f" (mean {row['mean']:.1f} s)" if row["settled"] else "")
        for row in query(site, _SETTLED).to_pylist()
    ]
    if outcomes:
        lines.append(f"Simulated anti-sway moves that settle in calm: {', '.join(outcomes)}.")
    return lines
