import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.forecasting.history import latest_before
from models.forecasting.metrics import score
from models.forecasting.ranges import Ranges
from models.forecasting.splits import Split, as_known

DAY = pd.date_range("2026-03-01", periods=3000, tz="UTC")


def test_a_departure_after_the_cutoff_is_not_known_yet():
    rows = pd.DataFrame({"made_at": DAY[[0, 1, 5]], "known_at": DAY[[2, 3, 6]], "hours": [1, 2, 3]})
    known = as_known(rows, DAY[2], ["hours"])
    assert known["hours"].fillna(-1).tolist() == [1, -1]
    assert known["known_at"].isna().tolist() == [False, True]


def test_the_test_period_is_the_latest_fifth_and_a_year_at_most():
    assert Split.of(pd.Series(DAY[:100])) == Split(DAY[64], DAY[80])
    assert Split.of(pd.Series(DAY)).test_starts == DAY[-1] - pd.Timedelta(days=365)


GROUPS = st.sampled_from(["a", "b", None])


@given(
    st.lists(st.tuples(GROUPS, st.integers(0, 9)), min_size=1, max_size=6),
    st.lists(st.tuples(GROUPS, st.none() | st.integers(0, 9)), max_size=10),
)
def test_the_as_of_join_equals_looking_through_every_event(rows, events):
    def split(pairs):
        groups = pd.DataFrame({"group": pd.Series([group for group, _ in pairs], dtype="str")})
        return groups, np.array([moment for _, moment in pairs], float)

    found = latest_before(*split(rows), *split(events), by=["group"], depth=3)

    for (group, moment), own in zip(rows, found, strict=True):
        earlier = [
            (at, position)
            for position, (theirs, at) in enumerate(events)
            if group and theirs == group and at is not None and at <= moment
        ]
        expected = [position for _, position in sorted(earlier, reverse=True)]
        assert own.tolist() == [*expected, -1, -1, -1][:3]


def test_scores_worked_by_hand():
    rows = pd.DataFrame({"actual": [10, 20], "forecast": [11, 25], "p10": [9, 21], "p90": [12, 30]})
    assert score(rows, [1]) == pytest.approx(
        {
            "mae": 3,
            "rmse": 13**0.5,
            "bias": 3,
            "r2": 1 - 13 / 25,
            "explained_variance": 1 - 4 / 25,
            "within_1h": 0.5,
            "coverage": 0.5,
            "range_width": 6,
        }
    )


def stays(seed, count=4_000):
    """Stays whose forecasts miss short ones by a larger share, and planned ones by more."""
    random = np.random.default_rng(seed)
    forecast = random.lognormal(2.5, 0.6, count)
    situation = random.choice(["berthed", "planned"], count)
    spread = 0.6 * forecast**-0.4 * np.where(situation == "planned", 2, 1)
    hours = forecast * np.exp(spread * random.normal(size=count))
    return pd.DataFrame({"situation": situation, "hours_forecast": forecast, "hours": hours})


def ranged(rows, spent=None):
    forecasts = rows["hours_forecast"].to_frame("hours")
    given = None if spent is None else {"hours": spent}
    return Ranges(stays(0)).around(forecasts, "hours", rows["situation"], given)


def test_ranges_cover_four_fifths_of_short_and_long_stays_in_each_situation():
    rows = stays(1, 8_000)
    made = ranged(rows)
    is_covered = rows["hours"].between(made["p10"], made["p90"])
    coverage = is_covered.groupby([rows["situation"], rows["hours_forecast"] > 12]).mean()
    assert coverage.tolist() == pytest.approx([0.8] * 4, abs=0.04)
    assert made["forecast"].tolist() == rows["hours_forecast"].tolist()


def test_ranges_hold_for_ships_that_have_outstayed_their_forecast():
    rows = stays(2).query("hours > hours_forecast")
    made = ranged(rows, spent=rows["hours_forecast"])
    assert rows["hours"].between(made["p10"], made["p90"]).mean() == pytest.approx(0.8, abs=0.04)
    assert (rows["hours"] < made["forecast"]).mean() == pytest.approx(0.5, abs=0.04)


@given(st.floats(0.01, 2_000))
def test_no_forecast_is_shorter_than_the_time_already_spent(spent):
    rows = stays(3, 5)
    made = ranged(rows, pd.Series(spent, rows.index))
    assert (made["p10"] >= spent).all()
    assert ((made["p10"] <= made["forecast"]) & (made["forecast"] < made["p90"])).all()
