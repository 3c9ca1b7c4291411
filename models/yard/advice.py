"""A departure class for every box, and a slot for each one that has none yet."""

from collections.abc import Sequence
from itertools import pairwise, product

import numpy as np
import pandas as pd

from models.dwell.curves import EDGES, chance_beyond, quantiles
from models.dwell.stays import HOUR
from models.yard.ground import Block, Plan, area_of
from models.yard.stays import Curves, hours_of
from models.yard.terms import NOWHERE, Boxes, Rule, Stacks, events_of

SPOT = ["block", "bay", "row"]
SLOT = [*SPOT, "tier"]
# Why an arriving box has no slot.
NO_POSITIONS, NO_SIZE, NO_ROOM = "no yard positions", "size unknown", "no free slot"


def advise(
    boxes: pd.DataFrame,
    curves: Curves,
    positions: pd.DataFrame,
    plan: Plan,
    rule: Rule,
    *,
    class_hours: Sequence[float],
    now: pd.Timestamp,
) -> pd.DataFrame:
    """Return the boxes, in the order in which they come, with their classes and slots.

    Args:
        curves: Counted from now or, for an announced box, from its ``expected_in_at``.
    """
    order = ["in_at", "expected_in_at", "visit_id"]
    boxes = boxes.sort_values(order, ignore_index=True).assign(made_at=now)
    wait = ((boxes["expected_in_at"] - now) / HOUR).fillna(0).clip(lower=0).to_numpy(float)
    survival = chance_beyond(curves.survival_of(boxes), EDGES - wait[:, None])
    from_now = Curves(boxes[["visit_id", "made_at"]].assign(point_hours=0.0), survival)
    # A box with no forecast gets no class, but it still needs a slot.
    is_forecast = boxes["visit_id"].isin(curves.rows["visit_id"])
    classes = departure_classes(from_now, class_hours)[is_forecast]
    return boxes.join(classes).join(advise_slots(boxes, from_now, positions, plan, rule))


def departure_classes(curves: Curves, class_hours: Sequence[float]) -> pd.DataFrame:
    """Sort boxes by their median hours left, into classes from 1, which leaves first."""
    p10, median, p90 = quantiles(curves.survival, [0.1, 0.5, 0.9]).T
    spans = [f"{start:g} to {end:g} h" for start, end in pairwise([0, *class_hours])]
    names = np.array([*spans, f"over {class_hours[-1]:g} h"])
    place = np.searchsorted(class_hours, median)
    return pd.DataFrame(
        {
            "departure_class": place + 1,
            "class_name": names[place],
            "forecast": median,
            "p10": p10,
            "p90": p90,
        }
    )


def advise_slots(
    boxes: pd.DataFrame, curves: Curves, positions: pd.DataFrame, plan: Plan, rule: Rule
) -> pd.DataFrame:
    """Return ``SLOT`` and ``sequence``, or ``no_slot_reason``, for the boxes with no position.

    Args:
        boxes: In the order in which they come, with ``visit_id``, ``size_ft`` and ``is_reefer``.
        curves: One for each box, from now.
        positions: ``SLOT`` and the ``visit_id``, which is null for a box that we know nothing of.
    """
    boxes = boxes.assign(area=area_of(boxes), box=range(len(boxes)))
    facts = boxes[["visit_id", "box", "area", "size_ft"]]
    standing = positions[[*SLOT, "visit_id"]].merge(facts, how="left").sort_values(SLOT)
    arriving = boxes[~boxes["visit_id"].isin(standing["visit_id"])]
    is_sized = arriving["size_ft"].notna()
    slots = [positions[SLOT].head(0)]
    if len(positions):
        spots = _open_spots(standing, plan)
        for area, own in arriving[is_sized].groupby("area"):
            if len(ground := spots[spots["holds"] == area]):
                slots.append(_place(own, standing, ground, curves, plan, rule))
    advice = pd.concat(slots).reindex(arriving["box"]).set_axis(arriving.index)
    has_slot = advice["tier"].notna()
    reason = np.where(is_sized, NO_ROOM, NO_SIZE) if len(positions) else NO_POSITIONS
    return advice.assign(
        sequence=has_slot.cumsum().where(has_slot),
        no_slot_reason=pd.Series(reason, arriving.index, dtype="str").mask(has_slot),
    )


def misdescribed(positions: pd.DataFrame, plan: Plan) -> dict[str, str]:
    """Return the listed blocks that the positions contradict, each with how.

    Their names or numbering are not ours, so a slot that looks free there may be taken.
    """
    seen, listed = set(positions["block"]), {block.name for block in plan.blocks}
    faults = {}
    for block in plan.blocks:
        own = positions[positions["block"] == block.name]
        outside = own[~own["bay"].isin(block.bays) | (own["row"] > block.rows)]
        if len(outside):
            bay, row = outside[["bay", "row"]].iloc[0]
            faults[block.name] = f"a box stands outside it, in bay {bay} row {row}"
        elif own.empty and (others := sorted(seen - listed)):
            faults[block.name] = f"no box stands in it, but some do in the unlisted {others[0]!r}"
    return faults


