import dagster as dg
import pytest

from dagster_project.automation import alert_sensors
from quayline.alerts import alert
from quayline.errors import QuaylineError
from tests.support import configure, webhook


def test_a_files_name_stays_text_in_a_chat_and_no_error_means_no_post(site):
    with webhook() as (address, posted):
        site = configure(site, f'webhook = "{address}"')
        alert(site, [])
        alert(site, ["inbox/edi/<!channel>.edi: refused"])
    [body] = posted
    assert "&lt;!channel&gt;.edi" in body["text"] and body["site"] == "Port"


def test_the_address_is_in_no_message(site):
    with webhook(status=403) as (address, _):
        site = configure(site, f'webhook = "{address}"')
        with pytest.raises(QuaylineError, match="status 403") as refused:
            alert(site, ["failed"])
    assert "SECRET" not in f"{refused.value} {site} {site.settings.model_dump_json()}"


def test_a_run_that_fails_under_the_daemon_is_reported(site):
    @dg.asset
    def broken():
        raise QuaylineError("No space left.")

    assert alert_sensors(site) == []
    with webhook() as (address, posted), dg.DagsterInstance.ephemeral() as instance:
        _, after_failure = alert_sensors(configure(site, f'webhook = "{address}"'))
        run = dg.materialize([broken], instance=instance, raise_on_error=False)
        after_failure(
            dg.build_run_status_sensor_context(
                "alert", run.get_run_failure_event(), instance, run.dagster_run
            )
        )
    assert [body["errors"] for body in posted] == [["broken: No space left."]]
