"""Keeping a site's stops, zones and port calls up to date."""

from collections.abc import Iterator
from datetime import date

import pandas as pd
import shapely

from models.navigation.port_calls import cut_sightings, find_calls, locate, place_stops
from models.navigation.routes import LEAD_DEG, approach_periods, trace_approaches
from models.navigation.stops import cut_spells, join_spells
from models.navigation.zones import port_area, propose_zones
from quayline.datasets.navigation import (
    APPROACHES,
    PORT_CALLS,
    PORT_STAYS,
    PORT_ZONES,
    SIGHTINGS,
    SPELLS,
    STOPS,
    WAYPOINTS,
)
from quayline.digests import digest
from quayline.navigation.days import DAY, StopsByDay, day_tracks
from quayline.navigation.parts import Frames, parts, read, refresh, refresh_whole
from quayline.navigation.zones_file import ZONES_FILE, read_zones
from quayline.site import Site
from quayline.tracks import track_days

MOST_APPROACHES = 2_000
MINUTES_BETWEEN_WAYPOINTS = 2


def update_stops(site: Site) -> list[date]:
    """Return the days whose tracks were gone through."""
    made = refresh(
        site,
        [SPELLS],
        track_days(site),
        lambda day: ([cut_spells(minutes)] for minutes in day_tracks(site, day)),
    )
    refresh_whole(site, [STOPS], parts(site, SPELLS), lambda: [join_spells(read(site, SPELLS))])
    return made


def update_calls(site: Site) -> bool:
    """Return whether anything had changed."""
    path = site.root / ZONES_FILE
    drawn = path.read_bytes() if path.exists() else None

    def make() -> Frames:
        stops = read(site, STOPS)
        zones = propose_zones(stops) if drawn is None else read_zones(path)
        # The outlines that are published are those that are used, to the last digit.
        outlines = shapely.to_wkt(zones["geometry"].to_numpy(), rounding_precision=7)
        zones = zones.assign(outline=outlines, is_proposed=drawn is None)
        area = area_of(zones)
        stops = place_stops(stops, zones, area)
        _update_sightings(site, StopsByDay(site, stops), area)
        calls, stays = find_calls(read(site, SIGHTINGS), stops)
        return zones, calls, stays, _approaches(site, calls)

    datasets = [PORT_ZONES, PORT_CALLS, PORT_STAYS, APPROACHES]
    return refresh_whole(site, datasets, (parts(site, STOPS), drawn), make)


def area_of(zones: pd.DataFrame) -> shapely.Geometry:
    """Return the port's waters, from rows of ``PORT_ZONES``."""
    shapes = shapely.make_valid(shapely.from_wkt(zones["outline"].to_numpy(object)))
    return port_area(zones.assign(geometry=shapes))


def _update_sightings(site: Site, stops: StopsByDay, area: shapely.Geometry) -> None:
    offing = area.buffer(LEAD_DEG)
    shapely.prepare(offing)

    def make(day: date) -> Iterator[Frames]:
        for minutes in day_tracks(site, day):
            located = locate(minutes, stops.on(day), area)
            is_sampled = located["minute_at"].dt.minute % MINUTES_BETWEEN_WAYPOINTS == 0
            moving = located[is_sampled & ~located["is_stopped"]]
            is_near = shapely.intersects_xy(offing, moving["longitude"], moving["latitude"])
            yield cut_sightings(located), moving[is_near]

    stays, outline = stops.digests(["kind", "is_in_port"]), digest(area.wkb)
    inputs = {day: (own, stays.get(day), outline) for day, own in track_days(site).items()}
    refresh(site, [SIGHTINGS, WAYPOINTS], inputs, make)


def _approaches(site: Site, calls: pd.DataFrame) -> pd.DataFrame:
    """Trace the newest calls only, so that a night's work does not grow with the history."""
    periods = approach_periods(calls).sort_values("started_at", kind="stable")
    periods = periods.tail(MOST_APPROACHES).sort_index()
    ends = (periods[end].dt.tz_convert(site.timezone).dt.date for end in ("started_at", "ended_at"))
    days = {
        first + later * DAY
        for first, last in set(zip(*ends, strict=True))
        for later in range((last - first).days + 1)
    }
    return trace_approaches(read(site, WAYPOINTS, days), periods)
