"""A yard's blocks, and the stacks that the engine makes of them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from models.yard.terms import Stacks

AREAS = ("20ft", "40ft", "reefer")


@dataclass(frozen=True)
class Block:
    """The defaults are the paper's. ``bays`` holds their numbers, which need not be a run."""

    name: str
    holds: str
    rows: int = 12
    bays: Sequence[int] = range(1, 21)
    tiers: int = 7

    @property
    def ground(self) -> int:
        return self.rows * len(self.bays)


@dataclass(frozen=True)
class Plan:
    """A site's blocks, which may be none, and whether a relocated box must stay in its bay."""

    blocks: Sequence[Block] = ()
    within_bay: bool = False

    def blocks_in(self, area: str) -> list[Block]:
        return [block for block in self.blocks if block.holds == area]

    def holds_all(self, areas: Iterable[str]) -> bool:
        return all(map(self.blocks_in, areas))

    def stacks_in(self, area: str) -> Stacks:
        shapes = [(own.ground, own.rows, own.tiers) for own in self.blocks_in(area)]
        return _stacks(shapes, self.within_bay)

    def stacks_filled_by(self, boxes: float, area: str, occupancy: float) -> Stacks:
        """Return ground that so many boxes fill to ``occupancy``, in blocks like the area's."""
        like = [*self.blocks_in(area), *self.blocks, Block(area, area)][0]
        ground = max(round(boxes / occupancy / like.tiers), 2)
        sizes = np.diff(_even_runs(ground, like.ground))
        return _stacks([(size, like.rows, like.tiers) for size in sizes], self.within_bay)


def area_of(boxes: pd.DataFrame) -> pd.Series:
    """Return where each box belongs. One that is longer than 20 ft, or may be, needs 40 ft."""
    is_short = boxes["size_ft"].astype(float) <= 20
    is_reefer = boxes["is_reefer"].astype("boolean").fillna(False).astype(bool)
    return pd.Series(np.select([is_reefer, is_short], ["reefer", "20ft"], "40ft"), boxes.index)


def _even_runs(count: int, longest: int) -> np.ndarray:
    return np.linspace(0, count, -(-count // longest) + 1).round().astype(int)


def _stacks(blocks: Sequence[tuple[int, int, int]], within_bay: bool) -> Stacks:
    """Lay out blocks, each given as its stacks, rows and tiers."""
    tiers: list[int] = []
    block_starts, reach_starts = [0], [0]
    for size, rows, height in blocks:
        reach_starts.extend(len(tiers) + _even_runs(size, rows if within_bay else size)[1:])
        tiers += [height] * size
        block_starts.append(len(tiers))
    # Digging out a bottom box needs somewhere to put all those above it.
    room = [sum(tiers[start:end]) - tiers[start] + 1 for start, end in pairwise(reach_starts)]
    return Stacks(*(np.array(own, int) for own in (tiers, block_starts, reach_starts, room)))
