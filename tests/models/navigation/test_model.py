import numpy as np
import pandas as pd
import pytest

from benchmarks.navigation import plain_encode, plain_training
from models.navigation import pattern_race
from models.navigation.crbm import Crbm, draw_batches, throw_dice
from models.navigation.model import Navigator
from models.navigation.patterns import Patterns
from models.navigation.race import race
from models.navigation.ship_types import habit_sums
from models.navigation.stops import find_stops
from models.navigation.study import Options
from models.navigation.windows import unscaled, windows_of
from tests.models.navigation.voyages import anchor, as_reports, call, moor, sail, together, voyage

CARGO, FERRIES = range(1, 6), range(11, 16)
NO_APPROACHES = pd.DataFrame(columns=["latitude", "longitude"])


def ferry(mmsi):
    return voyage(*[sail(25, 20 + mmsi % 5, turn=2), moor(15)] * 8, mmsi=mmsi)


@pytest.fixture(scope="module")
def minutes():
    return together(*(call(mmsi, stay=300) for mmsi in CARGO), *map(ferry, FERRIES))


@pytest.fixture(scope="module")
def result(minutes):
    types = pd.Series(dict.fromkeys(CARGO[:-1], "cargo") | dict.fromkeys(FERRIES[:-1], "passenger"))
    with pytest.MonkeyPatch.context() as patch:
        # tslearn takes ten seconds to compile its time warping, which the demo port's run covers.
        patch.setattr(pattern_race, "WARPED_ROWS", 10)
        return race(minutes, find_stops(minutes), types, NO_APPROACHES, Options(folds=3))


def test_a_window_holds_its_own_track_and_nothing_later():
    minutes = together(voyage(sail(2, 3), sail(1, 9), mmsi=1), voyage(sail(2, 20), mmsi=2))

    knots = unscaled(windows_of(minutes, history=2).reshape(5, 3, 2))[..., 0]

    assert knots.round().tolist() == [[3, 3, 3], [3, 3, 3], [3, 3, 9], [20] * 3, [20] * 3]


def test_the_fused_crbm_is_the_textbook_one(minutes):
    windows = windows_of(minutes, history=5)
    start, batches = Crbm.untrained(12, 2, 8, seed=1), list(draw_batches(windows, seed=1))[:100]

    fused, dice = start.trained(batches, seed=2), throw_dice(8, seed=2)
    plain = plain_training(start, batches, lambda shape: (next(dice).T + 1) / 2)

    assert np.abs(fused.weights - start.weights).max() > 0.05
    np.testing.assert_allclose(fused.encode(windows), plain_encode(plain, windows), atol=0.002)


def test_the_crbm_learns_a_rhythm_that_persistence_misses():
    windows = windows_of(voyage(*[sail(1, 4), sail(1, 12)] * 200), history=4)[4:]

    foreseen = Crbm.fit(windows, 2, 10, seed=0).expect(windows)

    assert np.abs(unscaled(foreseen) - unscaled(windows[:, -2:]))[:, 0].max() < 1


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_patterns_get_the_same_names_from_every_training(seed):
    legs = [moor(200), sail(200, 3), sail(200, 14), sail(200, 14, turn=20)]
    windows = windows_of(together(*(voyage(leg, mmsi=n) for n, leg in enumerate(legs))), 20)
    codes = Crbm.fit(windows, 2, 20, seed).encode(windows)

    patterns = Patterns.fit(codes, windows, 4, seed)

    names = [patterns.names[group] for group in patterns.groups(codes[100::200])]
    assert names == ["still", "manoeuvring", "cruising", "turning"]


@pytest.mark.parametrize("is_trained", [False, True])
def test_status_comes_from_motion_and_flags_a_forgotten_switch(result, is_trained):
    legs = [sail(30), anchor(240), sail(30), moor(240), sail(30)]
    said = [0, 0, 5, np.nan, 7]
    ship = voyage(*(leg | {"status": own} for leg, own in zip(legs, said, strict=True)), mmsi=99)
    navigator = result.navigator if is_trained else Navigator()

    states = navigator.describe(ship, find_stops(ship)).iloc[[15, 150, 285, 420, 555]]

    assert states["inferred_status"].tolist() == [0, 1, 0, 5, 0]
    assert states["is_status_contradicted"].tolist() == [False, True, True, False, False]
    assert states["status_confidence"].between(0.8, 1).all()
    assert states["crbm_pattern"].notna().all() == is_trained


def test_a_missing_type_is_inferred_from_a_ships_habits(result, minutes):
    patterns = result.navigator.describe(minutes, find_stops(minutes))["pattern"].cat.codes

    types = result.navigator.infer_types(habit_sums(minutes, patterns.to_numpy()))

    assert types.set_index("mmsi")["inferred_type"][[5, 15]].tolist() == ["cargo", "passenger"]


def test_every_rival_is_scored_and_one_is_served_for_each_target(result):
    methods = result.scores.groupby("target")["method"].agg(set)
    served = result.scores[result.scores["is_served"]].groupby("target")["method"].agg(set)

    assert methods["next_speed_knots"] == {"crbm", "persistence"}
    assert methods["status"] >= {"crbm", "raw_windows", "speed_rule", "swing_rule"}
    assert served.to_dict() == {target: {method} for target, method in result.methods.items()}


def test_a_saved_model_answers_position_reports_as_before(result, tmp_path):
    reports = as_reports(call()).astype(str)
    result.navigator.save(tmp_path)
    loaded = Navigator.load(tmp_path)

    answer = loaded.answer(reports)

    pd.testing.assert_frame_equal(answer, result.navigator.answer(reports))
    assert answer["inferred_status"][[20, 150, 600]].tolist() == [0, 1, 5]
    with pytest.raises(ValueError, match="Every report needs latitude"):
        loaded.answer(reports.drop(columns="latitude"))


def test_ships_that_never_move_or_give_a_status_can_be_trained_on():
    idle = together(*(voyage(moor(400) | {"status": np.nan}, mmsi=mmsi) for mmsi in (1, 2, 3)))

    result = race(idle, find_stops(idle), pd.Series(dtype=str), NO_APPROACHES, Options())

    states = result.navigator.describe(idle, find_stops(idle))
    assert {*states["pattern"], *states["crbm_pattern"], *states["inferred_status"]} == {"still", 5}
