import numpy as np
import pytest

from models.dwell import curves
from models.dwell.curves import EDGES

MEANS = np.array([3.0, 50.0, 900.0])
EXPONENTIAL = np.exp(-EDGES / MEANS[:, None])


def test_quantiles_and_chances_match_the_formula_also_past_the_last_edge():
    found = curves.quantiles(EXPONENTIAL, [0.1, 0.5, 0.9])

    assert found == pytest.approx(-MEANS[:, None] * np.log([0.9, 0.5, 0.1]))
    assert found[2, 2] > EDGES[-1]
    assert curves.chance_beyond(EXPONENTIAL, found[:, 2]) == pytest.approx(0.1)
    assert curves.chance_beyond(EXPONENTIAL, 7) == pytest.approx(np.exp(-7 / MEANS))


def test_a_limit_that_has_passed_is_certain_and_an_unknown_one_has_no_chance():
    chances = curves.chance_beyond(EXPONENTIAL[:2], np.array([-5, np.nan]))

    assert chances[0] == 1
    assert np.isnan(chances[1])


def test_a_box_that_missed_the_quick_group_is_forecast_with_the_slow_one():
    mixed = (0.9 * EXPONENTIAL[0] + 0.1 * EXPONENTIAL[1])[None]

    assert curves.given(mixed, 0) == pytest.approx(mixed)
    assert curves.given(mixed, 100)[0] == pytest.approx(EXPONENTIAL[1], abs=1e-6)


@pytest.mark.parametrize("spent", [0, 30, 5_000])
def test_a_box_that_has_outstayed_its_whole_curve_still_has_time_left(spent):
    certain = (EDGES < 12).astype(np.float32)[None]

    left = curves.quantiles(curves.given(certain, spent), [0.1, 0.5, 0.9])

    assert np.isfinite(left).all()
    assert (left > 0).all()
