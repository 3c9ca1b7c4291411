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
_PLACES = """
select location, is_here, count(*) as events
from fct_container_events
where location is not null
group by all
order by events desc, location
"""


def summarize_boxes(site: Site) -> list[str]:
    lines, [found] = [], query(site, _VISITS).to_pylist()
    if found["visits"]:
        lines.append(
            f"Boxes: {found['visits']:,} visits, of which {found['imports']:,} are full imports "
            f"and {found['lost']:,} are lost."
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


def _listed(places: list[dict]) -> str:
    named = [f"{own['location'][:40]!r} ({own['events']:,})" for own in places[:MOST_NAMED]]
    return ", ".join(named) + " and more" * (len(places) > MOST_NAMED)
