"""The model lifecycle against a real MLflow store, with a race of baselines to keep it quick."""

import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

from models.handling.problem import handling_problem
from quayline.datasets import ISSUED_FORECASTS
from quayline.forecast_training import train
from quayline.lake import Lake, moment_part
from quayline.monitoring import SLIPS
from quayline.pruning import prune_drafts, prune_versions
from quayline.registry import ask_server
from quayline.scoring import issue
from quayline.site import Site
from quayline.tracking import Tracking
from tests.support import drop, feature_rows, simulated_calls, utc

FULL = handling_problem()
QUICK = replace(
    FULL,
    methods={"line": FULL.methods["line"], "amo_hcr_dla": FULL.methods["median"]},
    blends={},
    rehearsals={},
)
NEVER = utc("2099-01-01")


def build_features(site, moment, calls=None, is_replay=False):
    as_of = utc(moment)
    rows = feature_rows(simulated_calls() if calls is None else calls)
    rows = rows[rows["made_at"] <= as_of]
    is_open = rows["known_at"] > as_of
    outcomes = ["known_at", *FULL.targets]
    rows[outcomes] = rows[outcomes].mask(is_open, axis=0)
    rows = rows.assign(as_of=as_of, is_replay=is_replay, is_open=is_open, state="at_berth")
    (site.work / "lake").mkdir(parents=True, exist_ok=True)
    rows.to_parquet(site.work / "lake" / "handling_features.parquet")


def nightly(site, moment, problem=QUICK, **options):
    build_features(site, moment, **options)
    return train(site, problem, NEVER, only_if_due=True)


def champion(site):
    return Tracking(site).champion("handling").number


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    site = Site.create(tmp_path_factory.mktemp("trained") / "port")
    assert nightly(site, "2010-04-10").summary == "Version 1 is the champion."
    return site


@pytest.fixture
def trained(original, tmp_path):
    return Site.open(shutil.copytree(original.root, tmp_path / "copy"))


def test_too_little_data_is_said_and_makes_no_mlflow_store(site):
    assert "a race needs at least 150" in nightly(site, "2010-01-20").summary
    assert "waiting for a trained model" in issue(site, QUICK).summary
    assert not Tracking(site).database.exists()


def test_a_training_registers_the_winner_and_the_papers_model_with_their_cards(trained):
    tracking = Tracking(trained)
    served, paper = (tracking.champion(name) for name in ("handling", "handling_amo_hcr_dla"))
    assert (served.tags["berth_hours"], paper.tags["berth_hours"]) == ("line", "amo_hcr_dla")
    assert "Limits" in tracking.client.get_registered_model("handling").description
    metrics = tracking.client.get_run(served.run_id).data.metrics
    assert metrics["berth_hours/served/mae"] == metrics["berth_hours/line/mae"] > 0


def test_training_is_due_after_a_week_with_new_outcomes(trained):
    assert "less than a week old" in nightly(trained, "2010-04-16").summary
    known = simulated_calls().query("unberthed_at <= '2010-04-10 00:00Z'")
    assert "has seen every outcome" in nightly(trained, "2010-05-20", calls=known).summary
    assert nightly(trained, "2010-04-17").summary == "Version 2 is the champion."


def test_a_slipping_model_is_due_after_two_days_unless_it_is_pinned(trained):
    def seen_slipping(day):
        slip = pd.DataFrame({"registered_model": ["handling"], "seen_at": utc(day)})
        Lake(trained).write(SLIPS, "latest", slip)

    seen_slipping("2010-04-10")
    assert "Not due" in nightly(trained, "2010-04-11").summary
    assert nightly(trained, "2010-04-12").summary == "Version 2 is the champion."
    seen_slipping("2010-04-15")
    assert "Not due" in nightly(trained, "2010-04-14", is_replay=True).summary
    Tracking(trained).client.set_model_version_tag("handling", "2", "pinned", "")
    assert "Not due" in nightly(trained, "2010-04-15").summary


def test_the_registrys_file_is_read_as_mlflow_reads_it(trained):
    for day in ("04-20", "04-30"):
        nightly(trained, f"2010-{day}")
    tracking = Tracking(trained)
    client = tracking.client
    client.delete_model_version("handling", "2")
    client.set_registered_model_alias("handling", "mine", "1")

    for name, own in tracking.registry().items():
        theirs = ask_server(client, name)
        assert (own.versions, own.aliases, own.tags) == (
            theirs.versions,
            theirs.aliases,
            theirs.tags,
        )
    assert [version.number for version in tracking.versions("handling")] == [1, 3]
    assert tracking.location("handling", 3) == client.get_model_version_download_uri(
        "handling", "3"
    )


