"""The crane's assets on real Dagster and MLflow, and its marts on the demo port."""

import csv
import subprocess
import sys

import dagster as dg
import pandas as pd
import pytest

from assets import crane
from assets.resources import WHEN_DUE_TAG, Port
from models.crane import evaluation, perceptron
from quayline.crane.names import targets
from quayline.crane.trials import keep_trials
from quayline.datasets import MODEL_SCORES, RUN
from quayline.datasets.crane import CRANE_SURFACE
from quayline.errors import QuaylineError
from quayline.lake import Lake, moment_part
from quayline.site import Site
from quayline.sql import query
from quayline.tracking import Tracking
from tests.crane_support import UCI, logged_samples, uci_samples
from tests.support import build, configure, drop, utc

ODD_NAME = "=1+1/../../x"
FEW_TRIALS = "[crane]\ntrial_moves_m = [9]\ntrial_ropes_m = [14]\ntrial_seconds = 30\n"


def give(site, day, is_replay=False, **cranes):
    """Stand in for dbt's features."""
    run = dict.fromkeys(RUN.schema.names) | {"as_of": utc(f"2026-03-{day}"), "is_replay": is_replay}
    Lake(site).write(RUN, "run", pd.DataFrame([run]))
    rows = [own.assign(crane=name) for name, own in cranes.items()]
    table = pd.concat(rows or [logged_samples(0).assign(crane="")])
    table.to_parquet(site.work / "lake" / "crane_features.parquet")


def refresh(site, instance):
    """Return the cranes that were fitted, and the checks' findings."""
    result = dg.materialize(
        [crane.crane_model, crane.crane_tables, crane.crane_fits],
        instance=instance,
        resources={"port": Port(root=str(site.root))},
        tags={WHEN_DUE_TAG: "true"},
    )
    fitted = {event.partition for event in result.get_asset_materialization_events()} - {None}
    failed = [check for check in result.get_asset_check_evaluations() if not check.passed]
    return fitted, "\n".join(check.metadata["findings"].value for check in failed)


def exported(site):
    files = sorted((site.root / "exports").rglob("*.*"))
    return {path.name: list(csv.DictReader(path.read_text().splitlines())) for path in files}


def test_a_fleet_is_fitted_crane_by_crane_and_can_be_rolled_back(site, monkeypatch):
    monkeypatch.setattr(perceptron, "EPOCHS", 2)
    monkeypatch.setattr(evaluation, "FOLDS", 2)
    instance, tracking = dg.DagsterInstance.ephemeral(), Tracking(site)
    first = {"QC1": logged_samples(400), "QC9": logged_samples(3)}

    give(site, 1, **first)
    fitted, findings = refresh(site, instance)
    assert fitted == {"QC1"}
    assert "Crane 'QC9' is not fitted: it has 3 of the 8" in findings
    table = exported(site)["power_QC1.csv"]
    surface = Lake(site).read(CRANE_SURFACE, ["champion"])
    assert [float(row["power"]) for row in table] == surface["power"].tolist()

    # A small new crane is due the next day, and the other's fit is carried over.
    give(site, 2, **first, **{ODD_NAME: logged_samples(35, seed=1)})
    assert refresh(site, instance)[0] == {ODD_NAME}
    assert set(instance.get_dynamic_partitions("cranes")) == {"QC1", ODD_NAME}
    scores = Lake(site).read(MODEL_SCORES, [moment_part("crane", utc("2026-03-02"))])
    assert {f"{target}.csv" for target in scores["target"]} == exported(site).keys()
    assert {rows[0]["crane"] for rows in exported(site).values()} == {"QC1", f"'{ODD_NAME}"}

    night = f"""
import sys
from quayline.crane import designs, fitting, samples
from quayline.site import Site
own = samples.read_samples(Site.open({str(site.root)!r}))
print(fitting.train(own, only_if_due=True)[0].summary)
designs.publish_designs(own, only_if_due=True)
assert not {{"mlflow", "scipy", "matplotlib", "skfuzzy"}} & sys.modules.keys()
"""
    assert subprocess.check_output([sys.executable, "-c", night], text=True).startswith("Not due")

    import mlflow

    served = mlflow.pyfunc.load_model("models:/crane@champion")
    answer = served.predict(pd.DataFrame({"crane": "QC1", "speed": [2, 50], "angle": 0}))
    assert answer["power"][0] == pytest.approx(90, abs=6)
    assert answer["is_clamped"].tolist() == [False, True]

    tracking.client.set_registered_model_alias("crane", "champion", "1")
    assert refresh(site, instance)[0] == set()
    assert exported(site) == {"power_QC1.csv": table}

    give(site, 1, is_replay=True)
    refresh(site, instance)
    assert exported(site) == {"power_QC1.csv": table}
    give(site, 2, **first)
    refresh(site, instance)

    (site.root / "exports/crane/mine.csv").write_text("")
    give(site, 3)
    refresh(site, instance)
    assert list(exported(site)) == ["mine.csv"]
    assert Lake(site).read(CRANE_SURFACE, ["champion"]).empty


