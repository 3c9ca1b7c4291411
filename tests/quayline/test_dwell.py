"""Dwell on the simulated port, after one whole run."""

import shutil

import numpy as np
import pandas as pd

from quayline import dwell
from quayline.datasets.dwell import CURVE_PERIODS, DWELL_CURVES
from quayline.lake import Lake
from quayline.site import Site
from quayline.sql import query
from quayline.tracking import Tracking


def test_every_box_in_the_yard_has_a_current_forecast(demo):
    waiting = query(
        demo,
        "select visit_id from fct_container_visits "
        "where counts_for_dwell and state in ('IN', 'CR', 'CP') order by all",
    )
    forecast = query(demo, "select visit_id from fct_dwell_forecasts where is_current order by all")

    assert len(waiting) > 100
    assert forecast.to_pylist() == waiting.to_pylist()


def test_the_ablation_is_published_with_each_states_coverage(demo):
    scores = query(demo, "from fct_model_scores where model = 'dwell'").to_pandas()
    errors = scores[scores["metric"] == "mae"].pivot(index="method", columns="target")["value"]
    coverage = scores[scores["is_served"] & (scores["metric"] == "coverage")]["value"]

    assert errors.shape == (8, 3)
    assert errors["hours_left_in"].idxmin() == "survival"
    assert len(coverage) == 3


def test_held_out_curves_cover_every_box_and_come_back_after_work_is_deleted(demo, tmp_path):
    copy = Site.open(shutil.copytree(demo.root, tmp_path / "copy"))
    before = Lake(copy).read(DWELL_CURVES, CURVE_PERIODS)
    shutil.rmtree(Lake(copy).path(DWELL_CURVES, "test").parent)

    dwell.write_curves(copy)

    after = Lake(copy).read(DWELL_CURVES, CURVE_PERIODS)
    pd.testing.assert_frame_equal(after.drop(columns="curve"), before.drop(columns="curve"))
    assert np.array_equal(np.stack(after["curve"]), np.stack(before["curve"]))
    visits = Lake(copy).features(dwell.FEATURES)
    first = after.query("period != 'current' and state == 'IN' and variant == 'no_text'")
    came = visits[visits["in_at"] >= first["made_at"].min()]
    assert sorted(first["visit_id"]) == sorted(came["visit_id"])
    current = after[after["period"] == "current"]
    assert sorted(current["visit_id"]) == sorted(visits["visit_id"][visits["out_at"].isna()])


def test_both_registered_models_answer_through_mlflow(demo):
    import mlflow

    mlflow.set_tracking_uri(Tracking(demo).uri)
    mlflow.set_registry_uri(Tracking(demo).uri)
    request = pd.DataFrame(
        {"in_at": "2027-03-02T08:00", "pickup_advised_at": [None, "2027-03-03T10:00"]}
    )

    for name in (dwell.NAME, dwell.PAPER_NAME):
        answer = mlflow.pyfunc.load_model(f"models:/{name}@champion").predict(request)
        assert answer["state"].tolist() == ["IN", "CP"]
        assert answer["forecast"][1] < 12 < answer["forecast"][0]


def test_each_level_of_classes_shares_out_every_finished_import(demo):
    [finished] = query(demo, "select count(dwell_hours) as n from fct_container_visits")["n"]
    totals = query(
        demo,
        "select sum(boxes)::integer as n from fct_dwell_by_class "
        "group by kind, level, owner_size = 'all'",
    )

    assert totals["n"].to_pylist() == [finished.as_py()] * 12


def test_an_owner_whose_code_is_a_best_guess_is_in_no_class(demo):
    unsure = """
        select count(dwell_hours) from fct_container_visits
        left join dim_owner_codes on owner_text = text
        where level_1 is null or (source = 'local' and validity <> 'valid')
    """
    unclassed = """
        select boxes from fct_dwell_by_class
        where kind = 'owner' and level = 1 and owner_size = 'all' and code is null
    """
    assert query(demo, unclassed)[0].to_pylist() == query(demo, unsure)[0].to_pylist()
