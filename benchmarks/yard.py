"""The yard engine on Ku and Arthanari's instances, and its speed beside a SimPy model.

    python benchmarks/yard.py path/to/ku_arthanari_instances.tar.gz

The comparison of speed needs `pip install simpy`.
"""

import argparse
import random
import tarfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from models.dwell.curves import EDGES
from models.yard import terms
from models.yard.engine import replay
from models.yard.ground import Block, Plan
from models.yard.terms import Boxes, Forecasts, Rule, events_of

RULES = {
    "random": terms.RANDOM,
    "levelling": terms.LEVELLING,
    "paper": terms.LATEST_TOP,
    "quayline": terms.LEAST_BLOCKING,
    "best_fit_true_dwell": terms.BEST_FIT,
}
FILLS = {"T27": "50%", "T28": "67%"}
# Galle et al.'s means for their online model. Ours stands against their best rule.
PUBLISHED = pd.DataFrame(
    {"50%": [10.29, 7.34, 6.23], "67%": [18.42, 13.81, 10.97]}, ["random", "levelling", "quayline"]
)
ORDERS = 20
PAPER_BOXES = 78_877
BLOCK = Block("A", "40ft")
OCCUPANCY = 0.6


def instances(archive: Path) -> Iterator[tuple[str, int, list[list[int]]]]:
    """Yield each bay's fill, its tiers, and each stack's time windows from the ground up."""
    with tarfile.open(archive) as files:
        for file in filter(None, map(files.extractfile, files)):
            head, *stacks = filter(None, map(str.split, file.read().decode().splitlines()))
            yield FILLS[head[0][:3]], int(head[3]), [list(map(int, own[3::2])) for own in stacks]


def empty_bay(tiers: int, stacks: list[list[int]], seed: int) -> dict[str, int]:
    """Return each rule's relocations for one random order within the time windows."""
    windows = np.concatenate(stacks).astype(float)
    count, edges = len(windows), np.arange(windows.max() + 3)
    leaves_at, start = windows + np.random.default_rng(seed).random(count), np.zeros(count)
    stands_in = np.repeat(range(len(stacks)), list(map(len, stacks)))
    boxes = Boxes(leaves_at, np.zeros(count, int), stands_in)
    curves = (edges <= windows[:, None]).astype(np.float32)
    forecasts = Forecasts(np.arange(count), start, windows, curves, edges)
    events = events_of(start, leaves_at, start)
    # A rule learns which box is wanted, and not how far through the window it is.
    events = events._replace(at=np.floor(events.at))
    bay = Plan([Block("A", "40ft", len(stacks), [1], tiers)]).stacks_in("40ft")
    rule = partial(Rule, horizon=np.arange(0, len(edges), 0.5), refresh_hours=0.0)
    return {
        name: replay(bay, boxes, forecasts, events, rule(RULES[name]), seed).relocations.sum()
        for name in PUBLISHED.index
    }


def reproduce(archive: Path) -> pd.DataFrame:
    rows = [
        {"fill": fill, **empty_bay(tiers, stacks, number * ORDERS + order)}
        for number, (fill, tiers, stacks) in enumerate(instances(archive))
        for order in range(ORDERS)
    ]
    ours = pd.DataFrame(rows).groupby("fill").mean().T
    parts = {"ours": ours, "published": PUBLISHED, "difference %": 100 * (ours / PUBLISHED - 1)}
    return pd.concat(parts, axis=1)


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


def speed() -> pd.DataFrame:
    """Time the paper's number of boxes, each forecast three times, in the paper's block."""
    draw = np.random.default_rng(0)
    scale = draw.lognormal(4.3, 0.5, PAPER_BOXES)
    stay = scale * draw.weibull(1.5, PAPER_BOXES)
    hours = stay.sum() / (OCCUPANCY * BLOCK.ground * BLOCK.tiers)
    arrives_at = np.sort(draw.uniform(0, hours, PAPER_BOXES))
    box = np.tile(range(PAPER_BOXES), 3)
    spent = np.concatenate([0 * stay, 0.4 * stay, np.maximum(stay - 3, 0.9 * stay)])
    left = np.concatenate([scale, 0.6 * scale, np.full(PAPER_BOXES, 3)])
    made_at = arrives_at[box] + spent
    curves = np.exp(-((EDGES / left[:, None]) ** 1.5)).astype(np.float32)
    forecasts = Forecasts(box, made_at, made_at + left, curves, EDGES)
    boxes = Boxes(arrives_at + stay, np.zeros(PAPER_BOXES, int), np.full(PAPER_BOXES, -1))
    ground = Plan([BLOCK]).stacks_in("40ft")

    def ours(kind: int) -> int:
        events = events_of(arrives_at, boxes.leaves_at, made_at)
        return replay(ground, boxes, forecasts, events, Rule(kind), 0).relocations.clip(0).sum()

    def timed(play: Callable[[], int]) -> dict[str, float]:
        started = time.process_time()
        moves = play()
        return {"seconds": time.process_time() - started, "per pick-up": moves / PAPER_BOXES}

    ours(terms.RANDOM)
    plays = {name: partial(ours, kind) for name, kind in RULES.items()}
    plays["levelling in SimPy"] = partial(simpy_levelling, arrives_at, boxes.leaves_at)
    return pd.DataFrame({name: timed(play) for name, play in plays.items()}).T


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("instances", type=Path)
    print(reproduce(parser.parse_args().instances).round(2), flush=True)
    print(speed().round(2))


if __name__ == "__main__":
    main()
