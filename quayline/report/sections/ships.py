"""What AIS shows: the map, waiting at anchor, and emissions."""

from quayline.report import figures, words
from quayline.report.figures import column
from quayline.report.marts import Marts, grouped
from quayline.report.parts import Alert, Card, Chart, Map, Section, Table, Tile, card
from quayline.report.tracks import map_data

LONG_WAIT_HOURS = 24
PHASES = {
    "berth": figures.INK,
    "anchor": figures.AMBER,
    "manoeuvring": figures.TEAL,
    "sea": figures.SKY,
}

_CALLS = """
select coalesce(vessel_name, mmsi::varchar) as "Ship", replace(state, '_', ' ') as "State",
    arrived_at as "Arrived", berth as "Berth", anchor_hours as "At anchor, h",
    berth_hours as "At berth, h", departed_at as "Departed"
from fct_port_calls
order by is_open desc, arrived_at desc, mmsi
"""
_AT_ANCHOR = """
select coalesce(calls.vessel_name, calls.mmsi::varchar) as ship, stays.hours,
    count(*) over () as ships, count(*) filter (stays.hours >= {long}) over () as long_waits,
    calls.last_seen_at
from fct_port_stays as stays join fct_port_calls as calls using (port_call_id)
where stays.is_open and stays.kind = 'anchorage' and calls.last_seen_at > as_of() - interval 1 day
order by stays.hours desc
"""
_IN_PORT = """
select count(*) filter (is_open) as ships, max(last_seen_at) as heard_at from fct_port_calls
"""
_EMISSIONS = """
select day, phase, sum(co2_kg) / 1000 as tonnes
from fct_emissions
where is_in_port and co2_kg is not null and day > (select max(day) - 60 from fct_emissions)
group by all
order by day
"""
_UNESTIMATED = """
select count(distinct mmsi) as ships, count(distinct mmsi) filter (co2_kg is null) as left_out
from fct_emissions
where is_in_port and day > (select max(day) - 60 from fct_emissions)
"""
_EMITTERS = """
select coalesce(vessel_name, mmsi::varchar) as "Ship", sum(minutes) / 60 as "In port, h",
    sum(co2_kg) / 1000 as "CO₂, t", sum(nox_kg) as "NOx, kg", sum(so2_kg) as "SO₂, kg"
from fct_emissions left join dim_vessels using (mmsi)
where is_in_port and co2_kg is not null and day > (select max(day) - 60 from fct_emissions)
group by mmsi, vessel_name
order by "CO₂, t" desc
"""


def _map(marts: Marts) -> Card:
    data = map_data(marts)
    note = "Where ships went, and how they moved."
    if data and not data["hasEmissions"]:
        note += " There is no CO₂ layer, since the ships' types or sizes are unknown."
    if data and data["step"] > 1:
        note += f" Tracks have a point every {data['step']} minutes."
    if data and len(data["ships"]) < data["shipsHeard"]:
        note += f" The map holds {len(data['ships']):,} of the {data['shipsHeard']:,} ships heard."
    return card("Map", note, Map(data) if data else None, is_wide=True)


def _emissions(marts: Marts) -> Card:
    by_phase = grouped(marts.rows(_EMISSIONS), "phase")
    bars = [
        {"type": "bar", "name": phase, "marker": {"color": colour}}
        | {"x": column(by_phase[phase], "day"), "y": column(by_phase[phase], "tonnes")}
        for phase, colour in PHASES.items()
        if phase in by_phase
    ]
    chart: Chart | None = figures.over_time(bars, "t of CO₂", barmode="stack") if bars else None
    note = "Estimates for each day, within the port limit."
    if (fleet := marts.one(_UNESTIMATED))["left_out"]:
        note += f" Too little is known of {fleet['left_out']:,} of the {fleet['ships']:,} ships."
    return card("Emissions in port", note, chart)


def section(marts: Marts) -> Section:
    anchored = marts.rows(_AT_ANCHOR.format(long=LONG_WAIT_HOURS), 3)
    alerts, glance = [], []
    # Where there is a log, it says who is in port.
    if "vessel_calls" not in marts.feeds and (port := marts.one(_IN_PORT))["heard_at"]:
        heard = f"as last heard, {words.day(port['heard_at'])} {port['heard_at']:%H:%M}"
        glance.append(Tile("Ships in port", words.number(port["ships"]), heard))
    if anchored:
        longest = f"the longest for {words.number(anchored[0]['hours'])} h"
        glance.append(Tile("At anchor", words.number(anchored[0]["ships"]), longest))
        if waits := anchored[0]["long_waits"]:
            names = (f"{row['ship']} ({row['hours']:,.0f} h)" for row in anchored[:waits])
            headline = f"{words.count(waits, 'ship')} at anchor for over {LONG_WAIT_HOURS} hours"
            alerts.append(Alert(headline, words.some(names, waits)))
    calls = Table("port_calls", "fct_port_calls", marts.excerpt(_CALLS))
    whole = dict.fromkeys(["NOx, kg", "SO₂, kg"], ",.0f")
    emitters = Table("emissions_by_ship", "fct_emissions", marts.excerpt(_EMITTERS), whole)
    return Section(
        "Ships",
        [
            _map(marts),
            _emissions(marts),
            card("Largest emitters", "Over the same days.", emitters),
            card("Port calls", "As AIS saw them, with ships in port first.", calls, is_wide=True),
        ],
        {
            ("ais",): "the map of tracks, port calls, waiting at anchor and emissions",
            ("vessels",): "each ship's own engine and fuel, for better estimates of emissions",
        },
        alerts,
        glance,
    )
