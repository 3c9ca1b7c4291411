"""The compiled replay of one area of a yard, and the rules that choose a stack.

Both are in one file because numba's cache notices a change only in the file of the function that
was called. Importing it loads numba.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from models.yard.terms import (
    ARRIVAL,
    BEST_FIT,
    FORECAST,
    LATEST_TOP,
    LEAST_BLOCKING,
    LEVELLING,
    NOWHERE,
    Boxes,
    Events,
    Forecasts,
    Outcome,
    Rule,
    Stacks,
)

# Later than any real time, in hours, yet small enough to add hours to.
NEVER = 1e9
FORBIDDEN = 1e30
# The fills at which the first and the second column of weights hold.
SPARSE, DENSE = 0.25, 0.75

# These allocate nothing. Without reference counts, handing them tuples of arrays is free.
_OPTIONS = {"cache": True, "nogil": True, "fastmath": True, "error_model": "numpy", "_nrt": False}
step = njit(**_OPTIONS)
inlined = njit(**_OPTIONS, forceinline=True)


class Yard(NamedTuple):
    """The state of a replay.

    Attributes:
        slots: The box at each stack and tier.
        earliest: The first true departure at or below each slot.
        forecast: Each box's newest forecast.
        stays: Each box's chance of being there at each hour of the rule's horizon.
        intact: The same for all of a stack's boxes together.
        typical: The mean of ``stays`` over the boxes in the yard.
        rivals: How their departures fall on the horizon.
        probes: Scratch: the rows whose products with ``intact`` describe a stack to one box.
        weights: Scratch: the weights at the present fill.
        costs: Scratch: the cost of each stack.
    """

    slots: np.ndarray
    heights: np.ndarray
    earliest: np.ndarray
    reach: np.ndarray
    reach_load: np.ndarray
    forecast: np.ndarray
    stays: np.ndarray
    intact: np.ndarray
    typical: np.ndarray
    rivals: np.ndarray
    probes: np.ndarray
    weights: np.ndarray
    costs: np.ndarray


def replay(
    stacks: Stacks, boxes: Boxes, forecasts: Forecasts, events: Events, rule: Rule, seed: int
) -> Outcome:
    """Play the events. A box needs a forecast by its arrival, and the seed settles ties."""
    count, points = len(boxes.leaves_at), len(rule.horizon)
    ground, tiers = len(stacks.tiers), stacks.tiers.max(initial=1)
    yard = Yard(
        slots=np.full((ground, tiers), NOWHERE),
        heights=np.zeros(ground, int),
        earliest=np.zeros((ground, tiers)),
        reach=np.repeat(np.arange(len(stacks.reach_room)), np.diff(stacks.reach_starts)),
        reach_load=np.zeros(len(stacks.reach_room), int),
        forecast=np.zeros(count, int),
        stays=np.ones((count, points), np.float32),
        intact=np.ones((ground, points), np.float32),
        typical=np.ones(points, np.float32),
        rivals=np.zeros(points, np.float32),
        probes=np.zeros((3, points), np.float32),
        weights=np.zeros(len(rule.weights), np.float32),
        costs=np.zeros(ground),
    )
    outcome = Outcome(
        stack=np.full(count, NOWHERE),
        tier=np.full(count, NOWHERE),
        relocations=np.full(count, -1),
        inversions=np.zeros(count, int),
        has_overflowed=np.zeros(count, bool),
    )
    # Enough for each box to be drawn for afresh at most of its moves.
    draws = np.random.default_rng(seed).random(4 * count + 1)
    _play(yard, stacks, boxes, forecasts, events, rule, draws, outcome)
    return outcome


@step
def _play(
    yard: Yard,
    stacks: Stacks,
    boxes: Boxes,
    forecasts: Forecasts,
    events: Events,
    rule: Rule,
    draws: np.ndarray,
    outcome: Outcome,
) -> None:
    reads_curves = rule.kind == LEAST_BLOCKING
    refreshed_at, inversions, moves = -NEVER, 0, 0
    for event in range(len(events.at)):
        now, kind, box = events.at[event], events.kind[event], events.subject[event]
        if kind == FORECAST:
            box = forecasts.box[box]
            yard.forecast[box] = events.subject[event]
            if reads_curves and outcome.stack[box] != NOWHERE:
                _condition(yard, forecasts, rule, box, refreshed_at, now)
                _combine(yard, outcome.stack[box])
            continue

        source = outcome.stack[box]
        if kind == ARRIVAL:
            lifts = 1
        elif source == NOWHERE:
            continue
        else:
            lifts = yard.heights[source] - 1 - outcome.tier[box]
            outcome.relocations[box], outcome.inversions[box] = lifts, inversions

        is_chosen = kind != ARRIVAL or boxes.stands_in[box] == NOWHERE
        if reads_curves and lifts and is_chosen and now - refreshed_at >= rule.refresh_hours:
            refreshed_at = now
            _refresh(yard, forecasts, rule, now)

        for _ in range(lifts):
            if kind == ARRIVAL:
                moved = box
                first, last = _emptiest_block(yard, stacks)
                if reads_curves:
                    _condition(yard, forecasts, rule, box, refreshed_at, now)
            else:
                moved = yard.slots[source, yard.heights[source] - 1]
                inversions -= _lift(yard, boxes, outcome, source)
                reach = yard.reach[source]
                first, last = stacks.reach_starts[reach], stacks.reach_starts[reach + 1]
            target = boxes.stands_in[moved]
            if is_chosen:
                _price(yard, stacks, boxes, forecasts, rule, moved, source, first, last, now)
                target = _cheapest(yard.costs, first, last, draws[moves % len(draws)])
                moves += 1
            if target == NOWHERE:
                outcome.has_overflowed[moved] = True
            else:
                inversions += _put(yard, boxes, outcome, moved, target)
                if reads_curves:
                    _combine(yard, target)

        if kind != ARRIVAL:
            inversions -= _lift(yard, boxes, outcome, source)
            if reads_curves:
                _combine(yard, source)


@step
def _put(yard: Yard, boxes: Boxes, outcome: Outcome, box: int, stack: int) -> bool:
    """Set a box on a stack. Return whether it stands above an earlier leaver."""
    tier, own = yard.heights[stack], boxes.leaves_at[box]
    yard.slots[stack, tier] = box
    yard.earliest[stack, tier] = min(own, yard.earliest[stack, tier - 1]) if tier else own
    yard.heights[stack] += 1
    yard.reach_load[yard.reach[stack]] += 1
    outcome.stack[box], outcome.tier[box] = stack, tier
    return yard.earliest[stack, tier] < own


@step
def _lift(yard: Yard, boxes: Boxes, outcome: Outcome, stack: int) -> bool:
    """Take a stack's top box. Return whether it stood above an earlier leaver."""
    tier = yard.heights[stack] - 1
    box = yard.slots[stack, tier]
    yard.heights[stack] = tier
    yard.reach_load[yard.reach[stack]] -= 1
    outcome.stack[box] = NOWHERE
    return yard.earliest[stack, tier] < boxes.leaves_at[box]