def test_no_two_cranes_share_a_file_and_none_leaves_the_folder():
    names = ["QC1", "qc1", "a/b", "a_b", "..", "unnamed", "크레인 1", "크" * 300]
    stems = targets(names)
    assert len({stem.casefold() for stem in stems.values()}) == len(names)
    assert all("/" not in stem and len(stem.encode()) < 200 for stem in stems.values())
    assert (stems["a_b"], stems["unnamed"]) == ("power_a_b", "power")


def test_trials_run_again_only_when_their_settings_change(site):
    def summary(settings):
        return keep_trials(configure(site, FEW_TRIALS + settings), only_if_due=True).summary

    give(site, 1)
    assert summary("") == "No trials: there are no crane samples."
    assert summary("trials = true") == "45 simulated trials."
    give(site, 2, QC1=logged_samples(1))
    assert summary("table_points = 9").startswith("Not due")
    assert summary("trial_rope_errors = [0, 0]") == "15 simulated trials."
    assert summary("trials = false") == "No trials: they are turned off."
    with pytest.raises(QuaylineError, match=r"crane\.trial_rope_errors"):
        summary("trial_rope_errors = [10]")


def test_the_papers_file_is_read_unedited_and_a_replay_hides_later_samples(tmp_path):
    site = Site.create(tmp_path / "port")
    drop(site, "uci.csv", UCI, "crane_samples")
    again = "speed,angle,power,updated_at\n1,-5,0.3,2026-01-01\n4,4,0.4,2026-09-01\n5,NaN,1,\n"
    drop(site, "again.csv", again, "crane_samples")

    build(site, utc("2026-03-01"), "crane_features")

    rows = Lake(site).features("crane_features")
    expected = uci_samples().assign(crane="unnamed")[rows.columns]
    assert sorted(rows.itertuples(index=False)) == sorted(expected.itertuples(index=False))


def test_the_demo_port_publishes_each_cranes_controller_and_the_trials(demo):
    cranes = query(
        demo,
        """
        select crane, lookup_file, count(distinct rule) as rules, count(distinct sets) as sets,
            min(value) filter (method = 'fuzzy') / min(value) filter (method = 'mean') as error
        from (select distinct crane, target, lookup_file from fct_crane_surface)
        join fct_model_scores using (target)
        join dim_crane_rules using (crane)
        join dim_crane_sets as sets using (crane)
        where model = 'crane' and metric = 'mae' and is_latest
        group by all order by crane
        """,
    ).to_pylist()
    assert [(row["crane"], row["rules"], row["sets"]) for row in cranes] == [
        ("QC1", 15, 11),
        ("QC2", 15, 11),
    ]
    assert all(row["error"] < 0.4 and (demo.root / row["lookup_file"]).exists() for row in cranes)
    trials = query(demo, "from fct_crane_trials where controller = 'fuzzy' and is_settled")
    assert len(trials) == 81
