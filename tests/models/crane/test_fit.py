import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.crane import description, fleet, perceptron
from models.crane.controller import fit_controllers
from models.crane.evaluation import digest, fit_and_score, shortage
from models.crane.mamdani import Variable
from tests.crane_support import logged_samples, true_power, uci_samples


@pytest.fixture(scope="module")
def uci():
    return fit_and_score(uci_samples())


@pytest.fixture(scope="module")
def logged():
    return fit_and_score(logged_samples(80))


def test_fifteen_rules_learn_the_papers_table_and_say_so_in_words(uci):
    rows = uci_samples()
    answers = uci.controller.predict(rows["speed"], rows["angle"])

    assert (answers["power"] - rows["power"]).abs().mean() == pytest.approx(uci.score("fit_mae"))
    assert uci.score("fit_mae") < 0.05
    assert uci.score("scikit_fuzzy_gap") < 1e-3
    assert [len(own.labels) for own in uci.controller.rules.variables] == [3, 5, 3]
    assert (
        "If speed is low and angle is zero, then power is high." in uci.controller.rules.in_words()
    )
    assert uci.controller.support == (1,) * 15


def test_a_row_that_is_left_out_is_unknown_to_every_method(uci):
    power = uci_samples()["power"]
    of_the_others = (power.sum() - power) / 14
    assert uci.score("leave_one_out_mae", "mean") == pytest.approx(
        (power - of_the_others).abs().mean()
    )
    for method in ("fuzzy", "mlp", "neuro_fuzzy"):
        assert uci.score("mae", method) > uci.score("fit_mae", method) + 0.03


def test_every_method_learns_a_smooth_surface(logged):
    for method in ("fuzzy", "mlp", "neuro_fuzzy"):
        assert logged.score("mae", method) < logged.score("mae", "mean") / 3
    assert "leave_one_out_mae" not in set(logged.scores["metric"])


def test_units_change_nothing_but_the_units():
    table, units = logged_samples(20).to_numpy(), np.array([64, 1 / 64, 1024])
    plain, scaled = fit_controllers([table, table * units])
    assert scaled.rules(*(table * units).T[:2]) / 1024 == pytest.approx(
        plain.rules(*table.T[:2]), rel=1e-6
    )


def test_a_long_log_with_wild_readings_still_gives_the_surface(monkeypatch):
    monkeypatch.setattr(perceptron, "EPOCHS", 1)
    rows = logged_samples(20_000)
    rows.loc[0, "speed"], rows.loc[1, "power"] = 9999, 65535

    fit = fit_and_score(rows)

    new = logged_samples(200, seed=1)
    misses = fit.controller.rules(new["speed"], new["angle"]) - true_power(
        new["speed"], new["angle"]
    )
    assert np.abs(misses).mean() < 5
    assert fit.score("wild_samples") == 2


def test_angles_that_are_never_negative_are_not_called_so():
    [controller] = fit_controllers([logged_samples(12).abs().to_numpy()])
    assert "negative" not in " ".join(controller.rules.in_words())


def test_input_out_of_range_is_clamped_and_flagged(uci):
    answers = uci.controller.predict([10, 99, 5, 5], [0, 0, -5, -8])
    assert answers["is_clamped"].tolist() == [False, True, False, True]
    powers = answers.filter(like="power").to_numpy()
    assert powers[::2] == pytest.approx(powers[1::2])


def test_the_surface_never_leaves_the_sampled_powers(logged):
    low, high = logged.controller.powers
    assert (
        description.surface(logged.controller, 41)["power"].between(low - 0.01, high + 0.01).all()
    )


def test_too_few_or_unvarying_samples_are_named():
    assert shortage(logged_samples(8)) is None
    assert "7 of the 8" in shortage(logged_samples(7))
    assert shortage(logged_samples(9).assign(angle=0.0)) == "its angle never varies"


def test_the_digest_follows_the_samples_and_not_their_order():
    rows = logged_samples(9)
    assert digest(rows) == digest(rows[::-1]) != digest(rows[1:])


def test_networks_that_train_side_by_side_learn_as_they_would_alone():
    first, second = np.random.default_rng(0).uniform(size=(2, 10, 3))
    [alone] = perceptron.train([first], seed=0)
    assert perceptron.train([second[:4], first], seed=0)[1] == pytest.approx(alone)


def test_the_network_keeps_the_papers_schedule():
    assert [perceptron.learning_rate(n) for n in (19, 20)] == pytest.approx([0.3, 0.297])
    assert [perceptron.momentum(n) for n in (24, 25)] == pytest.approx([0.3, 0.297])


@given(st.floats(-1e4, 1e4), st.floats(1e-3, 1e4), st.integers(5, 60))
def test_a_grid_covers_its_range_in_even_steps(low, span, points):
    grid = description.round_grid(Variable("speed", low, low + span, (), (), ()), points)
    assert grid[0] <= low < low + span <= grid[-1]
    assert len(grid) <= points
    assert np.diff(grid) == pytest.approx(grid[1] - grid[0], rel=1e-5)


def test_a_saved_fleet_answers_each_crane_in_the_order_asked(uci, logged, tmp_path):
    fleet.Fleet({"../7": uci, "QC2": logged}).save(tmp_path)
    loaded = fleet.load(tmp_path)
    request = pd.DataFrame({"crane": ["QC2", "../7", "QC2"], "speed": [1, "2", 3], "angle": 0})

    powers = loaded.answer(request)["power"]

    assert powers[1] == pytest.approx(0.7, abs=0.02)
    assert powers[[0, 2]].tolist() == pytest.approx(logged.controller.rules([1, 3], 0))
    with pytest.raises(ValueError, match="no fit for crane 'QC3'"):
        loaded.answer(request.assign(crane="QC3"))
    with pytest.raises(ValueError, match="speed must be a finite number"):
        loaded.answer(request.assign(speed=[1, None, "fast"]))
    assert len(fleet.Fleet({"QC2": logged}).answer(request.drop(columns="crane"))) == 3
