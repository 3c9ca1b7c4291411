import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from models.catalog import load_served
from models.forecasting.race import race
from models.forecasting.ranges import Ranges
from models.forecasting.scales import Differences
from models.rail.lookback import quantiles, weighted_median
from models.rail.problem import arrival_problem, incident_problem
from models.rail.regression import Regression

START, MINUTE = pd.Timestamp("2026-01-01", tz="UTC"), pd.Timedelta(minutes=1)
CUTOFF = START + pd.Timedelta(days=252)
SMALL = {"population": 4, "generations": 3}


def arrivals(runs=1_500):
    """Two trains that run A, B, C in turn: one wins 6 minutes a section, and one loses 4."""
    random, rows = np.random.default_rng(0), []
    for run in range(runs):
        due = [START + (240 * run + 60 * stop) * MINUTE for stop in range(3)]
        late = np.cumsum([random.exponential(8), *random.normal((-6, 4)[run % 2], 1, 2)]).round()
        actual = [time + minutes * MINUTE for time, minutes in zip(due, late, strict=True)]
        rows += [
            {
                "entity_id": f"{run}|{made}",
                "made_at": actual[made - 1] if made else due[0] - 30 * MINUTE,
                "known_at": actual[2],
                "run_id": str(run),
                "train_id": f"T{run % 2}",
                "departs_at": due[0],
                "station": "C",
                "scheduled_at": due[2],
                "last_station": "AB"[made - 1] if made else None,
                "last_scheduled_at": due[made - 1] if made else None,
                "last_actual_at": actual[made - 1] if made else None,
                "route_ahead": " > ".join("ABC"[made:]),
                "next_report_at": actual[made],
                "is_midway": made == 2,
                "is_planned": made == 0,
                "minutes_late": late[2],
            }
            for made in range(3)
        ]
    return pd.DataFrame(rows)


def incidents(count=2_000):
    """Doors mostly cost nothing. A signal costs 10 minutes, or 25 at the junction."""
    random = np.random.default_rng(0)
    code, station = (
        random.choice(["DOOR", "SIGNAL"], count),
        random.choice(["X", "JUNCTION"], count),
    )
    signal = np.where(station == "JUNCTION", 25, 10) + random.integers(-2, 3, count)
    minutes = np.where(code == "SIGNAL", signal, 5.0 * (random.random(count) < 0.1))
    at = pd.Series(START + np.arange(count) * 60 * MINUTE)
    return pd.DataFrame(
        {"entity_id": np.arange(count).astype(str), "made_at": at, "occurred_at": at}
        | {"known_at": at + minutes * MINUTE, "delay_minutes": minutes}
        | {"delay_code": code, "station": station}
        | dict.fromkeys(["train_id", "traction", "region"], pd.Series(None, at.index, "str"))
    )


@pytest.fixture(scope="module")
def trains():
    return race(arrival_problem(**SMALL), arrivals(), CUTOFF)


@pytest.fixture(scope="module")
def troubles():
    return race(incident_problem(**SMALL), incidents(), CUTOFF)


def scores(result):
    return result.scores.pivot(index="method", columns="metric", values="value")


def test_a_trains_habits_beat_persistence_and_early_is_negative(trains):
    found = scores(trains)
    assert found.loc["persistence", "mae_midway"] == pytest.approx(5, abs=0.3)
    assert found["mae_midway"].drop("persistence").max() < 1.3
    assert found["coverage"].between(0.7, 0.92).all()
    assert trains.backtest.query("is_served")["forecast"].min() < -5


def test_ga_mlp_learns_what_the_code_alone_cannot_say(troubles):
    found = scores(troubles)
    assert found.loc["ga_mlp", "mae"] < 0.4 * found.loc["code_median", "mae"]
    assert troubles.backtest[["forecast", "p10"]].min(axis=None) == 0


def test_the_papers_four_figures_and_each_generations_fitness_are_reported(troubles):
    own, tested = scores(troubles).loc["ga_mlp"], troubles.backtest.query("method == 'ga_mlp'")
    assert own["error_sd"] == pytest.approx((tested["forecast"] - tested["actual"]).std())
    assert 0 < own["training_mae"] < own["training_error_sd"]
    assert len(troubles.curves["delay_minutes/ga_mlp/best_fitness"]) == 3


@pytest.mark.parametrize(
    ("problem", "make"), [(arrival_problem, arrivals), (incident_problem, incidents)]
)
def test_features_are_the_same_whatever_happens_later(problem, make):
    problem, rows = problem(), make(120)
    (target,), encoder = problem.targets, problem.fit_encoder(rows, [])
    asked = rows.drop(columns=["known_at", target, *problem.hindsight])
    with_all = encoder.encode(asked, rows)
    for place in (0, 1, 50, 100, 101):
        moment = rows["made_at"][place]
        then = rows[rows["made_at"] <= moment].copy()
        then.loc[(then["known_at"] > moment) | (then.index == place), ["known_at", target]] = None
        pd.testing.assert_frame_equal(
            encoder.encode(asked.loc[[place]], then), with_all.loc[[place]]
        )


