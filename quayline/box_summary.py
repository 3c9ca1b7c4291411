"""Container visits in a few lines, with whatever keeps boxes out of the dwell figures."""

from quayline.site import Site
from quayline.sql import query

MOST_NAMED = 3
_VISITS = """
select count(*) as visits, count(*) filter (counts_for_dwell) as imports,
    count(*) filter (state = 'lost') as lost
from fct_container_visits
where state <> 'announced'
"""
_UNKNOWN_CATEGORIES = """
select category as name, count(*) as rows
from fct_container_visits
where category not in ('import', 'export', 'transhipment')
group by all
order by rows desc, name
"""
_PLACES = """
select location as name, is_here, count(*) as rows
from fct_container_events
where location is not null
group by all
order by rows desc, name
"""


def summarize_boxes(site: Site) -> list[str]:
    lines, [found] = [], query(site, _VISITS).to_pylist()
    if found["visits"]:
        lines.append(
            f"Boxes: {found['visits']:,} visits, of which {found['imports']:,} are full imports "
            f"and {found['lost']:,} are lost."
        )
    if unknown := query(site, _UNKNOWN_CATEGORIES).to_pylist():
        lines.append(
            f"Boxes of these categories are not taken for imports: {_listed(unknown)}. "
            "If they are, translate the word with `select`."
        )
    places = query(site, _PLACES).to_pylist()
    if elsewhere := [place for place in places if not place["is_here"]]:
        lines.append(
            f"Events at other places do not count: {_listed(elsewhere)}. "
            "[edi] places adds names for this port."
        )
    elif len(places) > 1 and not (site.settings.site.unlocode or site.settings.edi.places):
        lines.append(
            f"Events at {len(places):,} places all count as this port's: {_listed(places)}. "
            "Set [site] unlocode."
        )
    return lines


def _listed(counted: list[dict]) -> str:
    named = [f"{own['name'][:40]!r} ({own['rows']:,})" for own in counted[:MOST_NAMED]]
    return ", ".join(named) + " and more" * (len(counted) > MOST_NAMED)
