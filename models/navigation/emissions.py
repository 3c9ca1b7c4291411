"""Fuel burned and gases emitted, by ship, hour and phase. What is unknown stays NaN."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from models.navigation import factors
from models.navigation.fleet import CONTAINER
from models.navigation.patterns import MANOEUVRING_KNOTS
from models.navigation.port_calls import HOUR, PAUSE
from models.navigation.stops import MINUTE, in_utc, moments, numbers, speeds
from models.navigation.zones import BERTH

AT_BERTH, AT_ANCHOR, MANOEUVRING, AT_SEA = range(len(factors.PHASES))
DRIFTING_KNOTS = 3.0
# A draught outside these shares of the design draught was keyed in wrongly.
CREDIBLE_DRAUGHT = (0.3, 1.2)
_KEY = ["mmsi", "hour_at", "phase", "is_in_port"]


@dataclass(frozen=True)
class Rules:
    """The law of the port's waters."""

    sulphur_percent: float = 0.5
    nox_control_area: bool = False


def passage_activity(
    located: pd.DataFrame, fleet: pd.DataFrame, start: pd.Timestamp
) -> pd.DataFrame:
    """Sum the minutes outside stays by ship, phase and hour from ``start``, with engine load."""
    minutes = located[~located["is_stopped"]]
    knots, is_in_port = np.nan_to_num(speeds(minutes)), minutes["is_in_port"].to_numpy()
    phase = np.select(
        [is_in_port & (knots <= MANOEUVRING_KNOTS), ~is_in_port & (knots <= DRIFTING_KNOTS)],
        [MANOEUVRING, AT_ANCHOR],
        AT_SEA,
    )
    ships = fleet.set_index("mmsi")[list(factors.TYPICAL_COLUMNS)].reindex(minutes["mmsi"])
    load = np.where(phase == AT_ANCHOR, 0, main_load(knots, numbers(minutes, "draught_m"), ships))
    rows = pd.DataFrame(
        {
            "mmsi": minutes["mmsi"].to_numpy(),
            "hour_at": start + (minutes["minute_at"] - start).dt.floor("h").array,
            "phase": phase,
            "is_in_port": is_in_port,
            "minutes": 1,
            "load_hours": load / 60,
            # An engine burns the least for each kWh at about four fifths of its power.
            "fuel_load_hours": load * (0.455 * load**2 - 0.710 * load + 1.280) / 60,
        }
    )
    return rows.groupby(_KEY, as_index=False).sum(skipna=False)


def main_load(knots: np.ndarray, draught_m: np.ndarray, ships: pd.DataFrame) -> np.ndarray:
    teu, laden = numbers(ships, "teu_capacity"), draught_m / numbers(ships, "design_draught_m")
    laden = np.where((laden >= CREDIBLE_DRAUGHT[0]) & (laden <= CREDIBLE_DRAUGHT[1]), laden, 1)
    margin, weather = np.where(teu >= 14_500, 0.75, 1), np.where(teu < 1_000, 0.909, 0.867)
    pace = knots / numbers(ships, "design_speed_knots")
    return np.minimum(margin * laden**0.66 * pace**3 / (weather * 0.917), 1)


def stay_activity(stops: pd.DataFrame, start: pd.Timestamp, end: pd.Timestamp) -> pd.DataFrame:
    """Cut stays into the hours from ``start`` to ``end``. A ship burns fuel while silent too."""
    stays = stops[stops["kind"] != PAUSE]
    hours = np.arange(start.to_datetime64(), end.to_datetime64(), HOUR)
    began = np.maximum(moments(stays, "started_at")[:, None], hours)
    ends = np.minimum(hours + HOUR, end.to_datetime64())
    ended = np.minimum(moments(stays, "ended_at")[:, None], ends)
    stay, hour = np.nonzero(ended > began)
    return pd.DataFrame(
        {
            "mmsi": stays["mmsi"].to_numpy()[stay],
            "hour_at": in_utc(hours[hour]),
            "phase": np.where(stays["kind"] == BERTH, AT_BERTH, AT_ANCHOR)[stay],
            "is_in_port": stays["is_in_port"].to_numpy(bool)[stay],
            "minutes": (ended - began)[stay, hour] // MINUTE,
            "load_hours": 0.0,
            "fuel_load_hours": 0.0,
        }
    )


