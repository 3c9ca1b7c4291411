import uuid
from datetime import UTC, datetime

import dagster as dg
import pytest

from assets.resources import Port
from dagster_project import automation
from dagster_project.definitions import build_definitions
from dagster_project.instance import open_instance
from quayline.site import Site
from quayline.sql import query
from tests.support import drop


@pytest.fixture(scope="module")
def port(tmp_path_factory):
    return Site.create(tmp_path_factory.mktemp("dagster") / "port", timezone="Asia/Seoul")


@pytest.fixture(scope="module")
def definitions(port):
    return build_definitions(port)


def test_every_asset_has_a_group_a_description_and_the_feeds_upstream(definitions):
    dg.Definitions.validate_loadable(definitions)
    graph = definitions.resolve_asset_graph()
    assert all(node.description and node.group_name != "default" for node in graph.asset_nodes)
    assert {node.group_name for node in graph.asset_nodes if not node.parent_keys} == {"feeds"}


def test_materialize_all_works_on_an_empty_site(port, definitions):
    month = automation.month_of(port, datetime.now(UTC))
    job = definitions.resolve_implicit_global_asset_job_def()

    result = job.execute_in_process(partition_key=month)

    made = {
        e.asset_key: e.materialization.metadata for e in result.get_asset_materialization_events()
    }
    assert set(made) == definitions.resolve_asset_graph().materializable_asset_keys
    assert all(check.passed for check in result.get_asset_check_evaluations())
    assert "Not trained" in made[dg.AssetKey("handling_model")]["idle"].value
    assert all({"dagster/row_count", "idle"} & metadata.keys() for metadata in made.values())
    assert query(port, "select berth_hours from fct_vessel_calls").schema.types == ["double"]


def test_the_night_is_the_sites_night(definitions):
    nightly = definitions.resolve_schedule_def("nightly")
    assert nightly.default_status == dg.DefaultScheduleStatus.RUNNING
    assert (nightly.cron_schedule, nightly.execution_timezone) == ("30 3 * * *", "Asia/Seoul")
    year = datetime.now(UTC).year - 1
    context = dg.build_schedule_context(
        scheduled_execution_time=datetime(year, 5, 31, 18, 30, tzinfo=UTC),
        repository_def=definitions.get_repository_def(),
    )
    assert nightly.evaluate_tick(context).run_requests[0].partition_key == f"{year}-06-01"


def test_the_inbox_sensor_waits_for_files_to_come_to_rest(port, definitions, monkeypatch):
    inbox = definitions.resolve_sensor_def("inbox")

    def tick():
        return inbox.evaluate_tick(dg.build_sensor_context(definitions=definitions))

    assert tick().skip_message == "No new files."
    path = drop(port, "calls.csv", "berthed_at\n2026-03-14\n")
    assert tick().skip_message == "Files are still arriving."
    monkeypatch.setattr(automation, "QUIET_SECONDS", -1)
    assert tick().run_requests[0].run_key == tick().run_requests[0].run_key is not None
    path.unlink()


def test_a_killed_run_is_marked_failed_by_the_next(site):
    @dg.asset
    def anything(port: Port):
        pass

    with open_instance(site) as instance:
        killed = dg.DagsterRun("forecast", str(uuid.uuid4()), status=dg.DagsterRunStatus.STARTED)
        instance.add_run(killed)
        (site.work / "run.lock").write_text(killed.run_id)
        dg.materialize([anything], instance=instance, resources={"port": Port(root=str(site.root))})
        assert instance.get_run_by_id(killed.run_id).is_failure
