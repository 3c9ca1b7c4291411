from datetime import UTC, datetime, timedelta

import pandas as pd
import pytest
from stdnum import iso6346

from quayline.demo.boxes import simulate_boxes
from quayline.demo.quay import simulate_calls

NOW = datetime(2010, 5, 1, tzinfo=UTC)


def boxes_at(now, years):
    return simulate_boxes(simulate_calls(now + timedelta(days=14)), now, years)


@pytest.fixture(scope="module")
def boxes():
    return boxes_at(NOW, 0.2)


def test_boxes_pass_their_steps_in_order_and_some_are_still_to_come(boxes):
    advised = boxes.dropna(subset="pickup_advised_at")

    assert (advised["customs_released_at"] < advised["pickup_advised_at"]).all()
    assert advised["pickup_advised_at"].between(advised["in_at"], advised["out_at"]).all()
    assert boxes["container_number"].is_unique
    assert boxes["container_number"].head(200).map(iso6346.is_valid).all()
    assert (boxes["in_at"] > NOW).any()


def test_stays_are_shaped_like_surabayas(boxes):
    hours = (boxes["out_at"] - boxes["in_at"]) / pd.Timedelta(hours=1)

    assert hours.quantile([0.1, 0.5, 0.9]).tolist() == pytest.approx([16, 58, 181], rel=0.2)


def test_a_later_simulation_keeps_the_same_boxes(boxes):
    later = boxes_at(NOW + timedelta(days=20), 0.1)
    shared = set(boxes["call_id"]) & set(later["call_id"])

    assert len(shared) > 100
    pd.testing.assert_frame_equal(
        *(each[each["call_id"].isin(shared)].reset_index(drop=True) for each in (boxes, later))
    )
