import subprocess
import sys
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest

from models.catalog import problem_named
from models.forecasting.forecaster import Forecaster
from models.forecasting.race import TooLittleData, race
from models.forecasting.serving import answer
from models.forecasting.stacked_layers import predict_ensemble
from models.handling.architectures import ARCHITECTURES
from models.handling.calls import CARGO, volumes
from models.handling.lines import fit_lines, line_hours
from models.handling.problem import INPUTS, as_planned, handling_problem
from models.handling.profiles import profile_calls
from tests.support import HOUR, feature_rows, simulated_calls, utc, with_other_outcomes

CUTOFF = utc("2010-05-15")
EVERY_RIVAL = handling_problem(seeds=2, paper_rivals=True, country="CN")
TARGETS = list(EVERY_RIVAL.targets)


def without_networks(**options):
    """CatBoost stands in for the paper's model: tracing a network takes seconds at each fit."""
    problem = handling_problem(**options)
    methods = {name: own for name, own in problem.methods.items() if name != "amo_hcr_dla"}
    return replace(problem, methods=methods, blends={}, paper_method="catboost")


@pytest.fixture(scope="module")
def rows():
    return feature_rows(simulated_calls())


@pytest.fixture(scope="module")
def result(rows):
    return race(without_networks(), rows, CUTOFF)


@pytest.fixture(scope="module")
def encoded(rows):
    early = rows.iloc[:600]
    encoder = EVERY_RIVAL.fit_encoder(early, TARGETS)
    every = encoder.encode(rows, rows).join(rows[TARGETS]).assign(rehearsal="")
    # Logs have gaps, and one network must learn each target from the rows that have it.
    every.loc[:600:3, "crane_hours"] = np.nan
    return every.iloc[:600], every.iloc[600:]


@pytest.mark.parametrize("name", EVERY_RIVAL.methods)
def test_every_method_fits_saves_loads_and_predicts_the_same(name, encoded, tmp_path):
    train, later = encoded
    method = EVERY_RIVAL.methods[name]
    fitted = method.fit(train, TARGETS, 0)
    forecasts = fitted.predict(later.drop(columns=TARGETS))
    fitted.save(tmp_path)

    pd.testing.assert_frame_equal(method.load(tmp_path).predict(later), forecasts, check_like=True)
    assert list(forecasts) == (["berth_hours"] if name == "planner" else TARGETS)
    assert (forecasts > 0).all(axis=None)
    if name not in ("median", "arima"):
        for target in forecasts:
            flat = (later[target] - train[target].median()).abs().mean()
            assert (forecasts[target] - later[target]).abs().mean() < 0.85 * flat


def test_a_seed_gives_the_same_network_alone_or_in_an_ensemble(encoded):
    train, _ = encoded
    pair = EVERY_RIVAL.methods["amo_hcr_dla"].fit(train, TARGETS, 4)
    alone = handling_problem(seeds=1).methods["amo_hcr_dla"].fit(train, TARGETS, 5)

    def flat(weights):
        return np.concatenate([array.ravel() for array in weights])

    assert flat(pair.members[1]) == pytest.approx(flat(alone.members[0]), abs=1e-4)
    assert flat(pair.members[0]) != pytest.approx(flat(alone.members[0]), abs=0.1)


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_an_ensemble_forecasts_what_keras_makes_of_the_same_weights(name):
    from models.forecasting.keras_loop import stock_model

    random, forward = np.random.default_rng(0), partial(ARCHITECTURES[name], targets=2)
    inputs = [random.normal(size=shape).astype("float32") for shape in ((1_100, 7, 5), (1_100, 9))]
    model, members, outputs = stock_model(forward, inputs), [], []
    for _ in range(2):
        members.append([random.normal(0, 0.3, w.shape).astype("float32") for w in model.weights])
        model.set_weights(members[-1])
        outputs.append(np.asarray(model(inputs)))
    made = predict_ensemble(forward, members, inputs)
    assert made == pytest.approx(np.mean(outputs, axis=0), abs=1e-4)


