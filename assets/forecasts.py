"""The one factory for a forecast's training and scoring assets."""

from collections.abc import Callable
from typing import Any

import dagster as dg
import pandas as pd

from assets.metadata import PROGRESS, ROW_COUNT, SUMMARY, picture, table
from assets.resources import WHEN_DUE_TAG, Port
from models.forecasting.problem import Problem
from quayline.plots import forecasts_png
from quayline.scoring import issue
from quayline.site import Site
from quayline.tracking import Tracking, Version
from quayline.training import train

HEADLINE_METRICS = ["validation_mae", "mae", "rmse", "r2", "coverage"]
PREVIEWED = ["entity_id", "state", "target", "forecast", "p10", "p90"]


def forecast_assets(
    name: str,
    problem_of: Callable[[Site], Problem],
    months: dg.TimeWindowPartitionsDefinition,
    *,
    what: str,
) -> tuple[dg.AssetsDefinition, dg.AssetsDefinition]:
    """Return `<name>_model` and `<name>_forecasts`, which read dbt's `<name>_features`."""

    @dg.asset(
        name=f"{name}_model",
        description=f"Races the methods for {what} on what was known at the month's end, or now.",
        deps=[f"{name}_features"],
        partitions_def=months,
        group_name=name,
        kinds={"tensorflow", "catboost", "mlflow"},
    )
    def model(context: dg.AssetExecutionContext, port: Port) -> dg.MaterializeResult:
        site = port.site
        training = train(
            site,
            problem_of(site),
            pd.Timestamp(context.partition_time_window.end),
            only_if_due=context.run.tags.get(WHEN_DUE_TAG) == "true",
            report=lambda step: context.log.info(PROGRESS + step),
        )
        metadata = _about(site, training.summary, training.version)
        if training.result:
            scores = training.result.scores
            wide = scores.pivot(
                index=["target", "method", "is_served"], columns="metric", values="value"
            )
            served = scores[scores["is_served"] & scores["metric"].isin(["mae", "coverage"])]
            metadata |= {
                "scores": table(wide[HEADLINE_METRICS].reset_index(), most=len(wide)),
                "backtest": picture(training.plot),
                **{f"{s.target} {s.metric}": float(s.value) for s in served.itertuples()},
            }
        return dg.MaterializeResult(metadata=metadata)

    @dg.asset(
        name=f"{name}_forecasts",
        description=f"The champion's forecasts of {what}, each with p10 to p90, kept as issued.",
        deps=[f"{name}_features", dg.AssetDep(model, partition_mapping=dg.LastPartitionMapping())],
        group_name=name,
        kinds={"mlflow", "parquet"},
    )
    def forecasts(port: Port) -> dg.MaterializeResult:
        site = port.site
        issued = issue(site, problem_of(site))
        metadata = _about(site, issued.summary, issued.version) | {ROW_COUNT: len(issued.forecasts)}
        if len(issued.forecasts):
            plot = forecasts_png(issued.forecasts, is_simulated=site.settings.site.simulated)
            metadata |= {"preview": table(issued.forecasts[PREVIEWED]), "plot": picture(plot)}
        return dg.MaterializeResult(metadata=metadata)

    return model, forecasts


def _about(site: Site, summary: str, version: Version | None) -> dict[str, Any]:
    metadata: dict[str, Any] = {SUMMARY: summary}
    if site.settings.site.simulated:
        metadata["data"] = "simulated"
    if version:
        metadata["model version"] = version.number
        metadata["MLflow run"] = dg.MetadataValue.url(Tracking(site).run_url(version.run_id))
    return metadata
