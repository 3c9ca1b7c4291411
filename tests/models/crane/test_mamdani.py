import numpy as np
import pytest

from models.crane import reference
from models.crane.mamdani import RuleBase, Variable


def random_rules(seed):
    random = np.random.default_rng(seed)

    def variable(name, low, high, sets):
        centres = np.sort(random.uniform(low, high, sets))
        widths = random.uniform(0.08, 0.3, sets) * (high - low)
        return Variable(name, low, high, tuple("abcde"[:sets]), tuple(centres), tuple(widths))

    variables = variable("speed", 1, 10, 3), variable("angle", -5, 5, 5), variable("power", 0, 1, 3)
    return RuleBase(*variables, tuple(random.integers(3, size=15)))


@pytest.mark.parametrize("seed", range(4))
def test_arrays_give_what_scikit_fuzzy_gives_in_range_and_out_of_it(seed):
    rules = random_rules(seed)
    points = np.random.default_rng(seed).uniform([0, -6], [11, 6], (12, 2))

    theirs = reference.compute(reference.control_system(rules), rules, points)

    assert rules(*points.T) == pytest.approx(theirs, abs=1e-3)


def test_a_point_gets_the_same_answer_alone_and_among_many():
    rules = random_rules(0)
    speeds, angles = np.linspace(1, 10, 30), np.linspace(-5, 5, 20)
    grid = rules(speeds[:, None], angles)
    assert grid.shape == (30, 20)
    assert grid[17, 3] == pytest.approx(rules(speeds[17], angles[3]))


@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_a_missing_input_is_an_error(bad):
    with pytest.raises(ValueError, match="angle must be a finite number"):
        random_rules(0)([1, 2], [0, bad])


def test_a_point_far_from_every_set_still_has_an_answer():
    narrow = Variable("x", 0, 1e6, ("near",), (0.0,), (1.0,))
    output = Variable("y", 0, 2, ("one",), (1.0,), (0.2,))
    assert RuleBase(narrow, narrow, output, (0,))(1e6, 1e6) == pytest.approx(1)
