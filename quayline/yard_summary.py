"""The yard simulations in a line, for the end of a run."""

from quayline.site import Site
from quayline.sql import query

NEAREST_TO_USUAL = """
    select * from fct_yard_simulations
    where scenario = 'base' and strategy in ('quayline', 'levelling', 'paper')
    qualify rank() over (order by abs(occupancy - 0.6), occupancy) = 1
"""


def summarize_yard(site: Site) -> list[str]:
    rows = {row["strategy"]: row for row in query(site, NEAREST_TO_USUAL).to_pylist()}
    if not rows:
        return []
    ours, levelling, paper = (
        rows[name]["relocations_per_pickup"] for name in ("quayline", "levelling", "paper")
    )
    data = ", on simulated data" if site.settings.site.simulated else ""
    return [
        f"Relocations per pick-up at {rows['quayline']['occupancy']:.0%} occupancy{data}: "
        f"{ours:.2f}, against {levelling:.2f} by levelling and {paper:.2f} by the paper's rule."
    ]
