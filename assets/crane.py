"""The assets of the crane controller.

A job has one partitions definition, and the nightly one's is the month. So `crane_model` has none,
fits every crane that is due, and reports each fit as a partition of `crane_fits`. Were that asset
one that Dagster could launch, "Materialize all" would become a backfill of every month.
"""

from typing import Any

import dagster as dg

from assets.domain import Domain, Months
from assets.forecasts import training_metadata
from assets.metadata import IDLE, PROGRESS, ROW_COUNT, SUMMARY, table, verdict
from assets.resources import Port, only_if_due
from models.crane import description
from models.crane.evaluation import Fit
from quayline.crane.designs import publish_designs
from quayline.crane.fitting import train
from quayline.crane.samples import read_samples
from quayline.crane.summary import summarize_cranes
from quayline.crane.trials import keep_trials
from quayline.datasets import BACKTESTS, MODEL_SCORES
from quayline.datasets.crane import CRANE_RULES, CRANE_SETS, CRANE_SURFACE

CRANES = dg.DynamicPartitionsDefinition(name="cranes")
MOST_FINDINGS = 10

crane_fits = dg.AssetSpec(
    "crane_fits",
    description="Each crane's rules and scores. `crane_model` fills a partition when it fits one.",
    deps=["crane_model"],
    partitions_def=CRANES,
    group_name="crane",
)


def _verdict(findings: list[str]) -> dg.AssetCheckResult:
    shown = findings[:MOST_FINDINGS]
    if more := len(findings) - len(shown):
        shown.append(f"There are {more:,} more such findings on cranes.")
    return verdict(shown)


def _partition(crane: str, fit: Fit, version: int, is_simulated: bool) -> dg.AssetMaterialization:
    rules = description.rules(fit.controller)[["words", "samples"]]
    metadata: dict[str, Any] = {
        ROW_COUNT: int(rules["samples"].sum()),
        "mae": fit.score("mae"),
        "mae of the mean": fit.score("mae", "mean"),
        "rules": table(rules, most=len(rules)),
        "model version": version,
        "data": "simulated" if is_simulated else "real",
    }
    return dg.AssetMaterialization(crane_fits.key, partition=crane, metadata=metadata)


@dg.asset(
    deps=["crane_features"],
    group_name="crane",
    kinds={"scipy", "mlflow"},
    check_specs=[
        dg.AssetCheckSpec(
            "every_crane_is_fitted",
            asset="crane_model",
            description="Each crane has enough samples, and they vary.",
        )
    ],
)
def crane_model(context: dg.AssetExecutionContext, port: Port) -> dg.MaterializeResult:
    """Fits the fuzzy controller of each crane whose samples changed, and registers them as one."""
    site = port.site
    samples = read_samples(site)
    training, fresh = train(
        samples,
        only_if_due=only_if_due(context),
        report=lambda step: context.log.info(PROGRESS + step),
    )
    if training.version and fresh:
        context.instance.add_dynamic_partitions(str(CRANES.name), list(fresh))
        number, is_simulated = training.version.number, site.settings.site.simulated
        for crane, fit in fresh.items():
            context.log_event(_partition(crane, fit, number, is_simulated))
    unfitted = [f"Crane {name!r} is not fitted: {why}." for name, why in samples.shortages.items()]
    return dg.MaterializeResult(
        metadata=training_metadata(site, training), check_results=[_verdict(unfitted)]
    )


@dg.asset(
    deps=["crane_features", crane_model],
    group_name="crane",
    kinds={"csv", "parquet"},
    check_specs=[
        dg.AssetCheckSpec(
            "tables_can_be_trusted",
            asset="crane_tables",
            description="Each crane's rules beat the mean, and its look-up table follows them.",
        )
    ],
)
def crane_tables(context: dg.AssetExecutionContext, port: Port) -> dg.MaterializeResult:
    """The champion's surfaces, rules and sets, and a look-up table for each crane in `exports/`."""
    designs = publish_designs(read_samples(port.site), only_if_due=only_if_due(context))
    return dg.MaterializeResult(
        metadata={
            SUMMARY if len(designs.rules) else IDLE: designs.summary,
            ROW_COUNT: len(designs.rules),
            "preview": table(designs.rules.filter(["crane", "words", "samples"])),
        },
        check_results=[_verdict(designs.warnings)],
    )


@dg.asset(deps=["crane_features"], group_name="crane", kinds={"numpy", "parquet"})
def crane_trials(context: dg.AssetExecutionContext, port: Port) -> dg.MaterializeResult:
    """Races the fuzzy anti-sway controller against four others, on a simulated trolley."""
    trials = keep_trials(port.site, only_if_due=only_if_due(context))
    if trials.rows.empty:
        return dg.MaterializeResult(metadata={IDLE: trials.summary})
    times = trials.rows.groupby(["scenario", "controller"])["settle_seconds"]
    outcomes = times.agg(moves="size", settled="count", mean_seconds="mean").reset_index()
    return dg.MaterializeResult(
        metadata={
            SUMMARY: trials.summary,
            ROW_COUNT: len(trials.rows),
            "data": "simulated",
            "outcomes": table(outcomes, most=len(outcomes)),
        }
    )


def domain(months: Months) -> Domain:
    return Domain(
        [crane_model, dg.AssetsDefinition(specs=[crane_fits]), crane_tables, crane_trials],
        {dataset.name: [crane_model] for dataset in (MODEL_SCORES, BACKTESTS)}
        | {dataset.name: [crane_tables] for dataset in (CRANE_SURFACE, CRANE_RULES, CRANE_SETS)},
        summarize_cranes,
    )
