"""A port whose productivity falls, replayed week by week with the real SQL, models and registry."""

import shutil
from dataclasses import replace

import dagster as dg
import pandas as pd

from assets.monitoring import monitoring
from assets.resources import Port
from benchmarks.marts import Marts
from dagster_project.findings import Findings
from models.handling.problem import handling_problem
from quayline.dbt_project import DbtProject
from quayline.feeds import FEEDS
from quayline.forecast_training import train
from quayline.ingest import ingest
from quayline.monitoring import is_slipping
from quayline.scoring import issue
from quayline.site import Site
from quayline.sql import query
from quayline.tracking import Tracking
from tests.support import build, drop, simulated_calls, utc

FULL = handling_problem()
# The network is left out for its time. The trees learn from the same inputs.
PROBLEM = replace(
    FULL,
    targets={"berth_hours": FULL.targets["berth_hours"]},
    methods={name: FULL.methods[name] for name in ("line", "catboost")}
    | {"amo_hcr_dla": FULL.methods["median"]},
    blends={},
)
SHIFT, WEEK = utc("2010-03-15"), pd.Timedelta(weeks=1)
MARTS = ("dim_site", "fct_live_scores", "fct_model_health", "fct_warnings")


def slowed(calls):
    """From the shift on, every stay takes 60% longer."""
    stay = calls["unberthed_at"] - calls["berthed_at"]
    longer = (calls["berthed_at"] + 1.6 * stay).dt.round("min")
    return calls.assign(
        unberthed_at=longer.where(calls["berthed_at"] > SHIFT, calls["unberthed_at"])
    )


def marts_at(site, moment):
    DbtProject(site).write_sources(moment, is_replay=True)
    return Marts(site)


def night(site, moment, *, trains):
    marts_at(site, moment)["handling_features"].to_parquet(
        site.work / "lake" / "handling_features.parquet"
    )
    if trains:
        train(site, PROBLEM, utc("2099-01-01"), only_if_due=True)
    return issue(site, PROBLEM).version.number


def published_warnings(site, moment):
    build(site, moment, *MARTS)
    findings, instance = Findings(), dg.DagsterInstance.ephemeral()
    resources = {"port": Port(root=str(site.root))}
    run = dg.materialize([monitoring], instance=instance, resources=resources)
    for entry in instance.all_logs(run.run_id):
        findings.note(entry)
    assert not findings.errors
    return findings.warnings


def test_a_fall_in_productivity_is_warned_of_until_the_model_has_learned_it(site, tmp_path):
    drop(site, "calls.csv", slowed(simulated_calls()).to_csv(index=False))
    ingest(site, FEEDS["vessel_calls"])
    for weeks in range(-2, 3):
        assert night(site, SHIFT + weeks * WEEK, trains=weeks == -2) == 1
        if weeks == 0:
            before = marts_at(site, SHIFT)["fct_model_health"].iloc[0]
            assert before["status"] == "as promised"

    error, coverage = published_warnings(site, SHIFT + 3 * WEEK)
    assert error.startswith("handling: since 2010-03-") and "They ran too low" in error
    assert "of outcomes within p10 to p90" in coverage
    assert is_slipping(site, "handling", SHIFT + 3 * WEEK)
    [slipped] = query(site, "from fct_model_health").to_pylist()

    held = Site.open(shutil.copytree(site.root, tmp_path / "held"))
    Tracking(held).client.set_model_version_tag("handling", "1", "pinned", "")
    for weeks in range(3, 7):
        assert night(site, SHIFT + weeks * WEEK, trains=True) > 1
        assert night(held, SHIFT + weeks * WEEK, trains=False) == 1

    assert published_warnings(site, SHIFT + 7 * WEEK) == []
    [after] = query(site, "from fct_model_health").to_pylist()
    unlearned = marts_at(held, SHIFT + 7 * WEEK)["fct_model_health"].iloc[0]
    assert (after["status"], unlearned["status"]) == ("as promised", "slipping")
    # The forecasts got better, and not only the promise worse. Stays are 60% longer for good.
    assert after["mae"] < 0.7 * min(slipped["mae"], unlearned["mae"])
    assert after["coverage"] > 0.65 > slipped["coverage"]
    assert not is_slipping(site, "handling", SHIFT + 7 * WEEK)
