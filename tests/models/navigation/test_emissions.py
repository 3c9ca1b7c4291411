import numpy as np
import pandas as pd
import pytest

from models.navigation.emissions import Rules, emissions, passage_activity, stay_activity
from models.navigation.fleet import REGISTERED, describe_fleet
from tests.models.navigation.voyages import IMO, MMSI, REGISTERED_SHIP, START, at, sail, voyage


def fleet_of(entry=None, caller=None, **broadcast):
    ship = {"mmsi": MMSI, "imo": IMO, "vessel_name": "AMBER", "ship_type": 70, "length_m": 330}
    register = pd.DataFrame([entry] if entry else [], columns=["imo", "mmsi", *REGISTERED])
    callers = pd.DataFrame([caller] if caller else [], columns=["imo", "mmsi", "length_m"])
    return describe_fleet(pd.DataFrame([ship | broadcast]), register, callers, "MDO")


def day_at_berth(fleet, **rules):
    stay = {"mmsi": MMSI, "started_at": at(30), "ended_at": at(1470), "kind": "berth"}
    activity = stay_activity(pd.DataFrame([stay]).assign(is_in_port=True), START, at(2000))
    return emissions(activity, fleet, Rules(**rules))


def hour_under_way(fleet, knots, draught_m=np.nan):
    located = voyage(sail(60, knots)).assign(is_stopped=False, is_in_port=True, draught_m=draught_m)
    return emissions(passage_activity(located, fleet, START), fleet, Rules()).iloc[0]


def test_a_day_at_berth_of_a_10000_teu_ship_gives_the_worked_figures():
    hours = day_at_berth(fleet_of(REGISTERED_SHIP), sulphur_percent=0.1)

    assert hours["minutes"].tolist() == [30, *[60] * 23, 30]
    assert round(hours["fuel_kg"].sum() / 1000, 3) == 9.868
    assert round(hours["co2_kg"].sum() / 1000, 2) == 31.64
    assert hours["nox_kg"].sum() == pytest.approx(24 * (1150 * 12.2 + 620 * 2.0) / 1000)
    assert hours["so2_kg"].sum() == pytest.approx(9867.6 * 0.001 * 2 * 0.97753)
    assert hours["pm10_kg"].sum() == pytest.approx(24 * 1.770 * 0.1545 + 9.8676 * 0.02247 * 7)
    assert set(hours["particulars"]) == {"registered"}


def test_the_main_engine_follows_the_cube_of_speed_up_to_its_full_power():
    fleet = fleet_of(REGISTERED_SHIP)
    load = (12 / 14) ** 0.66 * 0.5**3 / (0.867 * 0.917)

    hour = hour_under_way(fleet, 12, draught_m=12)

    main_kg = 60 * load * 165 * (0.455 * load**2 - 0.710 * load + 1.280)
    assert (hour["phase"], hour["fuel_kg"]) == ("sea", pytest.approx(main_kg + 1.8 * 185))
    assert hour_under_way(fleet, 30)["main_engine_kwh"] == pytest.approx(60_000)
    assert hour_under_way(fleet, 4)[["phase", "auxiliary_kwh"]].tolist() == ["manoeuvring", 2900]


def test_the_last_nox_tier_holds_only_in_a_control_area():
    fleet = fleet_of(REGISTERED_SHIP | {"built_year": 2020})

    outside, inside = (day_at_berth(fleet, nox_control_area=own) for own in (False, True))

    assert outside["nox_kg"][1] - inside["nox_kg"][1] == pytest.approx(1.150 * (10.5 - 2.6))


@pytest.mark.parametrize(
    ("ship", "expected"),
    [
        ({}, ["container", "assumed", 8_700, "estimated"]),
        (
            {"caller": {"mmsi": MMSI}, "ship_type": 0},
            ["container", "terminal_call", 8_700, "estimated"],
        ),
        (
            {"entry": {"mmsi": MMSI, "teu_capacity": 900}},
            ["container", "register", 900, "partly_registered"],
        ),
        (
            {"entry": REGISTERED_SHIP | {"imo": 9000003, "mmsi": MMSI}},
            ["container", "assumed", 8_700, "estimated"],
        ),
        (
            {"entry": {"imo": IMO, "ship_type": "Bulk carrier"}},
            ["bulk", "register", 0, "partly_registered"],
        ),
        ({"ship_type": 52, "length_m": 30}, ["tug", "ais", 0, "estimated"]),
    ],
)
def test_particulars_say_where_they_came_from(ship, expected):
    columns = ["emission_type", "emission_type_source", "teu_capacity", "particulars"]

    assert fleet_of(**ship)[columns].fillna({"teu_capacity": 0}).iloc[0].tolist() == expected


@pytest.mark.parametrize(
    ("ship", "reason"),
    [
        ({"ship_type": np.nan}, "type unknown"),
        ({"ship_type": 37}, "no factors for this type"),
        ({"entry": {"imo": IMO, "ship_type": "Vehicles carrier"}}, "no factors for this type"),
        ({"length_m": np.nan}, "size unknown or below the tables"),
        ({"ship_type": 60, "length_m": 20}, "size unknown or below the tables"),
        ({"entry": REGISTERED_SHIP | {"fuel": "ammonia"}}, "no factors for this fuel"),
    ],
)
def test_what_cannot_be_estimated_is_null_with_its_reason(ship, reason):
    hours = day_at_berth(fleet_of(**ship))

    assert hours.filter(like="_kg").isna().all(axis=None)
    assert set(hours["not_estimated"]) == {reason}


def test_a_tanker_with_no_known_engine_is_estimated_at_berth_but_not_under_way():
    fleet = fleet_of(ship_type=80, length_m=180)

    assert day_at_berth(fleet)["fuel_kg"][1] == pytest.approx(0.720 * 185 + 2.700 * 320)
    assert hour_under_way(fleet, 12)["not_estimated"] == "main engine unknown"
    assert np.isnan(hour_under_way(fleet, 12)["co2_kg"])


def test_gas_gives_less_co2_and_no_figure_for_air_pollutants():
    hours = day_at_berth(fleet_of(REGISTERED_SHIP | {"fuel": "lng"}))

    assert hours["co2_kg"].sum() == pytest.approx(9867.6 * 42.7 / 48 * 2.750)
    assert hours[["nox_kg", "so2_kg", "pm10_kg"]].isna().all(axis=None)
