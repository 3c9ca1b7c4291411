import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models.dwell.stays import HOUR
from models.yard.advice import SLOT, SPOT, advise, misdescribed
from models.yard.ground import Block, Plan, area_of
from models.yard.simulation import our_rule
from models.yard.stays import Curves
from tests.yard_support import START, weibull

PAIR = Plan([Block("A", "20ft", rows=2, bays=[1], tiers=3)])


def advised(boxes, places, plan=PAIR, voyage_hours=0):
    """Boxes are (name, feet, is reefer, hours), and places are (name, block, bay, row, tier)."""
    boxes = pd.DataFrame(boxes, columns=["visit_id", "size_ft", "is_reefer", "hours"])
    boxes = boxes.assign(in_at=START, expected_in_at=START + voyage_hours * HOUR)
    known = boxes.dropna(subset="hours")
    curves = Curves(known[["visit_id"]], weibull(known["hours"]))
    positions = pd.DataFrame(places, columns=["visit_id", *SLOT]).astype({"visit_id": "str"})
    rule = our_rule("plain")
    rows = advise(boxes, curves, positions, plan, rule, class_hours=[24, 96], now=START)
    return rows.set_index("visit_id")


def test_a_box_goes_on_the_one_that_will_outlast_it():
    boxes = [("soon", 20, False, 5), ("late", 20, False, 300), ("new", 20, False, 60)]

    rows = advised(boxes, [("soon", "A", 1, 1, 1), ("late", "A", 1, 2, 1)])

    assert rows.loc["new", SLOT].tolist() == ["A", 1, 2, 2]
    assert rows["tier"].count() == 1
    assert rows["class_name"].to_dict() == {
        "soon": "0 to 24 h",
        "new": "24 to 96 h",
        "late": "over 96 h",
    }


def test_an_announced_box_is_classed_by_its_voyage_and_its_stay():
    rows = advised([("new", 20, False, 10)], [], voyage_hours=48)

    assert rows.loc["new", "forecast"] == pytest.approx(48 + 8.3, abs=2)
    assert rows.loc["new", ["departure_class", "no_slot_reason"]].tolist() == [
        2,
        "no yard positions",
    ]


@pytest.mark.parametrize(
    "doubtful",
    [
        [(None, "A", 1, 2, 1)],
        [("late", "A", 1, 2, 2)],
        [("late", "A", 1, 2, 1), (None, "A", 1, 2, 1)],
    ],
    ids=["a stranger", "a gap", "two in a slot"],
)
def test_nothing_goes_on_a_doubtful_stack(doubtful):
    boxes = [("soon", 20, False, 5), ("a", 20, False, 60), ("late", 20, False, 300)]

    rows = advised(boxes, [("soon", "A", 1, 1, 1), *doubtful])

    assert rows.loc["a", SLOT].tolist() == ["A", 1, 1, 2]


def test_a_box_says_why_it_has_no_slot():
    boxes = [("a", 20, False, 5), ("b", None, False, 5), ("c", 20, True, 5), ("d", 20, False, None)]

    rows = advised(boxes, [("a", "A", 1, 1, 1)])

    assert rows["no_slot_reason"].dropna().to_dict() == {"b": "size unknown", "c": "no free slot"}
    assert rows.loc["d", ["departure_class", "tier"]].isna().tolist() == [True, False]


@pytest.mark.parametrize("place", [("A", 7, 1, 1), ("Block A", 1, 1, 1)])
def test_a_block_that_the_positions_contradict_gets_no_boxes(place):
    rows = advised([("a", 20, False, 5), ("b", 20, False, 5)], [("a", *place)])

    assert rows.loc["b", "no_slot_reason"] == "no free slot"
    assert list(misdescribed(pd.DataFrame([place], columns=SLOT), PAIR)) == ["A"]


def test_no_box_goes_on_ground_that_a_longer_box_in_the_next_bay_covers():
    boxes = [("short", 20, False, 5), ("long", 40, False, 5), ("far", 20, False, 5)]
    places = [("short", "A", 1, 1, 1), ("long", "A", 2, 2, 1), ("far", "A", 5, 1, 1)]
    arriving = [("a", 20, False, 50), ("b", 20, False, 50), ("c", 40, False, 50)]

    rows = advised(boxes + arriving, places, Plan())

    assert rows[SLOT].dropna().to_numpy().tolist() == [["A", 5, 2, 1]]


KINDS = st.tuples(st.sampled_from([20, 40, 45]), st.booleans(), st.integers(1, 300))


@settings(max_examples=20)
@given(
    standing=st.lists(
        st.tuples(KINDS, st.sampled_from("ABR"), st.integers(1, 2), st.integers(1, 2)),
        min_size=1,
        max_size=12,
    ),
    arriving=st.lists(KINDS, min_size=10, max_size=30),
    is_listed=st.booleans(),
)
def test_advice_never_breaks_a_height_size_or_reefer_rule(standing, arriving, is_listed):
    holds = {"A": "20ft", "B": "40ft", "R": "reefer"}
    plan = Plan([Block(name, area, 2, [1, 2], 3) for name, area in holds.items() if is_listed])
    boxes = [(f"old{n}", *own[0]) for n, own in enumerate(standing)]
    boxes += [(f"new{n}", *own) for n, own in enumerate(arriving)]
    places = pd.DataFrame([own[1:] for own in standing], columns=SPOT)
    places = places.assign(tier=places.groupby(SPOT).cumcount() + 1)
    places.index = [box[0] for box in boxes[: len(places)]]

    rows = advised(boxes, list(places.itertuples()), plan)

    new = rows.dropna(subset="tier")
    assert len(new) + rows["no_slot_reason"].count() == len(arriving)
    assert (new["tier"] <= (3 if is_listed else places["tier"].max())).all()
    if is_listed:
        assert new["block"].map(holds).tolist() == area_of(new).tolist()
    yard = pd.concat([places.join(rows[["size_ft", "is_reefer"]]).assign(sequence=0), new])
    for _, stack in yard.sort_values(["sequence", "tier"]).groupby(SPOT):
        assert stack["tier"].tolist() == list(np.arange(len(stack)) + 1)
        if stack["sequence"].any():
            assert len(stack[["size_ft", "is_reefer"]].drop_duplicates()) == 1
