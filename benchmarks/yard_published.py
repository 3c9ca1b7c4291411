"""The yard engine's relocations on Ku and Arthanari's instances, beside the published means.

python -m benchmarks.yard_published ku_arthanari_instances.tar.gz
"""

import argparse
import tarfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from models.yard.engine import replay
from models.yard.ground import Block, Plan
from models.yard.terms import LEAST_BLOCKING, LEVELLING, RANDOM, Boxes, Forecasts, Rule, events_of

RULES = {"random": RANDOM, "levelling": LEVELLING, "quayline": LEAST_BLOCKING}
FILLS = {"T27": "50%", "T28": "67%"}
# Galle et al.'s means for their online model. Ours stands against their best rule.
PUBLISHED = pd.DataFrame({"50%": [10.29, 7.34, 6.23], "67%": [18.42, 13.81, 10.97]}, list(RULES))
ORDERS = 20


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
        name: replay(bay, boxes, forecasts, events, rule(kind), seed).relocations.sum()
        for name, kind in RULES.items()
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


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("instances", type=Path)
    print(reproduce(parser.parse_args().instances).round(2))
