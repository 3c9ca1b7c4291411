"""Ships calling at a simulated quay of 5 berths and 10 cranes.

It is shaped like the handling paper's terminal: some 1,890 calls a year, about 10 hours of work and
14 crane hours a call, the two correlated near 0.79. What no forecast can know, such as breakdowns
and the day's gangs, is as large as in Busan's log, where the best forecast misses by an eighth.
"""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import numpy as np
import pandas as pd

TIMEZONE = "Asia/Shanghai"
# Every simulation starts here, so that a later one continues an earlier one.
FIRST_DAY = datetime(2010, 1, 4, tzinfo=UTC)
WEEK_HOURS = 168

BERTHS, CRANES = 5, 10
WEEKLY_SERVICES, SHIPS_PER_SERVICE = 36, 3
EXTRA_CALLS_PER_WEEK = 0.6
CANCELLED_SHARE = 0.01
MOVES_PER_CRANE_HOUR = 29.0
FIRST_MMSI = 412_990_001

_CARRIERS = ("AMB", "BRN", "COB", "DUN", "EGR", "FUL", "GAN", "HER")
_NAMES = ("AMBER", "BRINE", "COBALT", "DUNE", "EGRET", "FULMAR", "GANNET", "HERON")


def imo_number(serial: int) -> int:
    """Return six digits with their check digit."""
    weighted = sum(int(digit) * (7 - place) for place, digit in enumerate(str(serial)))
    return serial * 10 + weighted % 10


@dataclass(frozen=True)
class Fleet:
    """Each ship's particulars and hidden pace. Those of one service are alike in size."""

    ships: pd.DataFrame
    slots: np.ndarray

    @classmethod
    def draw(cls, random: np.random.Generator) -> "Fleet":
        # Evenly spaced sizes, so that every seed gives a port of the same shape.
        ranks = (random.permutation(WEEKLY_SERVICES) + 0.5) / WEEKLY_SERVICES
        service = np.repeat(np.arange(WEEKLY_SERVICES), SHIPS_PER_SERVICE)
        usual_moves = 250 * (ranks / (1 - ranks))[service] ** 0.44
        length = (26 * usual_moves**0.3 * random.lognormal(0, 0.05, len(service))).round()
        carrier = service % len(_CARRIERS)
        ships = pd.DataFrame(
            {
                "vessel_name": [f"{_NAMES[c]} {101 + n}" for n, c in enumerate(carrier)],
                "imo": [imo_number(400_001 + n) for n in range(len(service))],
                "mmsi": FIRST_MMSI + np.arange(len(service)),
                "carrier": np.array(_CARRIERS)[carrier],
                "service": [f"S{n + 1:02d}" for n in service],
                "length_m": length,
                "gross_tonnage": (0.0032 * length**3).round(-1),
                "usual_moves": usual_moves,
                "pace": random.lognormal(0, 0.1, len(service)),
            }
        )
        spacing = WEEK_HOURS / WEEKLY_SERVICES
        return cls(ships, (np.arange(WEEKLY_SERVICES) * spacing).round())


def _arrivals(
    fleet: Fleet, week: int, random: np.random.Generator
) -> list[tuple[float, float, int]]:
    """Return a week's planned hour, arrival hour and ship of each call, in order of arrival."""
    extras = random.poisson(EXTRA_CALLS_PER_WEEK)
    regulars = np.arange(WEEKLY_SERVICES) * SHIPS_PER_SERVICE + week % SHIPS_PER_SERVICE
    ships = np.append(regulars, random.integers(len(fleet.ships), size=extras))
    slots = np.append(fleet.slots, random.integers(WEEK_HOURS, size=extras))
    planned = week * WEEK_HOURS + slots + random.integers(-4, 5, len(ships))
    arrived = planned + random.gamma(0.8, 2.0, len(ships)) - 1
    return sorted(zip(planned, arrived, ships, strict=True), key=lambda call: call[1])


def simulate_calls(until: datetime, seed: int = 0) -> pd.DataFrame:
    """Return every call planned up to ``until``, with all of its outcomes, future ones too."""
    random = np.random.default_rng(seed)
    fleet = Fleet.draw(random)
    ships = fleet.ships.to_dict("records")
    berth_free_at, crane_free_at = np.zeros(BERTHS), np.zeros(CRANES)
    berth_pace = random.lognormal(0, 0.05, BERTHS)
    form, calls = 0.0, []
    for week in range((until - FIRST_DAY) // timedelta(weeks=1) + 2):
        # The terminal's good and bad spells last a month or two.
        form = 0.85 * form + random.normal(0, 0.035)
        season = 1 + 0.1 * np.sin(2 * np.pi * (week / 52.18 - 0.45))
        for number, (planned, arrived, index) in enumerate(_arrivals(fleet, week, random)):
            ship = ships[index]
            moves = max(10, round(ship["usual_moves"] * season * random.lognormal(0, 0.4)))
            discharged = round(moves * random.beta(5, 5))
            restows, hatches = random.poisson(moves * 0.015), random.poisson(moves**0.5 / 3)
            wanted = int(np.clip(round((moves / 140) ** 0.55 * random.lognormal(0, 0.15)), 1, 5))
            call = {
                **ship,
                "call_id": f"W{week:04d}-{number + 1:02d}",
                "discharge_moves": discharged,
                "load_moves": moves - discharged,
                "restow_moves": restows,
                "teu": round(moves * random.uniform(1.3, 1.7)),
                "hatch_covers": hatches,
                "cranes_planned": wanted,
                "planned_berthing_at": planned,
                # The planner's rule of thumb.
                "planned_unberthing_at": planned + np.ceil(3.5 + moves / (wanted * 25)),
                "is_cancelled": random.random() < CANCELLED_SHARE,
            }
            calls.append(call)
            if call["is_cancelled"]:
                continue

            free = np.flatnonzero(berth_free_at <= arrived)
            berth = random.choice(free) if len(free) else berth_free_at.argmin()
            berthed = max(arrived, berth_free_at[berth])
            started = max(berthed + 0.2 + random.gamma(2, 0.25), crane_free_at.min())
            gang = np.argsort(crane_free_at)[: min(wanted, (crane_free_at <= started).sum())]
            rate = MOVES_PER_CRANE_HOUR * ship["pace"] * berth_pace[berth] * np.exp(form)
            crane_hours = (moves + 2 * restows + 3 * hatches) / rate * random.lognormal(0, 0.16)
            # The busiest crane sets the time, and then come lashing, weather and breakdowns.
            longest = crane_hours / len(gang) ** random.uniform(0.75, 1)
            stoppage = random.exponential(4) * (random.random() < 0.12)
            ended = started + longest + random.gamma(2, 0.5) + stoppage
            unberthed = ended + 0.3 + random.gamma(1.5, 0.5)
            berth_free_at[berth], crane_free_at[gang] = unberthed + 0.5, ended
            call |= {
                "berth": f"B{berth + 1}",
                "berthed_at": berthed,
                "work_started_at": started,
                "work_ended_at": ended,
                "unberthed_at": unberthed,
                "crane_hours": round(crane_hours, 2),
            }

    frame = pd.DataFrame(calls).drop(columns=["usual_moves", "pace"]).assign(terminal="DEMO")
    for name in frame.filter(regex="_at$"):
        frame[name] = FIRST_DAY + pd.to_timedelta((frame[name] * 60).round(), unit="min")
    return frame[frame["planned_berthing_at"] <= until].reset_index(drop=True)