@step
def _emptiest_block(yard: Yard, stacks: Stacks) -> tuple[int, int]:
    """Return the run of stacks of the block that has the largest share of its room left."""
    least, first, last = FORBIDDEN, 0, 0
    for block in range(len(stacks.block_starts) - 1):
        start, end = stacks.block_starts[block], stacks.block_starts[block + 1]
        load = room = 0
        for reach in range(yard.reach[start], yard.reach[end - 1] + 1):
            load += yard.reach_load[reach]
            room += stacks.reach_room[reach]
        if load / room < least:
            least, first, last = load / room, start, end
    return first, last


@step
def _cheapest(costs: np.ndarray, first: int, last: int, draw: float) -> int:
    """Return one of the stacks of least cost, each as likely, or NOWHERE if none is allowed."""
    least, ties = FORBIDDEN, 0
    for stack in range(first, last):
        least = min(least, costs[stack])
    if least == FORBIDDEN:
        return NOWHERE
    for stack in range(first, last):
        ties += costs[stack] == least
    skip = int(draw * ties)
    for stack in range(first, last):
        skip -= costs[stack] == least
        if skip < 0:
            return stack
    return NOWHERE


@step
def _price(
    yard: Yard,
    stacks: Stacks,
    boxes: Boxes,
    forecasts: Forecasts,
    rule: Rule,
    box: int,
    source: int,
    first: int,
    last: int,
    now: float,
) -> None:
    """Fill in the cost of putting a box on each stack of a run."""
    long = 0.0
    if rule.kind == LEAST_BLOCKING:
        _set_weights(yard, stacks, rule, first, last)
        long = _set_probes(yard, rule, box)
    for stack in range(first, last):
        height, reach = yard.heights[stack], yard.reach[stack]
        top = yard.slots[stack, height - 1] if height else box
        cost = 0.0
        if (
            stack == source
            or height >= stacks.tiers[stack]
            or boxes.length[top] != boxes.length[box]
            or yard.reach_load[reach] >= stacks.reach_room[reach]
        ):
            cost = FORBIDDEN
        elif rule.kind == LEVELLING:
            cost = height
        elif rule.kind == LATEST_TOP:
            cost = -max(forecasts.leaves_at[yard.forecast[top]] - now, 0.0) if height else -NEVER
        elif rule.kind == BEST_FIT:
            # The tightest stack that the box does not block, else the one that it blocks latest.
            slack = (yard.earliest[stack, height - 1] if height else NEVER) - boxes.leaves_at[box]
            cost = slack if slack >= 0 else 2 * NEVER - slack
        elif rule.kind == LEAST_BLOCKING:
            cost = _weigh(yard, stack, height / stacks.tiers[stack], long)
        yard.costs[stack] = cost


