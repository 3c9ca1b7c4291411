"""The arrays that the compiled engine takes and gives. Times are hours from any one origin."""

from typing import NamedTuple

import numpy as np

from models.yard.weights import POLICIES

RANDOM, LEVELLING, LATEST_TOP, BEST_FIT, LEAST_BLOCKING = range(5)
# At one moment, events happen in this order.
FORECAST, ARRIVAL, PICKUP = range(3)
NOWHERE = -1


class Stacks(NamedTuple):
    """The ground of one area. Stacks are numbered so that each block and each reach is a run.

    Attributes:
        tiers: How high each stack may be.
        block_starts: The first stack of each block, and then the number of stacks.
        reach_starts: The same for the runs within which a relocated box is put down again.
        reach_room: How many boxes each reach may be given.
    """

    tiers: np.ndarray
    block_starts: np.ndarray
    reach_starts: np.ndarray
    reach_room: np.ndarray


class Boxes(NamedTuple):
    """The boxes of one area.

    Attributes:
        leaves_at: The truth, which only the count of inversions and the best fit may read.
        length: Only boxes of one length share a stack.
        stands_in: The stack in which a box arrives, or NOWHERE to let the rule choose.
    """

    leaves_at: np.ndarray
    length: np.ndarray
    stands_in: np.ndarray


class Forecasts(NamedTuple):
    """Every forecast about the boxes.

    Attributes:
        box: Whom each is about.
        leaves_at: Its point forecast.
        survival: Its chance that the box is still there ``edges`` hours after ``made_at``.
        edges: Rising from zero.
    """

    box: np.ndarray
    made_at: np.ndarray
    leaves_at: np.ndarray
    survival: np.ndarray
    edges: np.ndarray


class Events(NamedTuple):
    """In order of time. The subject is a forecast for FORECAST, and otherwise a box."""

    at: np.ndarray
    kind: np.ndarray
    subject: np.ndarray


class Rule(NamedTuple):
    """How to choose a stack. All but ``kind`` concern LEAST_BLOCKING alone.

    Attributes:
        weights: One of ``POLICIES``.
        horizon: The hours ahead at which curves are compared, rising from zero.
        refresh_hours: How often curves are conditioned anew on the boxes being still there.
    """

    kind: int
    weights: np.ndarray = POLICIES["plain"]
    horizon: np.ndarray = np.array(
        [0, 2, 4, 8, 14, 22, 32, 44, 58, 76, 98, 126, 164, 220, 300, 440], dtype=float
    )
    refresh_hours: float = 6.0


class Outcome(NamedTuple):
    """What became of each box.

    Attributes:
        stack: Where it stands at the end, or NOWHERE.
        tier: Its last tier, from zero.
        relocations: The boxes lifted off it at its pick-up. Negative if it was not picked
            from a stack.
        inversions: At that pick-up, the boxes in the area that stood above an earlier leaver.
        has_overflowed: Whether it was set aside for want of a slot.
    """

    stack: np.ndarray
    tier: np.ndarray
    relocations: np.ndarray
    inversions: np.ndarray
    has_overflowed: np.ndarray


def events_of(arrives_at: np.ndarray, leaves_at: np.ndarray, known_at: np.ndarray) -> Events:
    """Merge arrivals, pick-ups and forecasts. What is at infinity never happens."""
    times = {FORECAST: known_at, ARRIVAL: arrives_at, PICKUP: leaves_at}
    at = np.concatenate(list(times.values()), dtype=float)
    kind = np.repeat(list(times), [len(own) for own in times.values()])
    subject = np.concatenate([np.arange(len(own)) for own in times.values()])
    order = np.argsort(at, kind="stable")[: np.count_nonzero(at < np.inf)]
    return Events(at[order], kind[order], subject[order])
