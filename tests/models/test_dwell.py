from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pytest

from models.dwell import curves, served
from models.dwell.censored import Durations
from models.dwell.effects import Effects
from models.dwell.features import Place
from models.dwell.gate import GateClock
from models.dwell.owners import pickups, recent_pickups, with_owners
from models.dwell.race import lesson, race
from models.dwell.stays import (
    NUMBERS,
    STATES,
    TEXTS,
    TIMES,
    as_known,
    hours,
    on_entering,
    state_of,
    while_waiting,
)
from models.dwell.survival import Survival, sharpened
from models.dwell.trial import sharpness
from models.forecasting.race import TooLittleData
from quayline.demo.boxes import simulate_boxes
from quayline.demo.quay import simulate_calls
from tests.support import HOUR, utc

NOW = datetime(2010, 7, 1, tzinfo=UTC)
CUTOFF = pd.Timestamp(NOW)
START = utc("2026-03-02")
PLACE = Place("Asia/Shanghai", "CN")


def visits_of(**columns):
    """Visits with only these columns filled. Times are hours after START."""
    given = pd.DataFrame(columns).reindex(columns=[*TIMES, "out_at", *NUMBERS, *TEXTS])
    times = {name: START + pd.to_timedelta(given[name], unit="h") for name in (*TIMES, "out_at")}
    typed = given.assign(**times).astype(dict.fromkeys(TEXTS, "str"))
    return typed.assign(visit_id=typed.index.astype(str), free_until=typed["due_at"])


def as_visits(boxes):
    codes = {f"cargo_level_{level}": boxes["hs_code"].str[: 2 * level] for level in (1, 2, 3)}
    given = boxes.assign(**codes, visit_id=boxes["container_number"], free_until=boxes["due_at"])
    filled = given.reindex(columns=given.columns.union([*NUMBERS, *TEXTS]))
    return filled.astype(dict.fromkeys(TEXTS, "str"))


@pytest.fixture(scope="module")
def visits():
    return as_visits(simulate_boxes(simulate_calls(NOW), NOW, 0.3).iloc[::6])


def test_the_ranges_hold_in_each_state_on_the_demo_ports_year_of_boxes():
    # On a fixed date, and not on the `demo` fixture, whose few weeks of test boxes end today.
    now = NOW.replace(year=2011)
    year = as_visits(simulate_boxes(simulate_calls(now), now))
    served = race(lesson(year, pd.Timestamp(now)), PLACE).scores.query("is_served")
    overall = served["value"][served["metric"] == "coverage"]
    thirds = served["value"][served["metric"].str.endswith("_third")]
    assert len(overall) == 3 and overall.between(0.76, 0.84).all()
    assert len(thirds) == 9 and thirds.between(0.72, 0.88).all()


@pytest.fixture(scope="module")
def result(visits):
    return race(lesson(visits, CUTOFF), PLACE)


@pytest.fixture(scope="module")
def model(result, visits):
    memory = pickups(as_known(visits, CUTOFF), CUTOFF)
    return served.ServedDwell(result.final, PLACE.timezone, memory, {}, result.held_out)


def test_a_box_is_forecast_once_in_each_state_that_it_reaches():
    visits = visits_of(
        in_at=[0, 0, 0, 0],
        customs_released_at=[5, -9, 8, 30],
        pickup_advised_at=[7, None, 4, None],
        out_at=[9, None, 9, 20],
    )

    def made(state):
        return ((on_entering(visits, state)["made_at"] - START) / HOUR).to_dict()

    assert made("IN") == {0: 0, 1: 0, 2: 0, 3: 0}
    assert made("CR") == {0: 5, 1: 0}
    assert made("CP") == {0: 7, 2: 4}


def test_waiting_rows_fall_within_their_state_and_meet_long_waits_more_often():
    visits = visits_of(in_at=[0] * 20, customs_released_at=[1] * 10 + [None] * 10)

    rows = while_waiting(visits, "IN", START + 99 * HOUR, most=10)

    assert (rows.index >= 10).all()
    assert len(rows) == 10
    assert rows["made_at"].between(START, START + 99 * HOUR).all()


def test_a_due_date_counts_only_from_when_it_was_sent():
    visits = visits_of(in_at=[0, 0], customs_released_at=[10, 10], out_at=300, due_at=[168, 312])
    visits["due_known_at"] = START + pd.to_timedelta([5, 170], unit="h")

    assert on_entering(visits, "CR")["due_at"].notna().tolist() == [True, False]
    extended = while_waiting(visits.loc[[1] * 10], "CR", START + 400 * HOUR, 9)
    is_sent = extended["made_at"] >= START + 170 * HOUR
    assert 0 < is_sent.sum() < 9
    assert extended["due_at"].notna().tolist() == is_sent.tolist()


