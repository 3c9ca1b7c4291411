"""Port calls and emissions in a few lines, for the end of a run."""

from quayline.navigation.zones_file import PROPOSAL_FILE, ZONES_FILE
from quayline.site import Site
from quayline.sql import query

_TOTALS = """
select
    (select count(*) from fct_port_calls) as calls,
    (select count(*) from fct_port_calls where is_open) as open,
    (select bool_or(is_proposed) from dim_zones) as is_proposed,
    sum(co2_kg) / 1000 as tonnes,
    sum(minutes)::double / 60 as hours,
    coalesce(sum(minutes) filter (co2_kg is null), 0)::double / 60 as unknown_hours
from fct_emissions
"""


def summarize_navigation(site: Site) -> list[str]:
    [total] = query(site, _TOTALS).to_pylist()
    if not total["hours"]:
        return []
    label = " (simulated)" if site.settings.site.simulated else ""
    lines = [f"Port calls in AIS{label}: {total['calls']:,}, of which {total['open']:,} open."]
    if total["is_proposed"]:
        lines.append(f"Their zones are a proposal: correct {PROPOSAL_FILE}, saved as {ZONES_FILE}.")
    elif total["is_proposed"] is False and not total["calls"]:
        lines.append(f"No ship stayed within {ZONES_FILE}. Is its longitude before its latitude?")
    if total["tonnes"] is None:
        return [*lines, "Emissions: none could be estimated; `not_estimated` says why."]
    return [
        *lines,
        f"Emissions{label}: {total['tonnes']:,.1f} t of CO2. Of {total['hours']:,.0f} ship hours, "
        f"{total['unknown_hours']:,.0f} could not be estimated.",
    ]
