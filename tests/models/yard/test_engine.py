import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.dwell.curves import EDGES
from models.yard import terms
from models.yard.engine import replay
from models.yard.ground import Block, Plan
from models.yard.terms import NOWHERE, Boxes, Events, Forecasts, Rule, events_of
from tests.yard_support import weibull

RULES = [terms.RANDOM, terms.LEVELLING, terms.LATEST_TOP, terms.BEST_FIT, terms.LEAST_BLOCKING]


def ground(rows, tiers, bays=1, blocks=1, within_bay=False):
    block = Block("A", "20ft", rows, range(1, bays + 1), tiers)
    return Plan([block] * blocks, within_bay).stacks_in("20ft")


def traffic(arrives_at, leaves_at, *, stands_in=None, lengths=None):
    """Return boxes, forecasts that are right in the mean, and events."""
    arrives_at, leaves_at = np.array(arrives_at, float), np.array(leaves_at, float)
    count = len(arrives_at)
    boxes = Boxes(
        leaves_at, np.array(lengths or [20] * count), np.array(stands_in or [NOWHERE] * count)
    )
    curves = weibull(leaves_at - arrives_at).astype(np.float32)
    forecasts = Forecasts(np.arange(count), arrives_at, leaves_at, curves, EDGES)
    return boxes, forecasts, events_of(arrives_at, leaves_at, arrives_at)


def first(events, count):
    return Events(*(column[:count] for column in events))


@given(
    stays=st.lists(
        st.tuples(st.integers(0, 20), st.integers(1, 40), st.sampled_from([20, 20, 40])),
        min_size=8,
        max_size=40,
    ),
    shape=st.tuples(
        st.integers(1, 3), st.integers(1, 4), st.integers(1, 2), st.integers(1, 2), st.booleans()
    ),
    kind=st.sampled_from(RULES),
)
def test_no_box_floats_vanishes_or_is_doubled_at_any_moment(stays, shape, kind):
    arrives_at, hours, lengths = map(np.array, zip(*stays, strict=True))
    stacks = ground(*shape)
    boxes, forecasts, events = traffic(arrives_at, arrives_at + hours, lengths=list(lengths))
    reach = np.searchsorted(stacks.reach_starts, range(len(stacks.tiers)), side="right")
    here, before = set(), None

    for count, (event, box) in enumerate(zip(events.kind, events.subject, strict=True), 1):
        now = replay(stacks, boxes, forecasts, first(events, count), Rule(kind), 0)

        if event != terms.FORECAST:
            here ^= {box}
        standing = set(np.flatnonzero(now.stack != NOWHERE))
        assert standing == here - set(np.flatnonzero(now.has_overflowed))
        for stack, most in enumerate(stacks.tiers):
            own = now.stack == stack
            assert sorted(now.tier[own]) == list(range(own.sum()))
            assert own.sum() <= most
            assert len(set(lengths[own])) <= 1
        if event == terms.PICKUP and before.stack[box] != NOWHERE:
            above = (before.stack == before.stack[box]) & (before.tier > before.tier[box])
            assert now.relocations[box] == above.sum()
            assert set(np.flatnonzero(now.stack != before.stack)) == {box, *np.flatnonzero(above)}
            assert set(reach[now.stack[above & ~now.has_overflowed]]) <= {reach[before.stack[box]]}
        before = now


def test_a_buried_box_costs_a_move_for_each_box_above_it():
    buried = traffic([0, 0, 0], [5, 9, 7], stands_in=[0, 0, 0])

    outcome = replay(ground(3, 3), *buried, Rule(terms.LEVELLING), 0)

    assert outcome.relocations.tolist() == [2, 0, 0]
    assert outcome.inversions.tolist() == [2, 0, 0]


@pytest.mark.parametrize(
    ("kind", "stack"),
    [(terms.LEVELLING, 0), (terms.LATEST_TOP, 1), (terms.BEST_FIT, 2), (terms.LEAST_BLOCKING, 2)],
)
def test_each_rule_picks_its_own_stack(kind, stack):
    # The lowest stack leaves first, and the latest top stands on an early leaver.
    boxes, forecasts, events = traffic(
        [0] * 6, [3, 4, 400, 200, 150, 30], stands_in=[0, 1, 1, 2, 2, NOWHERE]
    )

    outcome = replay(ground(3, 4), boxes, forecasts, first(events, 12), Rule(kind), 0)

    assert outcome.stack[5] == stack


@pytest.mark.parametrize("kind", [terms.LATEST_TOP, terms.LEAST_BLOCKING])
@pytest.mark.parametrize(("known_at", "stack"), [(9, 1), (11, 0)])
def test_a_pickup_advice_counts_only_once_it_is_known(kind, known_at, stack):
    boxes, forecasts, _ = traffic([0, 0, 10], [300, 60, 50], stands_in=[0, 1, NOWHERE])
    advised = Forecasts(
        np.append(forecasts.box, 0),
        np.append(forecasts.made_at, 9),
        np.append(forecasts.leaves_at, 12),
        np.vstack([forecasts.survival, weibull(3)], dtype=np.float32),
        EDGES,
    )
    events = events_of(np.array([0, 0, 10]), np.full(3, np.inf), np.array([0, 0, 10, known_at]))

    assert replay(ground(2, 3), boxes, advised, events, Rule(kind), 0).stack[2] == stack


def test_a_box_that_has_outstayed_a_short_forecast_may_be_the_better_base():
    boxes, forecasts, _ = traffic([0, 40, 48], [5, 70, 78], stands_in=[0, 1, NOWHERE])
    # Nine in ten leave within hours. The rest are held for weeks.
    forecasts.survival[0] = 0.9 * weibull(5) + 0.1 * weibull(600)
    events = events_of(forecasts.made_at, np.full(3, np.inf), forecasts.made_at)

    ours, paper = (
        replay(ground(2, 3), boxes, forecasts, events, Rule(kind), 0).stack[2]
        for kind in (terms.LEAST_BLOCKING, terms.LATEST_TOP)
    )

    assert (ours, paper) == (0, 1)


@pytest.mark.parametrize("kind", RULES)
def test_a_full_yard_overflows_alike_under_every_rule_and_keeps_room_to_dig(kind):
    outcome = replay(ground(2, 3), *traffic(range(6), range(10, 16)), Rule(kind), 0)

    assert outcome.has_overflowed.tolist() == [False] * 4 + [True] * 2
    assert (outcome.relocations >= 0).tolist() == [True] * 4 + [False] * 2