def test_a_running_duration_passes_its_weight_to_longer_ones():
    values, is_over = np.array([1.0, 2, 3, 4]), np.array([True, False, True, True])

    durations = Durations.of(values, is_over)

    assert durations.shares.tolist() == [0.25, 0.625, 1]
    assert durations.completed(values, is_over).tolist() == [1, 3, 3, 4]


def test_the_gate_clock_nearly_stops_at_night_and_on_holidays():
    moments = pd.date_range("2025-08-01", "2025-12-01", freq="1min", tz=PLACE.timezone)
    is_open = (moments.hour >= 8) & (moments.hour < 16)
    is_national_day = (moments.month == 10) & (moments.day <= 8)
    trucks = moments[is_open & (~is_national_day | (moments.minute % 4 == 0))]
    clock = GateClock.fit(hours(pd.Series(trucks)), PLACE.timezone, PLACE.country)
    starts = pd.to_datetime(["2026-03-03 08:00", "2026-03-03 20:00", "2026-10-01 08:00"])

    watch = clock.from_(hours(pd.Series(starts.tz_localize(PLACE.timezone))))
    day, night, holiday = passed = watch.gate_hours(np.array([[8.0]]))

    assert day == pytest.approx(24, rel=0.1)
    assert night < day / 20
    assert holiday / day == pytest.approx(0.25, abs=0.05)
    assert watch.hours(passed) == pytest.approx(8)


def test_an_owners_history_ends_at_the_forecast_and_ignores_spelling():
    gone = visits_of(
        in_at=[0, 0, 0], out_at=[24, 50, 30], owner_text=["Acme Co., Ltd.", "ACME", "Other"]
    )
    asked = visits_of(in_at=[10, 10], owner_text=["ACME CO LTD", None])

    found = recent_pickups(with_owners(asked.assign(made_at=START + 40 * HOUR)), pickups(gone))

    assert [each[0] for each in found.values()] == pytest.approx([np.log(2), 16, 10])
    assert np.isnan([each[1] for each in found.values()]).all()


def test_a_new_subheading_falls_back_on_its_chapter():
    known = visits_of(cargo_level_1=["02"] * 75 + ["94"] * 75, cargo_level_3="020230")
    effects = Effects.fit(known, np.repeat([-1.0, 1.0], 75), ("cargo",))

    asked = visits_of(cargo_level_1=["94", "10"], cargo_level_3=["940360", None])

    assert effects.of(asked)["cargo"] == pytest.approx([0.75, 0])


@pytest.mark.parametrize("method", ["median", "survival_no_text"])
def test_boxes_still_in_the_yard_keep_the_forecast_from_being_too_short(method):
    random = np.random.default_rng(0)
    came = random.uniform(0, 336, 3_000)
    visits = visits_of(in_at=came, out_at=came + random.exponential(150, len(came)))
    until = START + 336 * HOUR
    known = with_owners(as_known(visits, until))

    fitted = Survival.fit(known, "IN", until, Place("UTC", None), method)
    forecast = fitted.outlook(on_entering(known, "IN"), pickups(known)).quantiles((0.5,))

    assert ((known["out_at"] - known["in_at"]) / HOUR).median() < 65
    assert np.median(forecast) == pytest.approx(150 * np.log(2), rel=0.12)


def test_curves_that_were_too_narrow_are_widened():
    hazards = np.random.default_rng(0).exponential(size=20_000)
    has_left = np.ones(len(hazards), bool)

    assert sharpness(np.exp(-hazards), has_left) == pytest.approx(1, abs=0.02)
    narrow = sharpened(hazards, 1.25)
    assert sharpness(np.exp(-narrow), has_left) == pytest.approx(0.8, abs=0.02)
    assert sharpness(np.exp(-np.minimum(narrow, 1.5)), narrow < 1.5) == pytest.approx(0.8, abs=0.02)


def test_ranges_hold_eight_in_ten_even_if_the_curves_were_off_centre():
    hazards = 1.5 * np.random.default_rng(0).exponential(size=20_000)

    chances = np.exp(-sharpened(hazards, sharpness(np.exp(-hazards), hazards > 0)))

    assert ((chances > 0.1) & (chances < 0.9)).mean() == pytest.approx(0.8, abs=0.005)


def test_the_ablation_is_scored_on_the_same_resolved_boxes_and_text_helps(result):
    scores = result.scores.set_index(["metric", "target", "method"]).sort_index()
    errors = scores.loc["mae"].loc["hours_left_in"]

    assert set(errors.index) == {
        *("median", "no_text", "raw_text", "codes_level_1", "codes_level_2", "codes_level_3"),
        *("survival_no_text", "survival"),
    }
    assert errors["n"].nunique() == 1
    assert errors["value"]["survival"] < 0.92 * errors["value"]["median"]
    assert scores.loc["coverage"].query("is_served")["value"].between(0.7, 0.9).sum() == 3
    assert result.backtest["made_at"].min() >= result.split.test_starts
    assert result.backtest.query("target == 'hours_left_in'")["made_at"].max() < CUTOFF - 200 * HOUR


