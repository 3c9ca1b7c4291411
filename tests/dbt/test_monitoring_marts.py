"""The monitoring marts' SQL, on rows put in place of the tables that it reads."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.marts import Marts
from quayline.dbt_project import DbtProject
from quayline.site import Site
from quayline.sql import query
from tests.support import HOUR, feature_rows, simulated_calls, utc

NOW, DAY = utc("2026-04-07 03:00"), 24 * HOUR
WATCHING = ("fct_model_health", "fct_input_drift", "fct_feed_health", "fct_warnings")


@pytest.fixture(scope="module")
def empty(tmp_path_factory):
    site = Site.create(tmp_path_factory.mktemp("watched") / "port")
    DbtProject(site).write_sources(NOW, is_replay=False)
    marts = Marts(site)
    marts.build("fct_live_scores", "fct_warnings")
    return marts


@pytest.fixture
def marts(empty):
    empty.connection.begin()
    yield empty
    empty.connection.rollback()


def fill(marts, **tables):
    for name, rows in tables.items():
        known = rows.filter(marts.connection.table(name).columns)
        marts.connection.execute(f"delete from {name}")
        marts.connection.append(name, known, by_name=True)


def warnings(marts):
    marts.build(*WATCHING)
    return marts["fct_warnings"].set_index(["kind", "subject"])["message"]


def promise(marts, model, target, **values):
    scores = pd.Series(values, name="value").rename_axis("metric").reset_index()
    label = {"registered_model": model, "target": target, "model_version": 1, "is_served": True}
    fill(marts, fct_model_scores=scores.assign(**label, cutoff=NOW - 400 * DAY, is_latest=True))


def berth(marts, days=40, a_day=6, longer=lambda days_ago: 0, issues=((0, False),)):
    """Stays of 10 hours, give or take 2, each forecast at some hours ahead, really or in replay."""
    days_ago = np.linspace(days, 1, round(days * a_day))
    noise = np.random.default_rng(0).normal(0, 2, len(days_ago))
    calls = pd.DataFrame(
        {"berthing_at": NOW - days_ago * DAY, "actual": 10 + noise + longer(days_ago)}
    ).assign(call_id=np.arange(len(days_ago)).astype(str), call_state="departed")
    forecasts = pd.concat(
        calls.assign(
            made_at=calls["berthing_at"] - ahead * HOUR,
            state="planned" if ahead else "at_berth",
            is_replay=is_replay,
        )
        for ahead, is_replay in issues
    ).assign(target="berth_hours", forecast=10, p10=7.44, p90=12.56, model_version=1)
    promise(marts, "handling", "berth_hours", mae=1.6, range_width=5.12, coverage=0.8)
    fill(
        marts,
        fct_handling_forecasts=forecasts,
        int_vessel_calls=pd.DataFrame({"unberthed_at": [NOW]}),
    )


def test_a_site_with_no_data_has_no_scores_no_feeds_and_no_warnings(marts):
    assert all(marts[name].empty for name in ("fct_live_scores", *WATCHING))


def test_a_call_counts_once_at_each_lead_time_and_a_replay_adds_nothing(marts):
    real = [(hours, False) for hours in (0, 5, 20, 100, 200, 24 * 31)]
    berth(marts, issues=[*real, (6, True), (50, True)])

    scores = marts["fct_live_scores"]

    assert set(scores["basis"]) == {"issued"}
    assert scores.groupby("lead")["n"].sum().to_dict() == {
        # The last ship's range has not run out yet.
        "all": 4 * 239,
        **dict.fromkeys(["under way", "within a day", "3 to 7 days", "over 7 days"], 239),
    }
    assert scores["promised_mae"].tolist() == pytest.approx([1.6] * len(scores))
    assert scores.query("lead == 'all'")["is_complete"].tolist() == [True] * 6


def test_the_boxes_that_have_left_so_far_do_not_stand_for_all(marts):
    """Stays are exponential with a mean of 100 hours, and the forecasts know it."""
    made_at = NOW - pd.Series(np.linspace(14, 0, 14_000)) * DAY
    stay = pd.Series(np.random.default_rng(0).exponential(100, len(made_at)))
    has_left = made_at + stay * HOUR <= NOW
    boxes = pd.DataFrame({"made_at": made_at, "actual": stay.where(has_left)}).assign(
        visit_id=made_at.index.astype(str),
        visit_state=np.where(has_left, "OUT", "IN"),
        expected_out_at=made_at + 69.3 * HOUR,
        **{"state": "IN", "forecast": 69.3, "p10": 10.5, "p90": 230.3},
        **{"model_version": 1, "is_replay": False},
    )
    fill(marts, fct_dwell_forecasts=boxes, int_container_visits=pd.DataFrame({"out_at": [NOW]}))

    scores = marts["fct_live_scores"].query("lead == 'all'")

    assert np.average(scores["coverage"], weights=scores["n"]) == pytest.approx(0.8, abs=0.015)
    # The true mean error is -31 hours. The boxes that have left make it seem about nought.
    assert (
        np.average(scores["bias"], weights=scores["n"]) < -20 < -5 < 69.3 - boxes["actual"].mean()
    )
    assert scores["overdue"].sum() > 100 and not scores["is_complete"].iloc[-1]


@pytest.mark.parametrize(
    ("port", "status"),
    [
        ({}, "as promised"),
        ({"longer": lambda ago: 6 * (ago < 10)}, "slipping"),
        ({"longer": lambda ago: 6 * (ago < 45), "days": 60, "a_day": 0.7}, "slipping"),
        # A storm, a ship laid up, a slip that is over, and a port with a handful of calls.
        ({"longer": lambda ago: 20 * (ago < 5)}, "as promised"),
        ({"longer": lambda ago: 500 * (ago == ago[-20])}, "as promised"),
        ({"longer": lambda ago: 6 * (ago > 16)}, "as promised"),
        ({"longer": lambda ago: 6, "a_day": 0.2}, "too few outcomes"),
    ],
)
def test_only_a_steady_slip_is_warned_of(marts, port, status):
    berth(marts, **port)

    kinds = [kind for kind, _ in warnings(marts).index]

    assert marts["fct_model_health"]["status"].tolist() == [status]
    assert kinds == (["error", "coverage"] if status == "slipping" else [])


@pytest.mark.parametrize(
    ("change", "since_days", "words"),
    [
        ({}, 12, None),
        ({"length_m": lambda calls: 3.28 * calls["length_m"]}, 12, "length_m is above"),
        ({"carrier": None}, 12, "carrier is missing in 8"),
        ({"terminal": "EAST"}, 12, "terminal is rare or new"),
        # The models have learned this one by now.
        ({"carrier": None}, 30, None),
    ],
)
def test_an_input_that_changes_is_named(marts, change, since_days, words):
    calls = feature_rows(simulated_calls())
    calls["known_at"] += NOW - calls["known_at"].max()
    is_new = calls["known_at"] > NOW - since_days * DAY
    fill(marts, handling_features=pd.concat([calls[~is_new], calls[is_new].assign(**change)]))

    found = warnings(marts).tolist()

    assert [words in message for message in found] == [True] * bool(words)


def deliver(marts, **received):
    files = pd.concat(pd.DataFrame({"feed": f, "received_at": at}) for f, at in received.items())
    fill(marts, fct_ingested_files=files.assign(status="accepted", rows_accepted=1))


def until(days_ago, every="D"):
    return pd.date_range(end=NOW - days_ago * DAY, periods=60, freq=every)


@pytest.mark.parametrize(
    ("files", "records", "status"),
    [
        (until(1), until(1.5), "fresh"),
        (until(4), until(4), "stale"),
        # Easter at a sender who works on weekdays, and a weekly file.
        (until(5, "B"), until(5), "fresh"),
        (until(9, "7D"), until(9), "fresh"),
        # The export is stuck; one load is all there has been.
        (until(0), until(6), "stale"),
        ([NOW - 6 * DAY], until(6), "fresh"),
        ([NOW], until(30), "stale"),
    ],
)
def test_a_feed_is_judged_by_its_own_rhythm(marts, files, records, status):
    deliver(marts, train_stops=files, vessels=until(50))
    fill(marts, int_train_stops=pd.DataFrame({"actual_at": records}))

    found = warnings(marts)

    statuses = marts["fct_feed_health"].set_index("feed")["status"].to_dict()
    assert statuses == {"train_stops": status, "vessels": "not watched"}
    assert list(found.index) == [("stale_feed", "train_stops")] * (status == "stale")


def test_a_setting_takes_the_place_of_the_rhythm(marts):
    deliver(marts, vessels=[NOW - 40 * HOUR], yard_positions=until(20))
    assert list(warnings(marts).index) == [("stale_feed", "yard_positions")]

    marts.connection.execute(
        "update stg_run set stale_after_hours_vessels = 36, stale_after_hours_yard_positions = 0, "
        "stale_after_hours_ais = 1"
    )

    [message] = warnings(marts)
    assert "vessels has brought nothing new since 2026-04-05 11:00, which is 40 hours" in message


def test_history_loaded_once_is_not_stale_while_the_other_feed_of_boxes_goes_on(marts):
    deliver(marts, containers=[NOW - 90 * DAY], edi=until(0))
    events = {"feed": ["containers", "edi"], "occurred_at": [NOW - 90 * DAY, NOW], "event": "IN"}
    fill(marts, int_box_events=pd.DataFrame(events))
    assert warnings(marts).empty


def test_a_site_that_has_scored_nothing_yet_shows_its_backtest_as_such(demo):
    shown = query(demo, "select distinct model, basis, lead from fct_live_scores").to_pylist()
    assert sorted(tuple(row.values()) for row in shown) == [
        (model, "backtest", "all") for model in ("dwell", "handling", "rail")
    ]
    assert not len(query(demo, "from fct_warnings"))
    assert "fresh" in query(demo, "select status from fct_feed_health")[0].to_pylist()
