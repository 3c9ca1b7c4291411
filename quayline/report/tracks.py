"""What the map holds: zones, routes, and tracks thinned to a fixed number of points."""

import json
import math
import re
from typing import Any

from quayline.report.marts import Marts, Row, grouped

# The order in which a point names its pattern.
PATTERNS = ["still", "manoeuvring", "slow", "cruising", "fast", "turning"]
MOST_SHIPS = 1_000
MOST_POINTS = 120_000
# Any coarser, and a track would cut across the land. Older points go instead.
LONGEST_STEP_MINUTES = 4
REST_STEP_MINUTES = 15, 60
MOST_OUTLINE_POINTS = 20_000

_SHIPS = f"""
create temp table mapped_ships as
with heard as (
    select mmsi, max(minute_at) as last_at, count(*) filter (pattern != 'still') as moving,
        count(*) - moving as resting, count(crbm_pattern) > 0 as has_crbm
    from fct_vessel_states
    group by mmsi
)
select *, count(*) over () as ships
from heard
order by mmsi in (select mmsi from fct_port_calls) desc, last_at::date desc, moving desc, mmsi
limit {MOST_SHIPS}
"""
# A ship's hour of CO2 is shared among its points, by their phase's rate and the time they cover.
_POINTS = """
create temp table mapped_points as
with thinned as (
    select *, pattern = 'still' as is_still
    from fct_vessel_states semi join mapped_ships using (mmsi)
    where epoch_ms(minute_at) // 60000 % if(pattern = 'still', {rest_step}, {step}) = 0
        or (mmsi, minute_at) in (select mmsi, last_at from mapped_ships)
    order by minute_at desc, mmsi
    limit {most}
),
hourly as (
    select mmsi, hour_at, phase in ('berth', 'anchor') as is_stay, sum(co2_kg) as kg,
        sum(minutes) as minutes
    from fct_emissions semi join mapped_ships using (mmsi)
    where hour_at > (select min(minute_at) - interval 1 hour from thinned)
    group by all
),
rates as (
    select mmsi, hour_at, sum(kg) as hour_kg,
        any_value(kg / minutes) filter (is_stay) as stay_rate,
        any_value(kg / minutes) filter (not is_stay) as passage_rate
    from hourly
    group by all
),
weighed as (
    select thinned.*, hour_at, hour_kg, epoch_ms(minute_at::timestamp) // 60000 as minute,
        if(is_still, {rest_step} * coalesce(stay_rate, passage_rate),
            {step} * coalesce(passage_rate, stay_rate)) as weight
    from thinned
    left join rates on thinned.mmsi = rates.mmsi
        and hour_at = minute_at - to_minutes(minute(minute_at))
)
select mmsi, minute_at, minute, speed_knots, pattern, crbm_pattern,
    round(1e5 * (longitude - 360 * round((longitude - {meridian}) / 360)))::int as x,
    round(1e5 * latitude)::int as y,
    hour_kg * weight / nullif(sum(weight) over (partition by mmsi, hour_at), 0) as co2_kg
from weighed
"""
_PACKED = f"""
with packed as (
    select mmsi, minute_at, [
        minute - lag(minute, 1, 0) over ship, x - lag(x, 1, 0) over ship,
        y - lag(y, 1, 0) over ship, coalesce(try_cast(10 * speed_knots as int), 0),
        list_position({PATTERNS}, pattern) - 1,
        coalesce(list_position({PATTERNS}, crbm_pattern), 0) - 1, coalesce(co2_kg::bigint, 0)
    ] as point
    from mapped_points
    window ship as (partition by mmsi order by minute_at)
)
select mmsi, to_json(list(point order by minute_at)) from packed group by mmsi
"""
_NAMES = """
select mmsi, left(coalesce(vessel_name, mmsi::varchar), 40) as name,
    replace(ship_type, '_', ' ') as type
from mapped_ships left join dim_vessels using (mmsi)
order by vessel_name is null, name
"""
# The busy water, without the stray ship that a receiver hears from far away.
_BUSY = """
select quantile_disc(x / 1e5, [0.02, 0.98]) as x, quantile_disc(y / 1e5, [0.02, 0.98]) as y
from mapped_points
"""
_OUTLINES = """
from (select zone as name, kind, outline_wkt as wkt from dim_zones
    union all select route, 'route', line_wkt from dim_routes)
order by kind = 'port' desc, kind = 'route' desc, name
limit 500
"""


def _outlines(marts: Marts, meridian: float) -> list[Row]:
    """Return each ring or line of the zones and routes, thinned if they are too fine."""
    rings = [
        (name[:80], kind, [pair.split() for pair in ring.split(",")])
        for name, kind, wkt in marts.connection.sql(_OUTLINES).fetchall()
        for ring in re.findall(r"\(([^()]+)\)", wkt)[:20]
    ][:1_000]
    outlines = []
    for name, kind, pairs in rings:
        step = math.ceil(len(pairs) * len(rings) / MOST_OUTLINE_POINTS)
        kept = [*pairs[:-1:step], pairs[-1]]
        east = [float(pair[0]) for pair in kept]
        x = [round(lon - 360 * round((lon - meridian) / 360), 5) for lon in east]
        y = [round(float(pair[1]), 5) for pair in kept]
        outlines.append({"name": name, "kind": kind, "x": x, "y": y})
    return outlines


def _padded(values: list[float]) -> list[float]:
    margin = max(0.1 * (max(values) - min(values)), 0.01)
    return [min(values) - margin, max(values) + margin]


def map_data(marts: Marts) -> dict[str, Any] | None:
    marts.connection.execute(_SHIPS)
    heard = marts.one(
        """select any_value(ships) as ships, sum(moving) as moving, sum(resting) as resting,
        bool_or(has_crbm) as has_crbm from mapped_ships"""
    )
    if not heard["ships"]:
        return None
    step = min(math.ceil(heard["moving"] / (0.75 * MOST_POINTS)) or 1, LONGEST_STEP_MINUTES)
    rest_step = REST_STEP_MINUTES[heard["resting"] / REST_STEP_MINUTES[0] > 0.25 * MOST_POINTS]
    # Longitudes run on past 180 from here, so that a port by the date line stays in one piece.
    meridian = marts.one("select longitude from fct_vessel_states limit 1")["longitude"]
    marts.connection.execute(
        _POINTS.format(step=step, rest_step=rest_step, most=MOST_POINTS, meridian=meridian)
    )
    points = dict(marts.connection.sql(_PACKED).fetchall())
    ships = [ship for ship in marts.rows(_NAMES) if ship["mmsi"] in points]
    outlines = _outlines(marts, meridian)
    # The port limit if there is one, and else where the ships are.
    frames = grouped(outlines, "kind").get("port") or [marts.one(_BUSY)]
    return {
        "ships": [ship | {"points": json.loads(points[ship["mmsi"]])} for ship in ships],
        "shipsHeard": heard["ships"],
        "step": step,
        "patterns": PATTERNS,
        "hasEmissions": marts.one("select count(co2_kg) > 0 as known from mapped_points")["known"],
        "hasCrbm": heard["has_crbm"],
        "zones": [outline for outline in outlines if outline["kind"] != "route"],
        "routes": [outline for outline in outlines if outline["kind"] == "route"],
        "view": {side: _padded([v for frame in frames for v in frame[side]]) for side in "xy"},
    }
