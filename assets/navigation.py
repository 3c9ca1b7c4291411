"""The assets of navigation patterns, port calls and emissions."""

from typing import Any

import dagster as dg

from assets.domain import Domain, Months
from assets.forecasts import champion_of, model_asset, shared_writers
from assets.metadata import IDLE, PREVIEW_ROWS, ROW_COUNT, headline, table
from assets.resources import Port
from quayline.datasets import navigation as datasets
from quayline.lake import Dataset, Lake
from quayline.moment import current_moment
from quayline.navigation.calls import update_calls, update_stops
from quayline.navigation.emissions import update_emissions
from quayline.navigation.parts import count, parts, read
from quayline.navigation.states import update_states
from quayline.navigation.summary import summarize_navigation
from quayline.navigation.training import MODEL, train
from quayline.navigation.zones_file import PROPOSAL_FILE, ZONES_FILE, write_proposal
from quayline.site import Site
from quayline.tracks import track_days

_SHARED: dict[str, Any] = {"group_name": MODEL, "kinds": {"parquet"}}
_UNCHANGED = "Nothing has changed."


def _is_idle(site: Site) -> bool:
    """Whether there are no tracks, and nothing that was made of earlier ones."""
    return not parts(site, datasets.STOPS)


def _idle() -> dg.MaterializeResult:
    return dg.MaterializeResult(metadata={IDLE: "No tracks.", ROW_COUNT: 0})


def _result(site: Site, dataset: Dataset, summary: str) -> dg.MaterializeResult:
    newest = Lake(site).head(dataset, reversed(parts(site, dataset)), PREVIEW_ROWS)
    shown = {ROW_COUNT: count(site, dataset), "preview": table(newest)}
    return dg.MaterializeResult(metadata=headline(site, summary) | shown)


@dg.asset(deps=["ais_tracks"], **_SHARED)
def vessel_stops(port: Port) -> dg.MaterializeResult:
    """Finds where and when ships lay stopped, going through only the days that have changed."""
    site = port.site
    if _is_idle(site) and not track_days(site):
        return _idle()
    days = update_stops(site)
    summary = f"{count(site, datasets.STOPS):,} stops, with {len(days):,} days gone through."
    return _result(site, datasets.STOPS, summary if days else _UNCHANGED)


@dg.asset(deps=[vessel_stops], **_SHARED)
def port_calls(port: Port) -> dg.MaterializeResult:
    """Chains stops into port calls, by the site's zones or else by those that it proposes."""
    site = port.site
    if _is_idle(site):
        return _idle()
    summary = _UNCHANGED
    if update_calls(site):
        summary = f"{count(site, datasets.PORT_CALLS):,} port calls."
    zones = read(site, datasets.PORT_ZONES)
    is_due = zones["is_proposed"].any() and not current_moment(site).is_replay
    if is_due and not write_proposal(site.root / PROPOSAL_FILE, zones):
        summary += f" {PROPOSAL_FILE} was edited: it counts once it is renamed {ZONES_FILE}."
    return _result(site, datasets.PORT_CALLS, summary)


@dg.asset(deps=[port_calls, "fleet_features"], **_SHARED)
def emissions(port: Port) -> dg.MaterializeResult:
    """Estimates each ship's fuel, CO2, NOx, SO2 and particles, by hour and phase."""
    site = port.site
    if _is_idle(site):
        return _idle()
    days = update_emissions(site)
    return _result(
        site, datasets.EMISSIONS, f"{len(days):,} days estimated." if days else _UNCHANGED
    )


def domain(months: Months) -> Domain:
    model = model_asset(
        MODEL,
        train,
        months,
        description="Races the methods for patterns, status and ship type, and finds routes.",
        deps=[port_calls],
    )

    @dg.asset(deps=[port_calls, champion_of(model)], **_SHARED)
    def vessel_states(port: Port) -> dg.MaterializeResult:
        """Gives recent minutes a pattern and status, ships a type, and calls a route."""
        site = port.site
        if _is_idle(site):
            return _idle()
        done = update_states(site, current_moment(site).as_of)
        source = f"version {done.version.number}" if done.version else "rules"
        summary = f"{len(done.days):,} days described by {source}." if done.days else _UNCHANGED
        return _result(site, datasets.VESSEL_STATES, summary)

    written = {
        port_calls: (datasets.PORT_STAYS, datasets.PORT_ZONES),
        emissions: (datasets.FLEET,),
        vessel_states: (datasets.INFERRED_TYPES, datasets.CALL_ROUTES, datasets.ROUTES),
    }
    writers = {dataset.name: [asset] for asset, own in written.items() for dataset in own}
    return Domain(
        [vessel_stops, port_calls, emissions, model, vessel_states],
        {**writers, **shared_writers([model])},
        summarize_navigation,
    )