@inlined
def _weigh(yard: Yard, stack: int, level: float, long: float) -> float:
    """Return a stack's cost by our rule. `weights.py` explains the terms, in this order."""
    blocks, before, after, overstay = np.float32(1), np.float32(0), np.float32(0), np.float32(0)
    for point in range(len(yard.rivals)):
        intact = yard.intact[stack, point]
        blocks -= yard.probes[0, point] * intact
        before += yard.rivals[point] * intact
        after += yard.probes[1, point] * intact
        overstay += yard.probes[2, point] * (np.float32(1) - intact)
    weight, high, doubt = yard.weights, 2 * level - 1, blocks - 0.5
    return (
        blocks
        + before * (weight[0] + weight[1] * before + weight[2] * high)
        + after * (weight[3] + weight[4] * after)
        + overstay * weight[5]
        + doubt * (weight[6] * doubt + weight[7] * high + weight[8] * long)
        + high * (weight[9] + weight[10] * high + weight[11] * long)
        + (level == 0) * (weight[12] + weight[13] * long)
    )


@step
def _set_weights(yard: Yard, stacks: Stacks, rule: Rule, first: int, last: int) -> None:
    """Set the weights for how full a run of stacks is."""
    boxes = slots = 0
    for stack in range(first, last):
        boxes += yard.heights[stack]
        slots += stacks.tiers[stack]
    share = min(max((boxes / slots - SPARSE) / (DENSE - SPARSE), 0.0), 1.0)
    for term in range(len(yard.weights)):
        yard.weights[term] = (1 - share) * rule.weights[term, 0] + share * rule.weights[term, 1]


@step
def _set_probes(yard: Yard, rule: Rule, box: int) -> float:
    """Prepare to weigh stacks for a box. Return how long it stays beside the others, -1 to 1."""
    stays, horizon = yard.stays[box], rule.horizon
    outlasts, typical_hours = 0.0, 1e-6
    for point in range(len(stays)):
        hours = (horizon[min(point + 1, len(stays) - 1)] - horizon[max(point - 1, 0)]) / 2
        yard.probes[0, point] = _leaving(stays, point)
        yard.probes[1, point] = yard.rivals[point] * stays[point]
        yard.probes[2, point] = hours * stays[point]
        outlasts += yard.probes[1, point]
        typical_hours += hours * yard.typical[point]
    for point in range(len(stays)):
        yard.probes[2, point] /= typical_hours
    return 2 * outlasts - 1


@step
def _leaving(stays: np.ndarray, point: int) -> float:
    """Return the chance of leaving around a point: half of that on either side of it."""
    after = stays[point + 1] if point + 1 < len(stays) else 0.0
    return (stays[max(point - 1, 0)] - after) / 2


@step
def _condition(
    yard: Yard, forecasts: Forecasts, rule: Rule, box: int, origin: float, now: float
) -> None:
    """Lay a box's forecast on the horizon that starts at ``origin``, given that it is here now."""
    own = yard.forecast[box]
    survival, edges, made_at = forecasts.survival[own], forecasts.edges, forecasts.made_at[own]
    # A box that has outstayed its whole curve starts on the last stretch again.
    age = min(max(now - made_at, 0.0), edges[-2])
    edge, scale = 0, 1.0
    for point in range(len(rule.horizon)):
        hours = min(age + max(origin + rule.horizon[point] - now, 0.0), edges[-1])
        while edges[edge + 1] < hours:
            edge += 1
        share = (hours - edges[edge]) / (edges[edge + 1] - edges[edge])
        chance = survival[edge] + share * (survival[edge + 1] - survival[edge])
        if point == 0:
            scale = 1 / max(chance, 1e-30)
        yard.stays[box, point] = chance * scale


@step
def _combine(yard: Yard, stack: int) -> None:
    """Work out a stack's chance of being intact, taking its boxes to leave independently."""
    intact = yard.intact[stack]
    for point in range(len(intact)):
        intact[point] = 1
    for tier in range(yard.heights[stack]):
        stays = yard.stays[yard.slots[stack, tier]]
        for point in range(len(intact)):
            intact[point] *= stays[point]


@step
def _refresh(yard: Yard, forecasts: Forecasts, rule: Rule, now: float) -> None:
    """Start the horizon at now."""
    typical, count = yard.typical, 0
    for stack in range(len(yard.heights)):
        for tier in range(yard.heights[stack]):
            box = yard.slots[stack, tier]
            _condition(yard, forecasts, rule, box, now, now)
            count += 1
            share = np.float32(1 / count)
            for point in range(len(typical)):
                typical[point] += share * (yard.stays[box, point] - typical[point])
        _combine(yard, stack)
    for point in range(len(typical)):
        yard.rivals[point] = _leaving(typical, point)