def test_a_night_with_no_training_does_not_load_mlflow(trained):
    night = f"""
import sys
from quayline.pruning import prune_versions
from tests.quayline.test_training import *
site = Site.open({str(trained.root)!r})
version = nightly(site, "2010-04-11").version
assert len(issue(site, QUICK).forecasts) and Tracking(site).run_url(version.run_id)
prune_versions(site, pd.Timestamp.now("UTC") + pd.Timedelta(days=400))
assert "mlflow" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", night], check=True, cwd=Path(__file__).parents[2])


def test_history_that_is_withdrawn_or_added_is_learned_at_once(trained):
    shorter = simulated_calls().query("berthed_at >= '2010-02-01 00:00Z'")
    assert nightly(trained, "2010-04-11", calls=shorter).summary == "Version 2 is the champion."
    assert nightly(trained, "2010-04-12").summary == "Version 3 is the champion."


def test_changed_settings_make_training_due(trained):
    changed = replace(QUICK, options={**QUICK.options, "country": "KR"})
    assert nightly(trained, "2010-04-11", changed).version.number == 2


def test_a_past_month_never_moves_the_champion_nor_puts_off_its_training(trained):
    build_features(trained, "2010-05-02")
    backfill = train(trained, QUICK, utc("2010-05-01"))
    assert (backfill.version.cutoff, champion(trained)) == (utc("2010-05-01"), 1)
    assert nightly(trained, "2010-05-02").summary == "Version 3 is the champion."


def test_an_alias_that_a_person_moved_stays_until_it_is_deleted(trained):
    nightly(trained, "2010-04-20")
    client = Tracking(trained).client
    client.set_registered_model_alias("handling", "champion", "1")

    assert "stays pinned" in nightly(trained, "2010-04-30").summary
    assert issue(trained, QUICK).version.number == 1
    assert "Not due" in nightly(trained, "2010-05-01").summary
    client.delete_registered_model_alias("handling", "champion")
    assert nightly(trained, "2010-05-01").summary == "Version 4 is the champion."


def test_a_failed_training_leaves_the_champion_and_a_failed_run(trained):
    broken = replace(QUICK, fit_encoder=lambda rows, targets: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        nightly(trained, "2010-05-01", broken)
    client = Tracking(trained).client
    runs = client.search_runs([client.get_experiment_by_name("handling").experiment_id])
    assert (champion(trained), runs[0].info.status) == (1, "FAILED")


def test_a_replay_never_uses_a_model_from_its_future(trained):
    build_features(trained, "2010-03-20", is_replay=True)
    assert issue(trained, QUICK).forecasts.empty
    nightly(trained, "2010-03-20", is_replay=True)
    assert (issue(trained, QUICK).version.cutoff, champion(trained)) == (utc("2010-03-20"), 1)


def test_a_replay_of_a_real_runs_moment_does_not_rewrite_what_it_issued(trained):
    issued = issue(trained, QUICK).forecasts
    build_features(trained, "2010-04-10", is_replay=True)
    issue(trained, QUICK)
    kept = Lake(trained).read(ISSUED_FORECASTS, [moment_part("handling", utc("2010-04-10"))])
    assert len(kept) == len(issued) > 0
    assert not kept["is_replay"].any()


def test_a_moved_site_takes_its_models_along(trained, tmp_path):
    before = issue(trained, QUICK).forecasts
    moved = Site.open(shutil.move(trained.root, tmp_path / "새 port's 100% #1"))
    pd.testing.assert_frame_equal(issue(moved, QUICK).forecasts, before)
    location = Tracking(moved).client.get_model_version_download_uri("handling", "1")
    assert location.startswith(moved.root.as_uri())


def test_pruning_keeps_the_champion_the_newest_and_each_months_last(trained):
    for day in ("04-11", "04-12", "05-01", "05-02", "05-03"):
        build_features(trained, f"2010-{day}")
        train(trained, QUICK, NEVER)
    tracking, now = Tracking(trained), pd.Timestamp.now("UTC")
    for name in ("handling", "handling_amo_hcr_dla"):
        tracking.client.set_registered_model_alias(name, "champion", "1")
    doomed, issued = tracking.saved("handling", 2), issue(trained, QUICK).forecasts

    assert prune_versions(trained, now + pd.Timedelta(days=89)) == 0
    assert prune_versions(trained, now + pd.Timedelta(days=91)) == 2

    assert [version.number for version in tracking.versions("handling")] == [1, 3, 4, 5, 6]
    assert not doomed.exists()
    pd.testing.assert_frame_equal(issue(trained, QUICK).forecasts, issued)


def test_only_drafts_that_were_abandoned_are_pruned(site):
    theirs, ours = drop(site, ".upload.tmp", "a"), site.store / ".part.parquet.12.tmp"
    ours.touch()
    now = pd.Timestamp.now("UTC")
    assert prune_drafts(site, now) == 0
    assert prune_drafts(site, now + pd.Timedelta(days=2)) == 1
    assert theirs.exists() and not ours.exists()
