"""The dbt project as assets, in two stages: before the models and after them.

A single stage would split itself, but on a fresh site it runs a mart's test before the mart exists.
"""

import shutil
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import dagster as dg
from dagster_dbt import DagsterDbtTranslator, DbtCliResource, dbt_assets

from assets.metadata import PREVIEW_ROWS, ROW_COUNT, table
from assets.queues import MAIN, on_queue
from assets.resources import Port, run_moment
from quayline.dbt_project import LAUNCHER, DbtProject
from quayline.errors import QuaylineError
from quayline.warehouse import sample

MARTS = "marts"


class Translator(DagsterDbtTranslator):
    """Gives an asset its table's name, and links each source to the assets that write it."""

    def __init__(self, writers: Mapping[str, Sequence[dg.AssetKey]]) -> None:
        super().__init__()
        self.writers = writers

    def get_asset_key(self, dbt_resource_props: Mapping[str, Any]) -> dg.AssetKey:
        return dg.AssetKey(dbt_resource_props["name"])

    def get_group_name(self, dbt_resource_props: Mapping[str, Any]) -> str:
        return dbt_resource_props["schema"]

    def get_asset_spec(
        self, manifest: Mapping[str, Any], unique_id: str, project: Any
    ) -> dg.AssetSpec:
        spec = super().get_asset_spec(manifest, unique_id, project)
        keys = [self.writers.get(dep.asset_key.path[-1], [dep.asset_key]) for dep in spec.deps]
        return spec.replace_attributes(deps=list(dict.fromkeys(key for own in keys for key in own)))


class Dbt(DbtCliResource):
    def _initialize_dbt_core_adapter(self, *arguments: Any, **options: Any) -> Any:
        # It parses dbt's macros again in this process, for row counts that `_build` takes itself.
        return None


def dbt_resource(project: DbtProject) -> DbtCliResource:
    folder = str(project.folder)
    return Dbt(project_dir=folder, profiles_dir=folder, dbt_executable=str(LAUNCHER))


def dbt_stages(
    project: DbtProject, writers: Mapping[str, Sequence[dg.AssetKey]]
) -> tuple[dg.AssetsDefinition, dg.AssetsDefinition]:
    """Return the assets up to the features, and the marts.

    Args:
        writers: For each source that is not an asset of its own, the assets that write it.
    """
    shared: dict[str, Any] = {
        "manifest": project.manifest,
        "dagster_dbt_translator": Translator(writers),
        "op_tags": on_queue(MAIN),
    }

    @dbt_assets(exclude=MARTS, **shared)
    def dbt_features(
        context: dg.AssetExecutionContext, dbt: DbtCliResource, port: Port
    ) -> Iterator:
        # The one place where a run asks the time. Every later step reads it from these tables.
        as_of, is_replay = run_moment(context)
        DbtProject(port.site).write_sources(as_of, is_replay=is_replay)
        yield from _build(context, dbt, DbtProject(port.site))

    @dbt_assets(select=MARTS, **shared)
    def dbt_marts(context: dg.AssetExecutionContext, dbt: DbtCliResource, port: Port) -> Iterator:
        own = DbtProject(port.site)
        if not own.database.exists():
            raise QuaylineError("The marts rest on tables that are not built yet. Run `forecast`.")
        yield from _build(context, dbt, own)

    return dbt_features, dbt_marts


def _build(context: dg.AssetExecutionContext, dbt: DbtCliResource, project: DbtProject) -> Iterator:
    # One folder for each stage, where dagster-dbt would leave a new one behind at every call.
    target = Path("target") / context.op_execution_context.op.name
    shutil.rmtree(project.folder / target, ignore_errors=True)
    with project.building(key.path[-1] for key in context.selected_asset_keys):
        invocation = dbt.cli(["build"], context=context, target_path=target, raise_on_error=False)
        # The database can be looked into only once dbt has let go of it.
        events = list(invocation.stream())
        built = [event for event in events if isinstance(event, dg.Output)]
        keys = [context.asset_key_for_output(event.output_name) for event in built]
        samples = sample(
            project.site, project.database, [key.path[-1] for key in keys], PREVIEW_ROWS
        )
        shown = {event.output_name: own for event, own in zip(built, samples, strict=True)}
        for event in events:
            if isinstance(event, dg.Output):
                count, rows = shown[event.output_name]
                event = event.with_metadata(
                    {**event.metadata, ROW_COUNT: count, "preview": table(rows)}
                )
            yield event
        if error := invocation.get_error():
            raise QuaylineError(str(error))
