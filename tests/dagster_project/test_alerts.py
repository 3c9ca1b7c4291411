import dagster as dg
import pytest

from assets.metadata import FINDINGS, verdict
from assets.monitoring import FRESHNESS_CHECK
from dagster_project.automation import alert_sensors
from dagster_project.findings import Findings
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


def findings_of(asset):
    findings = Findings()
    with dg.DagsterInstance.ephemeral() as instance:
        for entry in instance.all_logs(dg.materialize([asset], instance=instance).run_id):
            findings.note(entry)
    return findings


def test_a_files_name_in_a_finding_cannot_steer_the_terminal():
    @dg.asset(check_specs=[dg.AssetCheckSpec("files_are_accepted", asset="feed")])
    def feed():
        return dg.MaterializeResult(check_results=[verdict(["a\x1b[2J.csv"], is_error=True)])

    assert findings_of(feed).errors == ["a [2J.csv"]


def test_a_stale_feed_is_the_only_warning_that_raises_an_alarm():
    names = [FRESHNESS_CHECK, "inputs_are_steady"]

    @dg.asset(check_specs=[dg.AssetCheckSpec(name, asset="watched") for name in names])
    def watched():
        failed = {"passed": False, "severity": dg.AssetCheckSeverity.WARN}
        return dg.MaterializeResult(
            check_results=[
                dg.AssetCheckResult(check_name=name, metadata={FINDINGS: name}, **failed)
                for name in names
            ]
        )

    findings = findings_of(watched)
    assert (findings.errors, findings.warnings, findings.alarms) == ([], names, names[:1])
