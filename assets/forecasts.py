"""The one factory for a model's training asset, and for a forecast's scoring asset."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

import dagster as dg
import pandas as pd

from assets.domain import Months
from assets.metadata import PROGRESS, ROW_COUNT, headline, picture, table
from assets.queues import ANY, on_queue
from assets.resources import Port, only_if_due
from models.forecasting.problem import Problem
from quayline.datasets import BACKTESTS, ISSUED_FORECASTS, MODEL_SCORES
from quayline.forecast_training import train
from quayline.plots import forecasts_png
from quayline.registry import Version
from quayline.scoring import NOTHING_TO_FORECAST, Issue, issue
from quayline.site import Site
from quayline.tracking import Tracking
from quayline.training import NO_DATA, Training

HEADLINE_METRICS = ["validation_mae", "mae", "rmse", "r2", "coverage", "balanced_accuracy"]
PREVIEWED = ["entity_id", "state", "target", "forecast", "p10", "p90"]


class Train(Protocol):
    def __call__(
        self,
        site: Site,
        month_ends: pd.Timestamp,
        *,
        only_if_due: bool,
        report: Callable[[str], object],
    ) -> Training: ...


def model_asset(
    name: str,
    train: Train,
    months: Months,
    *,
    description: str,
    deps: Sequence[Any],
    queue: str = ANY,
) -> dg.AssetsDefinition:
    """Return `<name>_model`, which has a partition for each month's cutoff."""

    @dg.asset(
        name=f"{name}_model",
        description=description,
        deps=deps,
        partitions_def=months,
        group_name=name.partition("_")[0],
        kinds={"python", "mlflow"},
        op_tags=on_queue(queue),
    )
    def model(context: dg.AssetExecutionContext, port: Port) -> dg.MaterializeResult:
        site = port.site
        training = train(
            site,
            pd.Timestamp(context.partition_time_window.end),
            only_if_due=only_if_due(context),
            report=lambda step: context.log.info(PROGRESS + step),
        )
        return dg.MaterializeResult(metadata=training_metadata(site, training))

    return model


def training_metadata(site: Site, training: Training) -> dict[str, Any]:
    metadata = _about(site, training.summary, training.version, is_idle=training is NO_DATA)
    if training.trained:
        scores = training.trained.scores
        headlines = scores[scores["metric"].isin(HEADLINE_METRICS)]
        wide = headlines.pivot(
            index=["target", "method", "is_served"], columns="metric", values="value"
        )
        served = headlines[headlines["is_served"]].dropna()
        metadata |= {
            "scores": table(wide.filter(HEADLINE_METRICS).reset_index(), most=len(wide)),
            "backtest": picture(training.trained.plot),
            **{f"{s.target} {s.metric}": float(s.value) for s in served.itertuples()},
        }
    return metadata


def champion_of(model: dg.AssetsDefinition) -> dg.AssetDep:
    """Depend on a monthly model, whichever month its champion came from."""
    return dg.AssetDep(model, partition_mapping=dg.LastPartitionMapping())


def forecasts_asset(
    name: str, issue: Callable[[Site], Issue], *, description: str, deps: Sequence[Any]
) -> dg.AssetsDefinition:
    """Return `<name>_forecasts`."""

    @dg.asset(
        name=f"{name}_forecasts",
        description=description,
        deps=deps,
        group_name=name.partition("_")[0],
        kinds={"mlflow", "parquet"},
    )
    def forecasts(port: Port) -> dg.MaterializeResult:
        site = port.site
        issued = issue(site)
        metadata = _about(
            site, issued.summary, issued.version, is_idle=issued is NOTHING_TO_FORECAST
        ) | {ROW_COUNT: len(issued.forecasts)}
        if len(issued.forecasts):
            plot = forecasts_png(issued.forecasts, is_simulated=site.settings.site.simulated)
            preview = table(issued.forecasts.filter(PREVIEWED))
            metadata |= {"preview": preview, "plot": picture(plot)}
        return dg.MaterializeResult(metadata=metadata)

    return forecasts


def forecast_assets(
    name: str, problem_of: Callable[[Site], Problem], months: Months, *, what: str, queue: str = ANY
) -> tuple[dg.AssetsDefinition, dg.AssetsDefinition]:
    """Return both assets of a ``Problem``, which read dbt's `<name>_features`."""
    model = model_asset(
        name,
        lambda site, month_ends, **options: train(site, problem_of(site), month_ends, **options),
        months,
        description=f"Races the methods for {what} on what was known at the month's end, or now.",
        deps=[f"{name}_features"],
        queue=queue,
    )
    return model, forecasts_asset(
        name,
        lambda site: issue(site, problem_of(site)),
        description=f"The champion's forecasts of {what}, each with p10 to p90, kept as issued.",
        deps=[f"{name}_features", champion_of(model)],
    )


def shared_writers(
    models: Sequence[dg.AssetsDefinition], forecasts: Sequence[dg.AssetsDefinition] = ()
) -> dict[str, Sequence[dg.AssetsDefinition]]:
    """Return ``Domain.writers`` for the datasets that all models share."""
    return {MODEL_SCORES.name: models, BACKTESTS.name: models, ISSUED_FORECASTS.name: forecasts}


def _about(site: Site, summary: str, version: Version | None, *, is_idle: bool) -> dict[str, Any]:
    metadata = headline(site, summary, is_idle=is_idle)
    if version:
        metadata["model version"] = version.number
        metadata["MLflow run"] = dg.MetadataValue.url(Tracking(site).run_url(version.run_id))
    return metadata
