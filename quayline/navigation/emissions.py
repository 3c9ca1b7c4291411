"""Keeping a site's fleet and emissions up to date."""

from collections.abc import Iterator
from datetime import date

import pandas as pd

from models.navigation.emissions import Rules, emissions, passage_activity, stay_activity
from models.navigation.fleet import describe_fleet
from models.navigation.port_calls import locate
from quayline.datasets.ais import AIS_SHIP_DAYS
from quayline.datasets.navigation import EMISSIONS, FLEET, PORT_STAYS, PORT_ZONES
from quayline.digests import digest, row_digests
from quayline.lake import Lake
from quayline.navigation.calls import area_of
from quayline.navigation.days import StopsByDay, day_tracks
from quayline.navigation.parts import (
    Frames,
    parts,
    read,
    refresh,
    refresh_whole,
)
from quayline.site import Site
from quayline.tracks import day_bounds, read_particulars, track_days


def update_emissions(site: Site) -> list[date]:
    """Return the days that were estimated again."""
    settings, known = site.settings.navigation, Lake(site).features("fleet_features")
    rules = Rules(settings.sulphur_percent, settings.nox_control_area)
    made = []

    def make() -> Frames:
        register, callers = (known[known["source"] == own] for own in ("register", "terminal_call"))
        fleet = describe_fleet(read_particulars(site), register, callers, settings.default_fuel)
        made.extend(_update_days(site, fleet, rules))
        return [fleet]

    inputs = parts(site, PORT_STAYS), row_digests(known).sum(), settings.default_fuel, rules
    refresh_whole(site, [FLEET], inputs, make)
    return made


def _update_days(site: Site, fleet: pd.DataFrame, rules: Rules) -> list[date]:
    stops, area = StopsByDay(site, read(site, PORT_STAYS)), area_of(read(site, PORT_ZONES))

    def make(day: date) -> Iterator[Frames]:
        start, end = day_bounds(site, day)
        passages = [
            passage_activity(locate(minutes, stops.on(day), area), fleet, start)
            for minutes in day_tracks(site, day)
        ]
        activity = pd.concat([stay_activity(stops.on(day), start, end), *passages])
        yield [emissions(activity, fleet, rules)]

    # A ship's new name or length changes no day unless it changes an estimate.
    particulars = row_digests(fleet.drop(columns=["imo", "vessel_name", "length_m"]))
    particulars = particulars.set_axis(fleet["mmsi"])
    heard = read(site, AIS_SHIP_DAYS)
    ships = heard["mmsi"].map(particulars).groupby(heard["day"]).sum().to_dict()
    stops.stops["ship"] = stops.stops["mmsi"].map(particulars)
    tracks, stays = track_days(site), stops.digests(["kind", "is_in_port", "ship"])
    shared = digest(area.wkb, rules, site.timezone)
    inputs = {
        day: (tracks.get(day), stays.get(day), ships.get(day), shared)
        for day in sorted({*tracks, *stays})
    }
    return refresh(site, [EMISSIONS], inputs, make)
