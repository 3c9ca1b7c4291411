from datetime import time

import numpy as np
import pandas as pd
import pytest

from models.dwell.stays import HOUR
from models.yard import outlook
from models.yard.clock import Clock
from models.yard.ground import Block, Plan
from models.yard.simulation import Period, compare, policy_for_advice
from models.yard.stays import Curves, usual_stays
from tests.support import utc
from tests.yard_support import START, curves_of, imports, weibull

CLOCK = Clock("Asia/Seoul", time(3, 30))
VISITS = imports()
VALIDATION, TEST = curves_of(VISITS, 14, 35), curves_of(VISITS, 35)
USUAL = usual_stays(VISITS, VALIDATION)


def compared(visits=VISITS, validation=VALIDATION, test=TEST, blocks=()):
    periods = (Period(own, own.take(np.arange(0))) for own in (validation, test))
    options = {"occupancies": [0.4, 0.6], "seeds": 2, "next_run": CLOCK.next_run}
    return compare(visits, *periods, USUAL, Plan(blocks), **options)


@pytest.fixture(scope="module")
def rows():
    blocks = [Block(area, area, 6, range(1, 5), 5) for area in ("20ft", "40ft", "reefer")]
    return compared(blocks=blocks).set_index(["scenario", "strategy"]).sort_index()


def test_knowing_more_means_digging_less(rows):
    rates = rows.loc["base"].query("occupancy == 0.6")["relocations_per_pickup"]

    assert rates["best_fit_true_dwell"] < rates["quayline"] < rates["levelling"] < rates["random"]
    assert rates["quayline"] < rates["paper"] > rates["paper_true_dwell"]
    assert (rows.loc["base", "quayline"]["saving_on_levelling_low"] > 0.1).all()


def test_advice_that_is_a_night_old_saves_less(rows):
    live, old = (
        rows.loc[name, "quayline"]["saving_on_levelling"] for name in ("base", "night_old")
    )

    assert (old.to_numpy() < live.to_numpy()).all()


def test_useless_forecasts_are_no_worse_than_levelling(rows):
    assert (rows.loc["shuffled", "quayline"]["saving_on_levelling"] >= 0).all()


def test_the_ground_is_sized_to_the_occupancy_or_is_the_sites_own(rows):
    scaled = rows.loc["base"]

    assert np.allclose(scaled["occupancy_reached"], scaled["occupancy"], atol=0.04)
    assert set(rows.loc["own_blocks"]["slots"]) == {3 * 6 * 4 * 5}
    assert rows.eval(
        "relocations_per_pickup_low <= relocations_per_pickup <= relocations_per_pickup_high"
    ).all()


def test_the_rule_is_chosen_without_the_test_period():
    backwards = Curves(VALIDATION.rows, weibull(3000 / VALIDATION.rows["point_hours"]))

    result = compared(validation=backwards)

    assert policy_for_advice(result) == "levelling"
    ours = result.query("scenario == 'base' and strategy == 'quayline'")
    assert ours["saving_on_levelling"].tolist() == [0, 0]


def test_a_handful_of_boxes_is_not_simulated():
    assert compared(test=curves_of(VISITS, 62)).empty


def test_the_nightly_run_follows_the_wall_clock_across_a_change():
    made = pd.Series([utc("2026-03-28 01:30"), utc("2026-03-28 01:31"), utc("2026-03-29 12:00")])

    runs = Clock("Europe/Berlin", time(2, 30)).next_run(made)

    assert runs.tolist() == [made[0], utc("2026-03-29 01:00"), utc("2026-03-30 00:30")]


def test_the_outlook_beats_last_week_and_its_range_holds_most_days():
    tested = outlook.backtest(VISITS, VALIDATION, TEST, USUAL, CLOCK).query("period == 'test'")

    errors = tested[["forecast", "last_week"]].sub(tested["actual"], axis=0).abs()
    errors = errors.groupby(tested["measure"]).mean()
    assert (errors["forecast"] < errors["last_week"]).all()
    assert 0.65 < tested["actual"].between(tested["p10"], tested["p90"]).mean() < 0.92


def test_the_outlook_knows_nothing_after_its_moment():
    now = START + 24 * 40 * HOUR
    known = VISITS[VISITS["in_at"] <= now]
    known = known.assign(out_at=known["out_at"].where(known["out_at"] <= now))

    with_future, without = (
        outlook.Flows(visits, CLOCK).expected(now, weibull([30, 90])) for visits in (VISITS, known)
    )

    pd.testing.assert_frame_equal(with_future, without)


def test_a_yard_with_one_box_a_day_expects_one_a_day():
    in_at = pd.date_range("2026-01-01 12:00", periods=21, tz="Asia/Seoul")
    visits = pd.DataFrame({"in_at": in_at, "out_at": in_at + 18 * HOUR})
    now = in_at[-1] + 15 * HOUR

    rows = outlook.Flows(visits, CLOCK).expected(now, weibull([3]))

    assert str(rows["day"].iloc[0]) == "2026-01-22"
    assert np.allclose(rows[["by_curves", "last_week"]], 1)


def test_late_in_the_day_the_range_is_narrow_and_holds_those_that_have_left():
    past = outlook.backtest(VISITS, VALIDATION, TEST, USUAL, CLOCK)
    now = pd.Timestamp("2026-03-01 23:50", tz="Asia/Seoul")
    here = weibull(VISITS.query("in_at <= @now < out_at")["scale"])

    today = outlook.calibrated(outlook.Flows(VISITS, CLOCK).expected(now, here), past).iloc[0]

    gone = VISITS["out_at"].between(now.normalize(), now).sum()
    assert 30 < gone <= today["p10"] < today["p90"] < gone + 3


def test_a_test_period_without_a_night_leaves_only_the_earlier_backtest():
    one_box = TEST.take(np.arange(1))

    rows = outlook.backtest(VISITS, VALIDATION, one_box, USUAL, CLOCK)

    assert set(rows["period"]) == {"validation"}


def test_the_outlook_learns_a_closed_sunday_that_the_curves_miss():
    is_sunday = VISITS["out_at"].dt.tz_convert(CLOCK.timezone).dt.day_name() == "Sunday"
    visits = VISITS.assign(out_at=VISITS["out_at"] + is_sunday * 24 * HOUR)

    rows = outlook.backtest(visits, VALIDATION, TEST, USUAL, CLOCK)

    sundays = rows.query("period == 'test' and measure == 'gate_outs' and actual == 0")
    assert sundays["forecast"].mean() < sundays["by_curves"].mean() / 3
