"""Applying the champion to a site's latest tracks: states, ship types and routes."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import cache

import pandas as pd
import shapely

from models.navigation.model import Navigator
from models.navigation.routes import POINTS, Routes, shapes_of
from models.navigation.ship_types import HABITS, habit_sums
from models.navigation.windows import LONGEST_HISTORY
from quayline.datasets.navigation import (
    APPROACHES,
    CALL_ROUTES,
    INFERRED_TYPES,
    ROUTES,
    STOPS,
    VESSEL_STATES,
)
from quayline.datasets.types import NUMBER, WHOLE, schema
from quayline.lake import Dataset
from quayline.navigation.days import DAY, StopsByDay, day_tracks
from quayline.navigation.parts import Frames, parts, read, refresh, refresh_whole
from quayline.navigation.training import MODEL
from quayline.site import Site
from quayline.tracking import Tracking, Version
from quayline.tracks import day_bounds, track_days

HABIT_SUMS = Dataset("habit_sums", schema(mmsi=WHOLE, **dict.fromkeys(HABITS, NUMBER)), False)


@dataclass(frozen=True)
class Described:
    """The days that were described again, and by which version: none means the rules."""

    days: list[date]
    version: Version | None


def update_states(site: Site, as_of: pd.Timestamp) -> Described:
    tracks, tracking = track_days(site), Tracking(site)
    version = tracking.serving_at(MODEL, as_of) if tracks else None
    number, model = (version.number, version.run_id) if version else (None, None)
    last, kept = max(tracks, default=date.min), site.settings.navigation.state_days
    days = [day for day in tracks if (last - day).days < kept]
    made = []

    @cache
    def navigator() -> Navigator:
        return Navigator.load(tracking.saved(MODEL, number)) if number else Navigator()

    def make_types() -> Frames:
        stops = StopsByDay(site, read(site, STOPS))

        def describe(day: date) -> Iterator[Frames]:
            for minutes in day_tracks(site, day, LONGEST_HISTORY):
                states = navigator().describe(minutes, stops.on(day))
                states = states[states["minute_at"] >= day_bounds(site, day)[0]]
                patterns = states["pattern"].cat.codes.to_numpy()
                yield states.assign(model_version=number), habit_sums(states, patterns)

        own = stops.digests(["spread_m", "swing_deg", "settled_minutes"])
        inputs = {day: (tracks[day], tracks.get(day - DAY), own.get(day), model) for day in days}
        made.extend(refresh(site, [VESSEL_STATES, HABIT_SUMS], inputs, describe))
        return [navigator().infer_types(read(site, HABIT_SUMS))]

    def make_routes() -> Frames:
        approaches, routes = read(site, APPROACHES), navigator().routes
        calls = approaches[::POINTS].assign(route=routes.assign(shapes_of(approaches)))
        return calls, _route_rows(routes).assign(model_version=number)

    refresh_whole(site, [INFERRED_TYPES], (parts(site, STOPS), kept, model), make_types)
    refresh_whole(site, [CALL_ROUTES, ROUTES], (parts(site, APPROACHES), model), make_routes)
    return Described(made, version)


def _route_rows(routes: Routes) -> pd.DataFrame:
    lines = [shapely.LineString([place[::-1] for place in line]) for line in routes.lines]
    texts = [shapely.to_wkt(line, rounding_precision=5) for line in lines]
    return pd.DataFrame({"route": routes.names, "line": texts, "width_m": routes.widths_m})
