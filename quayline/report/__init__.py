"""`reports/index.html`: one page, made from the published warehouse alone, that fetches nothing."""

from quayline.files import replacing
from quayline.report.html import render
from quayline.report.marts import Marts
from quayline.report.parts import Section
from quayline.report.sections import (
    berths,
    cranes,
    health,
    models,
    performance,
    ships,
    trains,
    yard,
)
from quayline.site import Site
from quayline.sql import connect

_SECTIONS = (berths, yard, trains, ships, performance, cranes, models, health)


def write_report(site: Site) -> list[Section]:
    """Replace the site's report, whole or not at all, and return what it shows."""
    with connect(site.timezone, site.warehouse) as connection:
        marts = Marts(connection)
        sections = [module.section(marts) for module in _SECTIONS]
        page = render(marts, sections)
    with replacing(site.report) as draft:
        draft.write_text(page, encoding="utf-8")
    return sections
