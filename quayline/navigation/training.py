"""Training the navigation model on a bounded sample of the tracks up to a cutoff."""

from collections.abc import Callable
from dataclasses import asdict, replace
from datetime import date

import pandas as pd

from models.navigation.model import PAPER_METHOD
from models.navigation.race import FEWEST_MINUTES, FEWEST_SHIPS, race
from models.navigation.ship_types import type_names
from models.navigation.stops import MINUTE, join_spells
from models.navigation.study import Options
from quayline.datasets.navigation import APPROACHES, SPELLS
from quayline.digests import row_digests
from quayline.moment import current_moment
from quayline.navigation.days import as_tracks, ship_tracks
from quayline.navigation.parts import read
from quayline.navigation.plots import patterns_png
from quayline.site import Site
from quayline.tracks import cleaning_findings, day_bounds, read_particulars
from quayline.training import NO_DATA, Lesson, Trained, Training, learn

MODEL = "navigation"
MOST_DAYS, MOST_MINUTES = 366, 1_000_000


def train(
    site: Site,
    month_ends: pd.Timestamp,
    *,
    only_if_due: bool = False,
    report: Callable[[str], object] = lambda step: None,
) -> Training:
    days = cleaning_findings(site)
    if days.empty:
        return NO_DATA
    as_of = current_moment(site).as_of
    cutoff = min(month_ends, as_of).tz_convert("UTC")
    if cutoff < as_of:
        days = days[[day_bounds(site, day)[1] <= cutoff for day in days["day"]]]
    days = days[days["track_minutes"] > 0].tail(MOST_DAYS)
    total = days["track_minutes"].sum()
    shortage = Training(
        f"Not trained: it takes {FEWEST_MINUTES:,} track minutes of {FEWEST_SHIPS} ships or more. "
        "Rules of speed and swing stand in."
    )
    if total < FEWEST_MINUTES or _ships_in(site, list(days["day"])) < FEWEST_SHIPS:
        return shortage
    settings = site.settings.navigation
    options = Options(settings.history_minutes, settings.hidden_units, settings.patterns)

    def fit() -> Trained:
        spells = {day: read(site, SPELLS, [day]) for day in days["day"]}
        minutes, stops = _sample(site, spells), join_spells(pd.concat(spells.values()))
        ships, approaches = read_particulars(site, max(spells)), read(site, APPROACHES)
        types = type_names(ships["ship_type"]).set_axis(ships["mmsi"])
        known = approaches[approaches["ended_at"] <= cutoff]
        result = race(minutes, stops, types, known, options, report)
        paper = replace(result.navigator, pattern_method=PAPER_METHOD, type_classifier=None)
        shown = paper.describe(minutes.head(MOST_MINUTES // 3), stops)
        return Trained(
            {MODEL: result.navigator, f"{MODEL}_{PAPER_METHOD}": paper},
            result.scores,
            pd.DataFrame(),
            patterns_png(shown, is_simulated=site.settings.site.simulated),
            methods={MODEL: result.methods},
        )

    outcomes = days[["day", "digest"]].astype(str)
    lesson = Lesson(MODEL, as_of, cutoff, asdict(options), outcomes, total)
    return learn(site, lesson, fit, only_if_due=only_if_due)


def _ships_in(site: Site, days: list[date]) -> int:
    """Count the ships that have tracks, but no further than it takes to know there are enough."""
    ships: set[int] = set()
    while days and len(ships) < FEWEST_SHIPS:
        ships.update(read(site, SPELLS, [days.pop()])["mmsi"])
    return len(ships)


def _sample(site: Site, spells: dict[date, pd.DataFrame]) -> pd.DataFrame:
    """Take each ship's newest day, then each one's next, so that many ships are learned from."""
    rows = pd.concat(spells, names=["day"])
    lengths = (rows["ended_at"] - rows["started_at"]) / MINUTE + 1
    ship_days = lengths.groupby(["day", rows["mmsi"]]).sum().reset_index(name="minutes")
    ship_days["age"] = ship_days.groupby("mmsi").cumcount(ascending=False)
    # An MMSI begins with its flag, so its order would take one country's ships first.
    ship_days["lot"] = row_digests(ship_days[["mmsi"]])
    ship_days = ship_days.sort_values(["age", "lot"])
    taken = ship_days[ship_days["minutes"].cumsum() <= MOST_MINUTES].groupby("day")["mmsi"]
    return as_tracks(site, pd.concat(ship_tracks(site, day, list(own)) for day, own in taken))