def test_a_saved_network_forecasts_without_tensorflow(encoded, tmp_path):
    train, later = encoded
    EVERY_RIVAL.methods["amo_hcr_dla"].fit(train, TARGETS, 0).save(tmp_path)
    later.to_parquet(tmp_path / "later.parquet")
    script = (
        "import sys, pathlib, pandas; from models.catalog import problem_named;"
        "folder = pathlib.Path(sys.argv[1]);"
        "network = problem_named('handling', {}).methods['amo_hcr_dla'].load(folder);"
        "assert len(network.predict(pandas.read_parquet(folder / 'later.parquet')));"
        "assert not {'keras', 'tensorflow'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path], check=True)


def test_each_terminal_has_its_own_line_and_a_lay_up_does_not_bend_it():
    moves = pd.Series(np.tile(np.arange(100.0, 5_100, 100), 2))
    terminal = pd.Series(["fast"] * 50 + ["slow"] * 50)
    hours = 2 + moves / np.where(terminal == "fast", 100, 50)
    hours[7] = 300
    lines = fit_lines(terminal, moves, hours)
    asked = line_hours(lines, pd.Series(["fast", "slow", "new"]), pd.Series([1_000.0] * 3))
    assert asked[:2] == pytest.approx([12, 22], abs=0.05)
    assert 12 <= asked[2] <= 22.5


def test_the_winner_is_the_best_on_validation(result):
    validation = result.scores.query("metric == 'validation_mae' and method != 'planner'")
    best = validation.loc[validation.groupby("target")["value"].idxmin()]
    assert dict(zip(best["target"], best["method"], strict=True)) == result.served.methods
    assert best["is_served"].all()


def test_published_scores_are_those_of_the_backtest(result):
    tested = result.backtest
    errors = (tested["forecast"] - tested["actual"]).abs().groupby([tested.target, tested.method])
    published = result.scores.query("metric == 'mae'").set_index(["target", "method"]).sort_index()
    assert published["value"].tolist() == pytest.approx(errors.mean().tolist())
    assert published["n"].tolist() == errors.size().tolist()


def test_outcomes_after_the_cutoff_change_nothing_in_a_race(result):
    other = race(
        without_networks(), feature_rows(with_other_outcomes(simulated_calls(), CUTOFF)), CUTOFF
    )
    pd.testing.assert_frame_equal(other.backtest, result.backtest)
    pd.testing.assert_frame_equal(other.served.memory, result.served.memory)


def test_no_feature_of_a_call_depends_on_what_happened_after_it_berthed(rows):
    encoder = EVERY_RIVAL.fit_encoder(rows.iloc[:300], TARGETS)
    for moment in rows["berthed_at"].iloc[[400, 555, 700]]:
        other = feature_rows(with_other_outcomes(simulated_calls(), moment))
        is_before = rows["made_at"] <= moment
        pd.testing.assert_frame_equal(
            encoder.encode(other[is_before], other), encoder.encode(rows[is_before], rows)
        )


def test_a_rehearsed_plan_is_made_before_the_ship_comes_and_hides_its_berthing(rows):
    planned = as_planned(rows)
    assert planned["berthed_at"].isna().all()
    assert ((rows["berthed_at"] - planned["made_at"]) / HOUR).between(1, 31 * 24 + 24).all()


def test_a_plan_revised_to_the_departure_is_scored_but_served_only_if_trusted(rows):
    revised = rows.assign(
        planned_unberthing_at=rows["known_at"], handling_hours=np.nan, crane_hours=np.nan
    )
    wary = race(without_networks(), revised, CUTOFF)
    errors = wary.scores.query("metric == 'mae'").set_index("method")["value"]
    assert errors["planner"] == pytest.approx(0, abs=1e-9)
    assert errors[wary.served.methods["berth_hours"]] > 1
    trusting = race(without_networks(trust_planned_departures=True), revised, CUTOFF)
    assert trusting.served.methods == {"berth_hours": "planner"}


def test_a_log_of_nothing_but_times_still_gets_forecasts(rows):
    bare = rows.assign(**{name: np.nan for name, kind in INPUTS.items() if kind != "time"})
    bare = bare.assign(handling_hours=np.nan, crane_hours=np.nan)
    served = race(without_networks(), bare, CUTOFF).served
    assert served.predict(bare.tail(5), bare)["forecast"].between(3, 30).all()


def test_a_target_that_the_log_gained_lately_is_raced_on_its_own_period(rows):
    lately = rows.assign(crane_hours=rows["crane_hours"].where(rows["made_at"] > utc("2010-04-01")))
    served = race(without_networks(), lately, CUTOFF).served
    assert [sorted(part.methods) for part in served.parts] == [
        ["berth_hours", "handling_hours"],
        ["crane_hours"],
    ]


def test_a_total_of_moves_serves_where_the_log_does_not_split_it():
    calls = pd.DataFrame({"load_moves": [70, 0, None], "moves": [999, 300, 0]})
    sizes = volumes(calls.reindex(columns=list(CARGO)))["moves"]
    assert sizes.fillna(-1).tolist() == [70, 300, -1]


def test_a_short_log_is_not_raced(rows):
    with pytest.raises(TooLittleData, match="the log has 100"):
        race(EVERY_RIVAL, rows.head(100), CUTOFF)


def test_a_saved_model_answers_requests_even_for_unseen_names(result, tmp_path):
    result.served.save(tmp_path)
    loaded = Forecaster.load(tmp_path, problem_named)
    request = pd.DataFrame(
        {"terminal": "NEW", "vessel_name": ["X", None, "Y"], "load_moves": [100, 900, None]}
    ).assign(planned_berthing_at="2010-05-20T08:00")

    answers = answer(loaded, request)

    pd.testing.assert_frame_equal(answers, answer(result.served, request))
    assert answers["crane_hours"][1] > 3 * answers["crane_hours"][0]
    width = (answers["crane_hours_p90"] - answers["crane_hours_p10"]) / answers["crane_hours"]
    assert width[2] > 1.5 * width[:2].max()
    with pytest.raises(ValueError, match="planned_berthing_at is not a valid time"):
        answer(loaded, request.assign(planned_berthing_at="03/04/2010"))


def test_a_request_for_a_known_call_gets_the_pipelines_own_forecast(result):
    memory = result.served.memory
    call = memory.tail(1)
    own = result.served.predict(call, memory).set_index("target")["forecast"]
    assert answer(result.served, call[list(INPUTS)])["berth_hours"].item() == pytest.approx(
        own["berth_hours"]
    )


def test_profiles_run_from_the_shortest_stays_to_the_longest(rows):
    hours = rows["handling_hours"].groupby(profile_calls(rows)).mean()
    assert hours.index.tolist() == [1, 2, 3, 4, 5]
    assert hours.is_monotonic_increasing and hours[5] > 2 * hours[1]
