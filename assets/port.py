"""The joins between domains: the berth outlook and rail connections."""

from typing import Any

import dagster as dg

from assets.domain import Domain, Months
from assets.metadata import result
from assets.resources import Port
from quayline.datasets.port import (
    BERTHS,
    CHANCE_OUTCOMES,
    ISSUED_BERTH_OUTLOOKS,
    ISSUED_RAIL_CONNECTIONS,
)
from quayline.port import berths, connections
from quayline.port.summary import summarize_port
from quayline.scoring import NOTHING_TO_FORECAST, Issue

SHOWN: dict[str, Any] = {"group_name": "port", "kinds": {"python", "parquet"}}


def _result(port: Port, issued: Issue) -> dg.MaterializeResult:
    is_idle = issued is NOTHING_TO_FORECAST
    return result(port.site, issued.summary, issued.forecasts, is_idle=is_idle)


@dg.asset(deps=["handling_features", "handling_forecasts"], **SHOWN)
def berth_outlook(port: Port) -> dg.MaterializeResult:
    """Each berth's capacity, and each open call's likely departure and chance of overrunning."""
    return _result(port, berths.look_ahead(port.site))


@dg.asset(deps=["connection_features", "rail_forecasts"], **SHOWN)
def rail_connections(port: Port) -> dg.MaterializeResult:
    """Each booked box's chance of not being released before its train leaves."""
    return _result(port, connections.look_ahead(port.site))


def domain(months: Months) -> Domain:
    writers = {
        BERTHS.name: [berth_outlook],
        ISSUED_BERTH_OUTLOOKS.name: [berth_outlook],
        ISSUED_RAIL_CONNECTIONS.name: [rail_connections],
        CHANCE_OUTCOMES.name: [berth_outlook, rail_connections],
    }
    return Domain([berth_outlook, rail_connections], writers, summarize_port)
