"""Trains: how late each will be, and how long an incident delays it."""

from assets.domain import Domain, Months
from assets.forecasts import (
    champion_of,
    forecast_assets,
    forecasts_asset,
    model_asset,
    shared_writers,
)
from quayline.forecast_training import train
from quayline.rail import arrivals_of, estimate_incidents, incidents_of, summarize_trains


def domain(months: Months) -> Domain:
    arrival_model, arrivals = forecast_assets(
        "rail", arrivals_of, months, what="a train's minutes late"
    )
    incident_model = model_asset(
        "rail_incidents",
        lambda site, month_ends, **options: train(site, incidents_of(site), month_ends, **options),
        months,
        description="Races the methods for an incident's minutes of delay.",
        deps=["rail_incidents_features"],
    )
    estimates = forecasts_asset(
        "rail_incidents",
        estimate_incidents,
        description="The champion's estimate of each incident's minutes of delay, made once.",
        deps=["rail_incidents_features", champion_of(incident_model)],
    )
    models, forecasts = [arrival_model, incident_model], [arrivals, estimates]
    return Domain([*models, *forecasts], shared_writers(models, forecasts), summarize_trains)