def test_no_forecast_sees_what_came_after_it(result, visits):
    moment = CUTOFF - 300 * HOUR
    rows = pd.concat([on_entering(visits, state) for state in STATES], ignore_index=True)
    rows = rows[rows["made_at"].between(moment - 50 * HOUR, moment)]

    knowing = result.final.curves(rows, pickups(visits))
    blind = result.final.curves(as_known(rows, moment), pickups(as_known(visits, moment)))

    assert len(rows) > 50
    assert knowing == pytest.approx(blind)


def test_a_held_out_fit_knows_nothing_of_its_period(result, visits):
    starts = result.split.test_starts
    later = visits["out_at"] + (visits["out_at"] > starts) * 40 * HOUR
    rows = on_entering(visits, "IN").tail(50)

    other = race(lesson(visits.assign(out_at=later), CUTOFF), PLACE)

    for key, fit in result.held_out.items():
        made = [each.curves(rows, pickups(visits)) for each in (fit, other.held_out[key])]
        assert made[0] == pytest.approx(made[1])


@pytest.mark.parametrize("waited", [0, 500, 20_000])
def test_a_box_has_time_left_however_long_it_has_stayed(result, visits, waited):
    known = as_known(visits, CUTOFF)
    rows = known[known["out_at"].isna()]
    rows = rows.assign(state=state_of(rows), made_at=CUTOFF + waited * HOUR)

    made = result.final.forecast(rows, pickups(known))
    curve = result.final.curves(rows, pickups(known))

    assert (np.diff(made[["p10", "forecast", "p90"]], prepend=0) > 0).all()
    assert (made["chance_past_free_time"] == 1).equals(rows["free_until"] <= rows["made_at"])
    assert (np.diff(curve) <= 0).all()
    assert curves.quantiles(curve, [0.5])[:, 0] == pytest.approx(made["forecast"], abs=12)


def test_a_saved_model_gives_the_same_answers_with_reasons(model, visits, tmp_path):
    request = as_known(visits, CUTOFF).tail(80).filter(model.request_columns)
    model.save(tmp_path)

    answer = served.load(tmp_path).answer(request)

    pd.testing.assert_frame_equal(answer, model.answer(request))
    assert set(answer["state"]) == set(STATES)
    assert answer["reasons"].str.contains(r"customs release [+-]\d+\.\d h").any()
    assert set(served.load_held_out(tmp_path, "test")) == {"served", "no_text"}
    assert {path.suffix for path in tmp_path.rglob("*.*")} == {".json", ".parquet", ".cbm"}


def test_a_request_needs_only_a_discharge_time(model):
    paper = served.ServedDwell(model.fit, model.timezone)
    request = pd.DataFrame({"in_at": ["2010-07-01T10:00"]})

    assert 10 < model.answer(request)["forecast"].item() < 300
    assert 10 < paper.answer(request)["forecast"].item() < 300
    assert model.answer(request)["chance_past_free_time"].isna().all()
    assert model.answer(request.head(0)).empty
    with pytest.raises(ValueError, match="needs in_at"):
        model.answer(pd.DataFrame({"carrier": ["AMB"]}))
    with pytest.raises(ValueError, match="made_at lies before"):
        model.answer(request.assign(made_at="2010-06-01"))


@pytest.mark.parametrize("step", [0.01, 24], ids=["times", "dates"])
def test_a_log_of_arrivals_and_departures_alone_serves_every_state(step):
    random = np.random.default_rng(1)
    came = random.uniform(0, 1_000, 300)
    left = came + random.lognormal(4, 0.6, len(came))
    visits = visits_of(in_at=came // step * step, out_at=left // step * step)

    result = race(lesson(visits, START + 1_000 * HOUR), Place("UTC", None))
    rows = visits.head(3).assign(state=STATES, made_at=visits["in_at"].head(3))

    assert set(result.scores["method"]) == {"median", "no_text", "survival_no_text"}
    assert result.final.forecast(rows, pickups(visits))["forecast"].between(30, 80).all()


def test_too_few_boxes_or_a_single_ship_are_not_enough():
    few = visits_of(in_at=np.arange(100), out_at=np.arange(100) + 5)
    one_ship = visits_of(in_at=np.zeros(400), out_at=np.arange(400) + 5)

    for visits, count in ((few, 100), (one_ship, 400)):
        with pytest.raises(TooLittleData, match=f"the log has {count}"):
            lesson(visits, START + 999 * HOUR)
