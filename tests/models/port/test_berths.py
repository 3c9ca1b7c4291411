import numpy as np
import pandas as pd
import pytest

from models.forecasting.chances import at_levels, chance_of_passing
from models.forecasting.scales import Differences
from models.port import outlook
from models.port.berths import capacities, successors
from models.port.calibration import calibrated, calibrated_in_turn
from quayline.settings.port import BerthSettings
from tests.support import HOUR, feature_rows, simulated_calls, utc

NOW = utc("2026-03-20")
NAN = float("nan")


def at(hours):
    return NOW + pd.to_timedelta(pd.Series(hours, dtype=float), unit="h")


def log(berth, starts, stay, terminal="T"):
    return pd.DataFrame({"berthed_at": at(starts), "planned_berthing_at": at(starts)}).assign(
        terminal=terminal, berth=berth, berth_hours=stay
    )


def plan(rows, capacity=1, spread=1.25):
    """Each row is a call's id, its planned and actual hour of berthing, and its hours."""
    ids, planned, berthed, stays = map(list, zip(*rows, strict=True))
    calls = pd.DataFrame({"entity_id": ids, "forecast": np.array(stays, float)})
    return calls.assign(
        planned_berthing_at=at(planned),
        berthed_at=at(berthed),
        p10=calls["forecast"] / spread,
        p90=calls["forecast"] * spread,
        terminal="T",
        berth="1",
        capacity=capacity,
    )


def look(calls, history=None):
    history = log("1", [], NAN) if history is None else history
    return outlook.look_ahead(calls, history, NOW).set_index("call_id")


def test_a_forecasts_own_quantiles_are_passed_with_their_chances():
    hours = pd.DataFrame({"p10": [8.0], "forecast": [10.0], "p90": [16.0]})
    limits = np.array([[-1, 0, 8, 10, 16, 1e6]])
    assert chance_of_passing(hours, limits)[0] == pytest.approx([1, 1, 0.9, 0.5, 0.1, 0])
    levels = np.array([0.02, 0.3, 0.99])
    for scale, made in ((Differences(), hours - 12), (Differences(0), hours)):
        found = chance_of_passing(made, at_levels(made, levels, scale), scale)
        assert found[0] == pytest.approx(1 - levels)


def test_a_berth_takes_as_many_ships_as_it_often_holds():
    days = np.arange(100) * 24.0
    calls = pd.concat(
        [
            # Half an hour's overlap is rounding.
            log("tight", days, 24.5),
            log("long", days, 40),
            log("seldom", [*days, 5, 29, 53], 10),
            log("new", [0, 1], 10),
            log("rebuilt", [*(days - 20_000), *(days - 19_999), *days], 10),
            log(None, days, 40),
        ]
    )
    found = capacities(calls).set_index("berth")
    assert found["capacity"].to_dict() == {
        "long": 2,
        "new": 1,
        "rebuilt": 1,
        "seldom": 1,
        "tight": 1,
    }
    assert found.index[found["capacity_source"] == "assumed"].tolist() == ["new"]


def test_a_set_capacity_wins_and_one_for_the_terminal_wins_over_that():
    calls = pd.concat([log("b1", [0], 5, "North"), log("b1", [0], 5, None), log("b2", [0], 5)])
    settings = [
        BerthSettings(terminal="NORTH", name="B1", capacity=3),
        BerthSettings(name="B1", capacity=2),
    ]
    assert capacities(calls, settings)["capacity"].tolist() == [3, 1, 2]


def test_at_a_shared_berth_a_ship_takes_the_place_that_is_free_first():
    starts, stays = np.array([0, 1, 10, 20, 50]), np.array([40, 5, 5, 35, 5])
    assert successors(starts, stays, 2).tolist() == [4, 2, 3, -1, -1]
    assert successors(starts, stays, 1).tolist() == [1, 2, 3, 4, -1]


def test_a_long_stay_holds_back_the_ships_behind_it():
    found = look(plan([("A", -4, -4, 10), ("B", 6, NAN, 10), ("C", 15, NAN, 10)]))
    assert found["next_call_id"].fillna("").tolist() == ["B", "C", ""]
    assert found["raw_chance"]["A"] == pytest.approx(0.5)
    assert found["likely_departure_at"]["A"] == NOW + 6 * HOUR
    assert found["departure_p90_at"]["A"] - NOW == pytest.approx(8.5 * HOUR, abs=0.05 * HOUR)
    alone = look(plan([("B", 6, NAN, 10), ("C", 15, NAN, 10)]))
    assert found["raw_chance"]["B"] > alone["raw_chance"]["B"] + 0.05
    assert found["likely_berthing_at"]["C"] > NOW + 16 * HOUR
    assert found["raw_chance"]["C"] == 0


def test_two_ships_fit_a_berth_for_two():
    rows = [("A", -4, -4, 30), ("B", 6, NAN, 10), ("C", 40, NAN, 10)]
    single, double = look(plan(rows)), look(plan(rows, capacity=2))
    assert single["raw_chance"]["A"] > 0.99
    assert (double["raw_chance"] < 0.01).all()
    assert double["likely_berthing_at"]["B"] == NOW + 6 * HOUR


