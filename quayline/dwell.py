"""Dwell time between the lake and the registry: training, nightly forecasts, the yard's curves."""

from collections.abc import Callable

import pandas as pd

from models.dwell import served
from models.dwell.features import Place
from models.dwell.fit import Fit
from models.dwell.owners import pickups
from models.dwell.race import lesson, race, target
from models.dwell.served import ServedDwell
from models.dwell.stays import STATES, as_known, on_entering
from models.forecasting.race import TooLittleData
from quayline.bank import with_codes
from quayline.datasets.dwell import CURVE_PERIODS, DWELL_CURVES, ISSUED_DWELL_FORECASTS
from quayline.lake import Lake
from quayline.plots import backtest_png
from quayline.scoring import NOTHING_TO_FORECAST, Issue, keep_issued
from quayline.site import Site
from quayline.sql import query
from quayline.tracking import Tracking
from quayline.training import NO_DATA, Lesson, Trained, Training, learn

NAME = "dwell"
PAPER_NAME = "dwell_regression"
FEATURES = "dwell_features"


def train(
    site: Site,
    month_ends: pd.Timestamp,
    *,
    only_if_due: bool = False,
    report: Callable[[str], object] = lambda step: None,
) -> Training:
    """Race the methods on what was known at the month's end or, if that is to come, now."""
    visits = Lake(site).features(FEATURES)
    if visits.empty:
        return NO_DATA
    as_of = visits["as_of"].iloc[0]
    cutoff = min(month_ends, as_of).tz_convert("UTC")
    try:
        known = lesson(visits, cutoff)
    except TooLittleData as shortage:
        return Training(f"Not trained: {shortage}")
    place = Place(site.timezone, site.settings.site.country)

    def fit() -> Trained:
        result = race(with_codes(site, known), place, report)
        split, pairs = result.split, result.final.pairs
        periods = {
            "validation": (split.validation_starts, split.test_starts),
            "test": (split.test_starts, cutoff),
        }
        memory, plot = pickups(known, cutoff), b""
        if len(result.backtest):
            plot = backtest_png(result.backtest, is_simulated=site.settings.site.simulated)
        return Trained(
            {
                NAME: ServedDwell(result.final, site.timezone, memory, periods, result.held_out),
                PAPER_NAME: ServedDwell(result.final, site.timezone),
            },
            result.scores,
            result.backtest,
            plot,
            methods={
                NAME: {target(state): pair.survival.method for state, pair in pairs.items()},
                PAPER_NAME: {target(state): result.paper_method for state in pairs},
            },
        )

    finished = known.loc[known["out_at"].notna(), ["visit_id", "in_at", "out_at"]]
    total = (finished["out_at"] - finished["in_at"]).dt.total_seconds().sum() / 3600
    # Under another scheme, the owners' codes would mean nothing to the last model.
    options = vars(place) | {"industry_scheme": site.settings.coding.scheme("owner", place.country)}
    taught = Lesson(NAME, as_of, cutoff, options, finished, total)
    return learn(site, taught, fit, only_if_due=only_if_due)


def issue(site: Site) -> Issue:
    """Forecast every box in the yard from the run's moment."""
    visits = Lake(site).features(FEATURES)
    if visits.empty:
        return NOTHING_TO_FORECAST
    waiting, as_of = visits[visits["state"].isin(STATES)], visits["as_of"].iloc[0]
    if waiting.empty:
        return Issue("No forecasts: no import box is in the yard.")
    tracking = Tracking(site)
    if not (version := tracking.serving_at(NAME, as_of)):
        return Issue(f"No forecasts: {len(waiting):,} waiting for a trained model.")

    fit = served.load(tracking.saved(NAME, version.number)).fit
    rows, history = with_codes(site, waiting).assign(made_at=as_of), pickups(visits, as_of)
    made = rows.join([fit.forecast(rows, history), fit.explain(rows, history)])
    issued = keep_issued(site, NAME, version, as_of, made, ISSUED_DWELL_FORECASTS)
    shown = issued.forecasts.assign(entity_id=made["container_number"], target="hours_left")
    return Issue(issued.summary, version, shown)


def write_curves(site: Site) -> dict[str, int]:
    """Bring `dwell_curves` up to date with the serving model, and count each period's rows."""
    lake, tracking = Lake(site), Tracking(site)
    visits = lake.features(FEATURES)
    version = tracking.serving_at(NAME, visits["as_of"].iloc[0]) if len(visits) else None
    if not version:
        for period in CURVE_PERIODS:
            lake.remove(DWELL_CURVES, period)
        return {}

    def write(period: str, fits: dict[str, Fit], rows: pd.DataFrame, since: pd.Timestamp) -> None:
        history = pickups(visits, since)
        variants = [
            rows[["visit_id", "state", "made_at"]].assign(
                variant=variant, curve=list(fit.curves(rows, history)), point_hours=fit.points(rows)
            )
            for variant, fit in fits.items()
        ]
        made = pd.concat(variants).assign(period=period, model_version=version.number)
        lake.write(DWELL_CURVES, period, made)

    def versions(period: str) -> pd.Series:
        return lake.read(DWELL_CURVES, [period], ["model_version"])["model_version"]

    folder = tracking.saved(NAME, version.number)
    model = served.load(folder)
    for period, (starts, ends) in model.periods.items():
        if set(versions(period)) != {version.number}:
            known = as_known(visits, version.cutoff)
            inclusive = "both" if ends == version.cutoff else "left"
            came = with_codes(site, known[known["in_at"].between(starts, ends, inclusive)])
            rows = pd.concat([on_entering(came, state) for state in STATES], ignore_index=True)
            write(period, served.load_held_out(folder, period), rows, starts)

    as_of = visits["as_of"].iloc[0]
    rows = with_codes(site, visits[visits["out_at"].isna()])
    # An announced box is forecast as it will stand when its ship discharges it.
    made_at = rows["expected_at"].fillna(as_of)
    rows = rows.assign(made_at=made_at, in_at=rows["in_at"].fillna(made_at))
    write("current", {"served": model.fit}, rows, as_of)
    return {period: len(versions(period)) for period in CURVE_PERIODS}


def summarize(site: Site) -> list[str]:
    found = query(
        site,
        "select count(*) as boxes, count(*) filter (chance_past_free_time > 0.5) as late "
        "from fct_dwell_forecasts where is_current",
    ).to_pylist()[0]
    if not found["boxes"]:
        return []
    return [
        f"Dwell: {found['boxes']:,} boxes in the yard have a forecast; "
        f"{found['late']:,} are likely to pass their free time, or have."
    ]