def emissions(activity: pd.DataFrame, fleet: pd.DataFrame, rules: Rules) -> pd.DataFrame:
    """Return energy, fuel and pollutants for each ship, hour, phase and side of the port limit."""
    rows = activity.groupby(_KEY, as_index=False).sum(skipna=False)
    ship, phase = pd.Index(fleet["mmsi"]).get_indexer(rows["mmsi"]), rows["phase"].to_numpy()
    rates = {name: values[ship] for name, values in _rates(fleet, rules).items()}
    demand = rates["demand"][np.arange(len(rows)), :, phase] * numbers(rows, ["minutes"]) / 60
    power = np.where(phase <= AT_ANCHOR, 0, numbers(fleet, "main_engine_kw")[ship])
    main = power * numbers(rows, "load_hours")
    kwh = np.column_stack([main, demand])
    burned = np.column_stack([power * numbers(rows, "fuel_load_hours"), demand])
    fuel = (burned * rates["fuel_g_kwh"]).sum(axis=1) / 1000
    # The factors of air pollutants are for oil. For other fuels each of them stays unknown.
    is_oil = ~np.isnan(rates["pm10_g_kwh"]) & ~np.isnan(fuel)
    sulphur = np.where(is_oil, fuel * rules.sulphur_percent / 100, np.nan)
    pm10 = kwh.sum(axis=1) * rates["pm10_g_kwh"] / 1000 + sulphur * factors.PM10_PER_SULPHUR
    reason = fleet["not_estimated"].astype("str").fillna("main engine unknown").to_numpy()[ship]
    return rows[[*_KEY, "minutes"]].assign(
        phase=np.take(factors.PHASES, phase),
        main_engine_kwh=main,
        auxiliary_kwh=kwh[:, 1],
        boiler_kwh=kwh[:, 2],
        fuel_kg=fuel,
        co2_kg=fuel * rates["co2_per_fuel"],
        nox_kg=np.where(is_oil, (kwh * rates["nox_g_kwh"]).sum(axis=1) / 1000, np.nan),
        so2_kg=sulphur * factors.SO2_PER_SULPHUR,
        pm10_kg=pm10,
        pm25_kg=pm10 * factors.PM25_SHARE,
        particulars=fleet["particulars"].to_numpy()[ship],
        not_estimated=np.where(np.isnan(fuel), reason, None),
    )


def _rates(fleet: pd.DataFrame, rules: Rules) -> dict[str, np.ndarray]:
    """Return each ship's factors. Those by kWh are for main engine, auxiliaries and boiler."""
    kinds, fuels, built = fleet["emission_type"], fleet["fuel"], numbers(fleet, "built_year")
    tables = [*factors.CONTAINER_DEMAND.values(), *factors.OTHER_DEMAND.values()]
    size = np.searchsorted(list(factors.CONTAINER_DEMAND), numbers(fleet, "teu_capacity"), "right")
    other = len(factors.CONTAINER_DEMAND) + pd.Index(factors.OTHER_DEMAND).get_indexer(kinds)
    demand = np.array(tables, float)[np.where(kinds == CONTAINER, size - 1, other)]
    demand[fleet["not_estimated"].notna()] = np.nan

    is_heavy = (fuels == "HFO").to_numpy(bool)
    engine = kinds.map(factors.MAIN_ENGINE_SPEED).fillna(factors.SLOW).to_numpy(int)
    age = np.searchsorted(factors.AGE_BOUNDS, built, "right")
    grams = np.array([factors.MDO_G_KWH, factors.HFO_G_KWH])
    boiler = np.where(is_heavy, factors.HFO_BOILER_G_KWH, factors.MDO_BOILER_G_KWH)
    fuel = [grams[is_heavy * 1, speed, age] for speed in (engine, factors.HIGH)]

    bounds = factors.TIER_BOUNDS if rules.nox_control_area else factors.TIER_BOUNDS[:-1]
    tier = np.searchsorted(bounds, built, "right")
    slow = np.array([factors.SLOW_MDO_NOX_G_KWH, factors.SLOW_HFO_NOX_G_KWH])[is_heavy * 1, tier]
    faster = np.take(factors.FASTER_NOX_G_KWH, tier)
    main_nox = np.where(engine == factors.SLOW, slow, faster)

    def by_fuel(table: dict[str, float]) -> np.ndarray:
        return fuels.map(table).to_numpy(float)

    return {
        "demand": demand,
        "fuel_g_kwh": np.column_stack([*fuel, boiler]) * by_fuel(factors.MASS_RATIO)[:, None],
        "nox_g_kwh": np.column_stack(
            [main_nox, faster, np.full(len(tier), factors.BOILER_NOX_G_KWH)]
        ),
        "co2_per_fuel": by_fuel(factors.CO2_PER_FUEL),
        "pm10_g_kwh": by_fuel(factors.PM10_G_KWH),
    }
