"""The arrays that the compiled engine takes and gives. Times are hours from any one origin."""

from typing import NamedTuple

import numpy as np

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
    """Attributes:
    leaves_at: The truth, which only the count of inversions and the best fit may read.
    length: Only boxes of one length share a stack.
    stands_in: The stack in which a box arrives, or NOWHERE to let the rule choose.
    """

    leaves_at: np.ndarray
    length: np.ndarray
    stands_in: np.ndarray


class Forecasts(NamedTuple):
    """Attributes:
    box: Whom each forecast is about.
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


class Weights(NamedTuple):
    """What the least-blocking rule adds to the chance of blocking.

    Attributes:
        fit: For spoiling a stack that could have taken a longer stay.
        delay: For blocking a box that leaves soon rather than late.
        sorting: For a long stay high up or a short stay low down.
        height: For height itself. The larger it is, the nearer the rule is to levelling.
    """

    fit: float = 0.6
    delay: float = 0.1
    sorting: float = 0.5
    height: float = 0.0


class Rule(NamedTuple):
    """Attributes:
    horizon: The hours ahead at which curves are compared, rising from zero.
    refresh_hours: How often curves are conditioned anew on the boxes being still there.
    """

    kind: int
    weights: Weights = Weights()
    horizon: np.ndarray = np.array(
        [0, 2, 4, 8, 14, 22, 32, 44, 58, 76, 98, 126, 164, 220, 300, 440], dtype=float
    )
    refresh_hours: float = 3.0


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