def test_trouble_on_the_line_ahead_shows_before_the_train_reaches_it():
    rows = arrivals(60)
    asked = rows[rows["entity_id"] == "59|1"].drop(columns=["known_at", "minutes_late"])
    encode = arrival_problem().fit_encoder(rows, []).encode

    def with_train_in_front(minutes):
        held = rows.copy()
        held.loc[held["run_id"] == "58", "known_at"] += minutes * MINUTE
        held.loc[held["run_id"] == "58", "minutes_late"] += minutes
        return 3 * np.sinh(encode(asked, held).filter(regex="^x_").iloc[0])

    calm, slow, stuck = map(with_train_in_front, (0, 90, 300))
    assert abs(calm["x_ahead_lately"]) < 2 and calm["x_overdue_worst"] == 0
    assert slow["x_ahead_lately"] > 30 and stuck["x_overdue_worst"] > 90


def test_the_regression_follows_a_day_worse_than_any_it_saw_and_ignores_a_typo():
    def days(lost):
        return pd.DataFrame({"x_lost": np.arcsinh(lost / 3), "base": 0.0, "spread": 1.0})

    lost = np.random.default_rng(0).normal(0, 6, 20_000)
    late = np.append(lost[:-1] / 2, 1_440)
    fitted = Regression.fit(days(lost).assign(late=late), ["late"], 0)
    usual, worst = fitted.predict(days(np.array([2.0, 100.0])))["late"]
    assert usual == pytest.approx(1, abs=0.15)
    assert 3 * late[:-1].max() < worst <= 50


def test_a_code_is_the_same_in_any_case():
    rows = incidents(200)
    encode = incident_problem().fit_encoder(rows, []).encode
    typed = rows.tail(5).assign(delay_code=rows["delay_code"].str.lower())
    pd.testing.assert_frame_equal(
        encode(typed, rows).filter(regex="^x_"), encode(rows.tail(5), rows).filter(regex="^x_")
    )


def test_a_weighted_median_leaves_out_gaps_and_falls_back_on_zero():
    values = np.array([[9, 1, np.nan, 5], [9, 1, np.nan, 5], [np.nan] * 4])
    weights = np.array([[1, 1, 50, 1], [9, 1, 1, 1], [1] * 4], float)
    assert weighted_median(values, weights, 0.5).tolist() == [5, 9, 0]


def served(result, folder):
    result.paper.save(folder)
    return load_served(folder).answer


def test_a_saved_model_answers_for_known_and_unseen_trains(trains, tmp_path):
    answer = served(trains, tmp_path)
    known = {
        "train_id": "T0",
        "station": "C",
        "departs_at": "2026-09-11T08:00",
        "scheduled_at": "2026-09-11T10:00",
        "last_station": "B",
        "last_scheduled_at": "2026-09-11T09:00",
        "last_actual_at": "2026-09-11T09:02",
    }
    unseen = known | {"train_id": "new", "station": "Q", "last_station": "P"}
    bare = {"station": "Q", "scheduled_at": "2026-09-12T00:10"}
    made = answer(pd.DataFrame([known, unseen, bare, known | {"minutes_late_spent": 45}]))
    assert made["minutes_late"][0] == pytest.approx(-4, abs=1.5)
    assert made["minutes_late_p10"][3] >= 45
    assert made["minutes_late"].between(made["minutes_late_p10"], made["minutes_late_p90"]).all()
    with pytest.raises(ValueError, match="row 1 needs all or none of last_station"):
        answer(pd.DataFrame([bare | {"last_station": "B"}]))


def test_a_saved_model_answers_for_known_and_unseen_codes(troubles, tmp_path):
    request = pd.DataFrame({"delay_code": ["SIGNAL", "DOOR", "NEW", None], "station": "JUNCTION"})
    made = served(troubles, tmp_path)(request.assign(occurred_at="2026-03-25T12:00"))
    assert made["delay_minutes"][:2].tolist() == pytest.approx([25, 0], abs=2)
    assert (made >= 0).all(axis=None)


def test_signed_ranges_add_the_held_out_errors():
    held_out = pd.DataFrame({"situation": "", "late": np.arange(-49.0, 50), "late_forecast": 0.0})
    forecasts, situations = pd.DataFrame({"late": [-3.0]}), pd.Series([""])
    for least, low in ((-np.inf, -43), (-10, -10)):
        made = Ranges(held_out, Differences(least)).around(forecasts, "late", situations)
        assert made.iloc[0].tolist() == pytest.approx([-3, low, 37])


@pytest.mark.filterwarnings("ignore:All-NaN")
@given(arrays(float, (4, 5), elements=st.floats(-99, 99) | st.just(np.nan)))
def test_quantiles_agree_with_numpy(values):
    levels = (0.1, 0.5, 1)
    np.testing.assert_allclose(
        quantiles(values, levels), np.nanquantile(values, levels, axis=1), atol=1e-9
    )
