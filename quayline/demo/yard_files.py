"""Where the simulated boxes stand, as the terminal's nightly inventory."""

from itertools import product

import numpy as np
import pandas as pd

from quayline.demo.boxes import simulate_boxes
from quayline.demo.quay import TIMEZONE
from quayline.demo.timeline import Timeline
from quayline.files import replacing
from quayline.site import Site

ROWS, TIERS = 12, 7
# Each area's block and its bays.
BLOCKS = {"20ft": ("A", 16), "40ft": ("B", 16), "reefer": ("R", 4)}
# No box stays longer.
YEARS_OF_BOXES = 0.2

SETTINGS = "\n".join(
    f'[[yard.blocks]]\nname = "{name}"\nholds = "{area}"\nbays = {bays}\n'
    for area, (name, bays) in BLOCKS.items()
)


def write(site: Site, timeline: Timeline) -> None:
    now, years = timeline.now, min(timeline.years, YEARS_OF_BOXES)
    boxes = simulate_boxes(timeline.calls, now, years, timeline.seed)
    here = boxes[(boxes["in_at"] <= now) & (boxes["out_at"] > now)]
    inventory = _stack(here, np.random.default_rng(timeline.seed))
    inventory["updated_at"] = now.tz_convert(TIMEZONE).tz_localize(None)
    with replacing(site.inbox / "yard_positions" / "inventory.csv") as draft:
        inventory.to_csv(draft, index=False)


def _stack(boxes: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
    """Put each box on any stack that may take it."""
    stacks: dict[str, dict[tuple[int, int], list[str]]] = {
        area: {spot: [] for spot in product(range(1, bays + 1), range(1, ROWS + 1))}
        for area, (_, bays) in BLOCKS.items()
    }
    rows = []
    for number, iso_type in zip(boxes["container_number"], boxes["iso_type"], strict=True):
        length = iso_type[0]
        area = "reefer" if iso_type[2] == "R" else f"{length}0ft"
        free = [s for s, own in stacks[area].items() if len(own) < TIERS and {*own} <= {length}]
        if free:
            spot = free[random.integers(len(free))]
            stacks[area][spot].append(length)
            rows.append((number, BLOCKS[area][0], *spot, len(stacks[area][spot])))
    return pd.DataFrame(rows, columns=["container_number", "block", "bay", "row", "tier"])
