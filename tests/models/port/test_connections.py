import numpy as np
import pandas as pd
import pytest

from models.dwell.features import Place
from models.port import connections
from tests.support import HOUR, utc

NOW, PLACE = utc("2026-03-20"), Place("UTC", None)


def after(moments, hours):
    return moments + pd.to_timedelta(np.round(np.multiply(hours, 60)), unit="min")


@pytest.fixture(scope="module")
def past():
    """Half are released before they land. The rest wait a day on average, or three if Slow's."""
    random, count = np.random.default_rng(0), 6_000
    in_at = pd.Series(after(NOW, np.sort(random.uniform(-2_400, -300, count))))
    is_slow = random.random(count) < 0.1
    waits = random.exponential(np.where(is_slow, 72, 24)) * (random.random(count) < 0.5)
    leaves = after(in_at, random.uniform(10, 70, count))
    boxes = pd.DataFrame({"in_at": in_at, "released_at": after(in_at, waits), "closed_at": leaves})
    return boxes.assign(
        visit_id=boxes.index.astype(str),
        run_id="R",
        owner_text=np.where(is_slow, "Slow Co., Ltd.", "Usual"),
        is_empty=False,
        ship_due_at=in_at - 5 * HOUR,
        arrives_at=leaves,
        scheduled_at=leaves,
        state=np.where(boxes["released_at"] > leaves, "missed", "made"),
        train_made_at=leaves - HOUR,
        **dict.fromkeys(connections.RANGE, 0.0),
    )


def issue(past, leaves_in=24, cutoff=0, **facts):
    leaves = NOW + leaves_in * HOUR
    box = past.iloc[0].to_dict() | {"state": "waiting", "owner_text": "USUAL", "in_at": NOW}
    box |= {"released_at": pd.NaT, "arrives_at": leaves, "scheduled_at": leaves} | facts
    boxes = pd.concat([past, pd.DataFrame([box, past.iloc[0].to_dict()])[:1]], ignore_index=True)
    [issued] = connections.look_ahead(boxes, NOW, PLACE, cutoff).to_dict("records")
    return issued


def test_the_chance_follows_the_time_left_and_the_owner(past):
    usual = issue(past)
    assert usual["chance"] == pytest.approx(np.exp(-1), abs=0.06)
    assert (usual["likely_release_at"] - NOW) / HOUR == pytest.approx(24 * np.log(2), abs=3)
    assert issue(past, leaves_in=72)["chance"] == pytest.approx(np.exp(-3), abs=0.04)
    assert issue(past, owner_text="SLOW LIMITED")["chance"] > usual["chance"] + 0.2
    assert issue(past, leaves_in=36, cutoff=12)["chance"] == pytest.approx(usual["chance"])


def test_a_late_train_gives_more_time_unless_its_stop_here_takes_that_up(past):
    late = {"forecast": 600.0, "p10": 590.0, "p90": 610.0}
    assert issue(past, 14, **late)["chance"] == pytest.approx(issue(past)["chance"], abs=0.01)
    stopping = issue(past, arrives_at=NOW + 2 * HOUR, **late)
    assert stopping["expected_departure_at"] == NOW + 24 * HOUR


def test_a_box_at_sea_must_also_land_in_time(past):
    def at_sea(due_in, **facts):
        return issue(past, in_at=pd.NaT, ship_due_at=NOW + due_in * HOUR, **facts)["chance"]

    assert at_sea(-5) == pytest.approx(np.exp(-1) / 2, abs=0.04)
    assert (at_sea(2, released_at=NOW), at_sea(22, released_at=NOW)) == (0, 1)


def test_a_released_box_is_safe_and_with_no_history_a_held_one_gets_no_chance(past):
    assert issue(past.head(20), state="released", released_at=NOW)["chance"] == 0
    assert issue(past.head(20), 1, 4, state="released", released_at=NOW)["chance"] == 1
    assert np.isnan(issue(past.head(20))["chance"])


def test_the_backtest_beats_its_base_rate_and_sees_nothing_later(past):
    tested = connections.backtest(past, PLACE, 0)
    rate = tested["happened"].mean()
    assert ((tested["chance"] - tested["happened"]) ** 2).mean() < 0.85 * rate * (1 - rate)

    # Later releases come later still, and trains' forecasts that were yet to be made go wild.
    starts = tested["made_at"].min()
    delayed = past["released_at"].mask(past["released_at"] > starts, past["released_at"] + 9 * HOUR)
    changed = past.assign(released_at=delayed, train_made_at=past["closed_at"], forecast=900.0)
    both = tested.merge(connections.backtest(changed, PLACE, 0), on=["entity_id", "made_at"])
    assert len(both) == len(tested) and both["chance_x"].equals(both["chance_y"])