def _open_spots(standing: pd.DataFrame, plan: Plan) -> pd.DataFrame:
    """Return the ground spots that may take a box, with what each ``holds`` and its ``tiers``."""
    closed = misdescribed(standing, plan)
    listed = pd.DataFrame(
        [
            (block.name, bay, row + 1, block.holds, block.tiers)
            for block in plan.blocks
            if block.name not in closed
            for bay, row in product(block.bays, range(block.rows))
        ],
        columns=[*SPOT, "holds", "tiers"],
    )
    spots = listed if plan.blocks else _spots_seen(standing)
    stacks = standing.groupby(SPOT).agg(
        height=("tier", "size"),
        top=("tier", "max"),
        tiers_seen=("tier", "nunique"),
        sized=("size_ft", "count"),
        sizes=("size_ft", "nunique"),
        areas=("area", "nunique"),
        area=("area", "first"),
    )
    # A gap, a stranger or a mix means that we cannot tell what a new box would rest on.
    is_sound = stacks[["top", "tiers_seen", "sized"]].eq(stacks["height"], axis=0).all(axis=1)
    stacks["takes"] = stacks["area"].where(is_sound & (stacks["sizes"] * stacks["areas"] == 1))
    spots = spots.merge(stacks[["height", "takes"]].reset_index(), how="left", on=SPOT)
    is_open = spots["height"].isna() | (spots["takes"] == spots["holds"])
    return spots[is_open].sort_values(SPOT)


def _spots_seen(standing: pd.DataFrame) -> pd.DataFrame:
    """Return the ground that the positions prove, for a site that has listed no blocks.

    That is the stacks seen, and the rows seen in a block across its bays that hold one kind of
    box, no higher than a box of that kind stands anywhere.
    """
    known = standing.dropna(subset="size_ft").rename(columns={"area": "holds"})
    # Where 40 ft boxes have the even bays, each also covers the odd bay on either side.
    near = pd.concat([standing.assign(bay=standing["bay"] + step) for step in (-1, 0, 1)])
    kinds = near.groupby(["block", "bay"])[["area", "size_ft"]].nunique(dropna=False).max(axis=1)
    bays = known[["block", "bay", "holds"]].drop_duplicates()
    bays = bays.merge(kinds[kinds == 1].index.to_frame(index=False))
    ground = bays.merge(standing[["block", "row"]].drop_duplicates())
    spots = pd.concat([ground, known[[*SPOT, "holds"]]]).drop_duplicates(SPOT)
    highest = known.groupby("holds")["tier"].max().clip(upper=Block.tiers)
    return spots.assign(tiers=spots["holds"].map(highest))


def _place(
    arriving: pd.DataFrame,
    standing: pd.DataFrame,
    spots: pd.DataFrame,
    curves: Curves,
    plan: Plan,
    rule: Rule,
) -> pd.DataFrame:
    """Put one area's arriving boxes down one after another. The index is their ``box``."""
    from models.yard.engine import replay

    spots = spots.assign(stack=range(len(spots)))
    below = standing.merge(spots[[*SPOT, "stack"]])
    everyone = pd.concat([below, arriving.assign(stack=NOWHERE)], ignore_index=True)
    # A stack that is over the limit already has room for its boxes and for no more.
    tiers = np.maximum(spots["tiers"].to_numpy(int), spots["height"].fillna(0).to_numpy(int))
    bay_starts = np.flatnonzero(~spots.duplicated(["block", "bay"]))
    spare = plan.within_bay * (tiers[bay_starts] - 1)
    stacks = Stacks(
        tiers=tiers,
        block_starts=np.array([0, len(spots)]),
        reach_starts=np.append(bay_starts, len(spots)),
        reach_room=np.add.reduceat(tiers, bay_starts) - spare,
    )
    own = curves.take(everyone["box"].to_numpy(int))
    now, never = hours_of(own.rows["made_at"]), np.full(len(own), np.inf)
    boxes = Boxes(now, np.array(everyone["size_ft"], int), np.array(everyone["stack"], int))
    outcome = replay(stacks, boxes, own.for_engine(everyone), events_of(now, never, now), rule, 0)
    is_placed = (boxes.stands_in == NOWHERE) & (outcome.stack != NOWHERE)
    slots = spots[SPOT].iloc[outcome.stack[is_placed]].assign(tier=outcome.tier[is_placed] + 1)
    return slots.set_axis(everyone["box"].to_numpy(int)[is_placed])
