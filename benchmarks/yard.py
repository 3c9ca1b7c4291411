"""The replay of the paper's number of boxes in the paper's block, beside a SimPy model."""

import random
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from benchmarks.measure import Line, timed
from models.dwell.curves import EDGES
from models.yard.engine import replay
from models.yard.ground import Block, Plan
from models.yard.simulation import our_rule
from models.yard.terms import LATEST_TOP, LEVELLING, NOWHERE, Boxes, Forecasts, Rule, events_of

PAPER_BOXES = 78_877
BLOCK = Block("A", "40ft")
OCCUPANCY = 0.6


def simpy_levelling(arrives_at: np.ndarray, leaves_at: np.ndarray) -> int:
    """Return the relocations of the same block under levelling, as SimPy's users would write it."""
    import simpy

    env, stacks = simpy.Environment(), [[] for _ in range(BLOCK.ground)]
    where, moves = {}, 0

    def put(box: int, but: list | None = None) -> None:
        least = min(len(stack) for stack in stacks if stack is not but)
        where[box] = random.choice([s for s in stacks if len(s) == least and s is not but])
        where[box].append(box)

    def stay(box: int, start: float, end: float) -> Iterator:
        nonlocal moves
        yield env.timeout(start)
        put(box)
        yield env.timeout(end - start)
        stack = where.pop(box)
        while (top := stack.pop()) != box:
            put(top, but=stack)
            moves += 1

    for box, times in enumerate(zip(arrives_at.tolist(), leaves_at.tolist(), strict=True)):
        env.process(stay(box, *times))
    env.run()
    return moves


def traffic(count: int) -> tuple[np.ndarray, Boxes, Forecasts]:
    """Return the arrivals, in order, of boxes that are each forecast three times."""
    draw = np.random.default_rng(0)
    scale = draw.lognormal(4.3, 0.5, count)
    stay = scale * draw.weibull(1.5, count)
    hours = stay.sum() / (OCCUPANCY * BLOCK.ground * BLOCK.tiers)
    arrives_at = np.sort(draw.uniform(0, hours, count))
    box = np.tile(range(count), 3)
    spent = np.concatenate([0 * stay, 0.4 * stay, np.maximum(stay - 3, 0.9 * stay)])
    left = np.concatenate([scale, 0.6 * scale, np.full(count, 3)])
    made_at = arrives_at[box] + spent
    curves = np.exp(-(np.divide(EDGES, left[:, None], dtype=np.float32) ** 1.5))
    boxes = Boxes(arrives_at + stay, np.zeros(count, int), np.full(count, NOWHERE))
    return arrives_at, boxes, Forecasts(box, made_at, made_at + left, curves, EDGES)


def play(rule: Rule, arrives_at: np.ndarray, boxes: Boxes, forecasts: Forecasts) -> int:
    events = events_of(arrives_at, boxes.leaves_at, forecasts.made_at)
    outcome = replay(Plan([BLOCK]).stacks_in(BLOCK.holds), boxes, forecasts, events, rule, 0)
    return int(outcome.relocations.clip(0).sum())


def lines(scale: int, folder: Path) -> Iterator[Line]:
    # The first call compiles the engine, or loads it.
    play(Rule(LEVELLING), *traffic(10))
    arrives_at, boxes, _ = given = traffic(PAPER_BOXES * scale)
    size = f"{len(arrives_at):,} simulated boxes"
    rules = {
        "levelling": Rule(LEVELLING),
        "the paper's rule": Rule(LATEST_TOP),
        "our rule": our_rule("learned"),
    }
    for name, rule in rules.items():
        ours = timed(partial(play, rule, *given), repeat=3 if scale == 1 else 1)
        peer, theirs = "", None
        if rule.kind == LEVELLING and find_spec("simpy"):
            share = arrives_at[:PAPER_BOXES], boxes.leaves_at[:PAPER_BOXES]
            peer = "SimPy" if scale == 1 else f"SimPy, scaled from 1/{scale} of the boxes"
            theirs = timed(partial(simpy_levelling, *share)).scaled(scale)
        yield Line(f"Replay a yard under {name}", size, ours, peer, theirs, budget_seconds=scale)