def test_ships_that_lie_side_by_side_are_both_in_the_next_ones_way():
    found = look(plan([("A", -4, -4, 30), ("B", -2, -2, 4), ("C", 10, NAN, 10)]))
    assert found["next_call_id"].fillna("").tolist() == ["C", "C", ""]
    assert found["raw_chance"].round(2).tolist() == [1, 0, 0]
    assert look(plan([("A", -4, -4, 30), ("B", -2, -2, 4)]))["raw_chance"].tolist() == [0, 0]


def test_a_ship_whose_berth_others_have_long_been_using_is_in_nobodys_way():
    calls = plan([("A", -90, -90, 100), ("B", 2, NAN, 10)])
    assert look(calls, log("1", [-90, -60], 10))["likely_berthing_at"]["B"] > NOW + 9 * HOUR
    found = look(calls, log("1", [-90, -60, -40, -20], 10))
    assert found["likely_berthing_at"]["B"] == NOW + 2 * HOUR
    assert np.isnan(found["raw_chance"]["A"])


def test_ships_come_as_late_as_the_terminals_last_ones_did():
    history = log("1", np.arange(-900, -100, 20), 5)
    history["planned_berthing_at"] -= 3 * HOUR
    assert look(plan([("A", 6, NAN, 10)]), history)["likely_berthing_at"]["A"] == NOW + 9 * HOUR


def test_an_overdue_plan_holds_the_berth_unless_a_later_ship_has_overtaken_it():
    calls = plan([("A", -72, NAN, 20), ("B", 5, NAN, 10)])
    assert look(calls)["likely_berthing_at"]["B"] > NOW + 19 * HOUR
    overtaken = look(calls, log("1", [-30], 10))
    assert overtaken["likely_berthing_at"]["B"] == NOW + 5 * HOUR
    assert np.isnan(overtaken["raw_chance"]["A"])


def test_a_call_with_no_berth_has_a_departure_and_no_chance():
    found = look(plan([("A", 2, NAN, 10), ("B", 3, NAN, 10)]).assign(berth=None))
    assert found["likely_departure_at"].tolist() == at([12, 13]).tolist()
    assert found["raw_chance"].isna().all()


def test_the_backtest_scores_only_windows_that_were_still_ahead():
    calls = plan([("A", 0, 0, 10), ("B", 10, 12, 10), ("C", 11, 25, 10), ("D", 35, 35, 10)])
    calls = calls.assign(made_at=calls["berthed_at"], rough_hours=10, berth_hours=[11, 9, 10, 9])
    tested = outlook.backtest(calls)
    assert tested[["entity_id", "happened"]].to_numpy().tolist() == [["A", True], ["C", False]]
    assert tested["chance"].tolist() == pytest.approx([0.5, 0.5])


def test_on_the_simulated_port_even_a_line_on_moves_beats_the_base_rate():
    calls = feature_rows(simulated_calls()).sort_values("berthed_at")
    size, stay = np.log(calls["discharge_moves"] + calls["load_moves"]), calls["berth_hours"]
    line = np.exp(np.polyval(np.polyfit(size[:200], np.log(stay[:200]), 1), size))
    low, high = np.quantile((stay / line)[:200], [0.1, 0.9])
    made = calls.assign(forecast=line, p10=low * line, p90=high * line, rough_hours=line)

    tested = outlook.backtest(made[200:].assign(capacity=1))

    rate = tested["happened"].mean()
    assert ((tested["chance"] - tested["happened"]) ** 2).mean() < rate * (1 - rate)


def test_an_issued_chance_is_judged_by_the_window_as_it_stood():
    issued = pd.DataFrame({"call_id": ["old key", "B", "C", "D", "E"], "made_at": NOW - 30 * HOUR})
    issued["next_window_at"] = at([-10, -10, -10, -10, 5])
    calls = pd.DataFrame(
        {
            "entity_id": list("ABCDE"),
            "former_call_ids": [["old key"], None, None, None, None],
            "berthed_at": at([-20, -20, -20, NAN, -20]),
            "berth_hours": [12, 8, NAN, NAN, 8],
            "berth_hours_spent": [NAN, NAN, 20, NAN, NAN],
        }
    )
    found = outlook.outcomes(issued, calls, NOW).set_index("entity_id")["happened"]
    assert found.to_dict() == {"A": True, "B": False, "C": True}


def test_calibration_learns_from_outcomes_but_never_from_later_ones():
    random = np.random.default_rng(0)
    past = pd.DataFrame({"entity_id": range(2_000), "raw_chance": random.random(2_000)})
    odds = past["raw_chance"] / (1 - past["raw_chance"]) / 4
    past = past.assign(happened=random.random(2_000) < odds / (1 + odds), made_at=at(range(2_000)))
    past["known_at"] = past["made_at"] + 30 * HOUR
    asked = pd.Series([0, 0.5, 1, NAN])

    assert calibrated(asked, past).tolist() == pytest.approx([0, 0.2, 1, NAN], 0.15, nan_ok=True)
    assert calibrated(asked, past.head(0)).equals(asked)
    other = past.assign(happened=past["happened"] ^ (past["known_at"] > NOW + 1_000 * HOUR))
    ours, theirs = calibrated_in_turn(past), calibrated_in_turn(other)
    assert (ours[:1_001] == theirs[:1_001]).all() and (ours[-50:] != theirs[-50:]).all()
