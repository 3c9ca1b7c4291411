"""Import dwell time: the model, each night's forecasts, and the curves that the yard plans with."""

import dagster as dg

from assets.domain import Domain, Months
from assets.forecasts import champion_of, forecasts_asset, model_asset, shared_writers
from assets.metadata import IDLE, ROW_COUNT, SUMMARY
from assets.resources import Port
from quayline import dwell
from quayline.box_summary import summarize_boxes
from quayline.datasets.dwell import ISSUED_DWELL_FORECASTS


def domain(months: Months) -> Domain:
    inputs = [dwell.FEATURES, "text_codes"]
    model = model_asset(
        dwell.NAME,
        dwell.train,
        months,
        description="Races the methods for the hours until an import box leaves, in each state.",
        deps=inputs,
    )
    forecasts = forecasts_asset(
        dwell.NAME,
        dwell.issue,
        description="The champion's hours left for every import box in the yard, kept as issued.",
        deps=[*inputs, champion_of(model)],
    )

    @dg.asset(deps=[*inputs, champion_of(model)], group_name="dwell", kinds={"catboost", "parquet"})
    def dwell_curves(port: Port) -> dg.MaterializeResult:
        """Survival curves for the boxes here or announced, and for the two held-out periods."""
        counts = dwell.write_curves(port.site)
        listed = ", ".join(f"{count:,} {period}" for period, count in counts.items())
        summary = {SUMMARY: f"Curves: {listed}."} if counts else {IDLE: "No model yet."}
        return dg.MaterializeResult(metadata=summary | {ROW_COUNT: sum(counts.values())})

    writers = shared_writers([model]) | {ISSUED_DWELL_FORECASTS.name: [forecasts]}
    return Domain(
        [model, forecasts, dwell_curves],
        writers,
        lambda site: summarize_boxes(site) + dwell.summarize(site),
    )
