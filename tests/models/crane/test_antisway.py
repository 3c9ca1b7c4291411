import numpy as np
import pytest

from models.crane import reference
from models.crane.antisway import tuning
from models.crane.antisway.feedback import fuzzy, rule_bases
from models.crane.antisway.optimal import optimal_seconds
from models.crane.antisway.pendulum import STEP_SECONDS
from models.crane.antisway.simulation import Rig, simulate, stated_rope, true_rope
from models.crane.antisway.trials import measure, run_trials, trial_moves, tuned

MOVES, ROPES, ERRORS = [20, 40, 60], [10, 20, 30], [-0.1, 0, 0.1]


@pytest.fixture(scope="module")
def trials():
    rows = run_trials(trial_moves(MOVES, ROPES, ERRORS, 2, 15), Rig(), 90)
    keys = ["controller", "scenario", "move_m", "rope_m", "rope_error"]
    return rows.set_index(keys).sort_index()


def still(sensed):
    return np.zeros((1, len(sensed.angle)))


def test_a_wide_free_swing_keeps_its_size_and_is_slower_than_a_linear_one():
    move = trial_moves([0], [10], [0], 60, 0).query("scenario == 'swing'")
    sway = simulate(still, move, Rig(), 70).sway_m.ravel()

    crossings = np.flatnonzero(np.diff(np.sign(sway))) * STEP_SECONDS
    linear_period = 2 * np.pi * np.sqrt(10 / 9.81)
    # The elliptic integral gives 1.0732 at 60 degrees.
    assert 2 * np.diff(crossings).mean() / linear_period == pytest.approx(1.0732, abs=0.002)
    assert sway[-200:].max() == pytest.approx(10 * np.sin(np.radians(60)), abs=0.01)


def test_no_controller_gets_more_than_the_drive_can_give():
    moves = trial_moves([40], [30], [0], 0, 0)
    trace = simulate(lambda sensed: still(sensed) + 99, moves, Rig(), 10)
    assert trace.acceleration_m_s2.max() == pytest.approx(0.8)
    assert trace.to_go_m[-1] == pytest.approx(40 - 10 - 20)


def test_a_swing_that_passes_the_target_at_the_end_has_not_settled():
    move = trial_moves([0], [10], [0], 2, 0).query("scenario == 'swing'")
    outcome = measure(still, move, Rig(), 5.25 * 2 * np.pi * np.sqrt(10 / 9.81))
    assert np.isnan(outcome["settle_seconds"]).all()
    assert outcome["residual_sway_m"] == pytest.approx(10 * np.sin(np.radians(2)), abs=0.001)


def test_the_rivals_do_what_linear_theory_says_on_forty_metres(trials):
    def outcome(controller, rope_error):
        return trials.loc[controller, "calm", 40, 30, rope_error]

    assert optimal_seconds(40, 30, Rig()) == pytest.approx(15.4, abs=0.05)
    # They come within 50 mm a little before they stop, at 20.5 s and 26.0 s.
    assert 19.5 < outcome("zv", 0)["settle_seconds"] <= 20.5
    assert 25 < outcome("zvd", 0)["settle_seconds"] <= 26
    assert outcome("zv", 0.1)["residual_sway_m"] == pytest.approx(0.32, abs=0.03)
    assert outcome("bang_bang", 0)["residual_sway_m"] > 1


def test_fuzzy_always_settles_and_is_sooner_than_zvd(trials):
    seconds = trials["settle_seconds"]
    assert seconds["fuzzy"].count() == 81
    zvd = seconds["zvd", "calm"].dropna()
    assert (seconds["fuzzy", "calm"][zvd.index] < zvd).mean() >= 0.75


def test_input_shaping_cannot_undo_a_swing_or_a_gust(trials):
    assert trials.loc[(["zv", "zvd"], ["swing", "gust"]), "settle_seconds"].count() == 0


@pytest.mark.parametrize("rig", [Rig(), Rig(2, 0.3), Rig(5, 1.2)])
def test_fuzzy_settles_short_and_backward_moves_on_other_drives(rig):
    moves = trial_moves([-30, 1], [7, 45], [0.15], 5, 20)
    controller = fuzzy(tuned("fuzzy")[None], stated_rope(moves), rig)
    assert np.isfinite(measure(controller, moves, rig, 60)["settle_seconds"]).all()


def test_the_anti_sway_rules_are_mamdani_rules_too():
    points = np.random.default_rng(0).uniform(-1.5, 1.5, (3, 2))
    for rules in rule_bases(tuned("fuzzy")):
        theirs = reference.compute(reference.control_system(rules), rules, points)
        assert rules(*points.T) == pytest.approx(theirs, abs=0.01)


def test_tuning_never_sees_a_trials_move_or_rope():
    moves = tuning.tuning_moves()
    assert not moves["move_m"].abs().isin(MOVES).any()
    assert not moves["rope_m"].isin(ROPES).any()
    assert not np.isin(true_rope(moves), true_rope(trial_moves(MOVES, ROPES, ERRORS, 0, 0))).any()


def test_tuning_repeats_itself_and_improves_on_the_first_guess():
    moves = tuning.tuning_moves().query("move_m == 16 and rope_m < 20")

    def seconds(parameters):
        controller = tuning.DESIGNS["lqr"][0](parameters[None], stated_rope(moves), Rig())
        return measure(controller, moves, Rig(), 40)["settle_seconds"].mean()

    first, again = (tuning.tune("lqr", moves, deadlines=[1.3], steps=4) for _ in range(2))

    assert first.tolist() == again.tolist()
    assert seconds(first) < seconds(0 * first)


def test_a_wrong_rope_is_found_out_within_seconds():
    moves, ropes = trial_moves([40], [30], [-0.1, 0.1], 0, 0), []

    def speed_up(sensed):
        ropes.append(sensed.rope_m)
        return still(sensed) + 0.8

    simulate(speed_up, moves, Rig(), 5)
    assert ropes[0].ravel() == pytest.approx(30)
    assert ropes[-1].ravel() == pytest.approx([27, 33] * 3, rel=0.02)
