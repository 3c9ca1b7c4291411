"""The simulated port's traffic: the quay's calls, their tugs, a ferry, fishing and passing ships.

Each voyage has a random stream of its own, so a later simulation continues an earlier one.
"""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from quayline.demo import harbour
from quayline.demo.harbour import OFF_THE_QUAY, Waypoint
from quayline.demo.motion import DAY, FISHING, HOUR, MINUTE, Leg, anchor, moor, sail
from quayline.demo.quay import imo_number

CARGO, TANKER, TUG, PASSENGER, FISHING_BOAT = 71, 80, 52, 60, 30
EARLY_SHARE = 0.3
PASSING_SHIPS, PASSAGES_PER_DAY = 40, 4
# Cheap transponders leave the factory with one number, and some keep it.
SHARED_MMSI = 412_000_000


@dataclass(frozen=True)
class Ship:
    mmsi: int
    name: str
    ship_type: int
    length_m: int
    draught_m: float = 0
    imo: int = 0
    is_class_b: bool = False


@dataclass(frozen=True)
class Voyage:
    """``random`` is for the faults of its reports. Only a call at the quay has a ``call_id``."""

    ship: Ship
    legs: list[Leg]
    random: np.random.Generator
    call_id: str | None = None
    route: str | None = None


def stream(seed: int, *name: object) -> np.random.Generator:
    return np.random.default_rng([seed, zlib.crc32(" ".join(map(str, name)).encode())])


def design_draught_m(length_m: float) -> float:
    return round(3.5 + length_m / 30, 1)


def simulate_voyages(
    calls: pd.DataFrame, start: pd.Timestamp, end: pd.Timestamp, seed: int
) -> list[Voyage]:
    """Return the whole of each voyage that is going on at some time between two moments."""
    first, last = start.timestamp(), end.timestamp()
    margin = pd.Timedelta(days=2)
    near = (calls["unberthed_at"] >= start - margin) & (calls["berthed_at"] <= end + margin)
    voyages, free_at = [], dict[int, float]()
    for call in calls[near].sort_values("berthed_at").to_dict("records"):
        voyage = _call(call, stream(seed, call["call_id"]))
        # The quay's log now and then has one ship at two berths. It can sail to only one.
        if voyage.legs[0].start > free_at.get(voyage.ship.mmsi, 0):
            free_at[voyage.ship.mmsi] = voyage.legs[-1].end
            voyages += [voyage, _tug(call, voyage, stream(seed, "tug", call["call_id"]))]
    for day in range(int(first // DAY) - 1, int(last // DAY) + 1):
        voyages.append(_ferry(day, stream(seed, "ferry", day)))
        voyages += [*_fishing(day, seed), *_passing(day, seed)]
    return [own for own in voyages if own.legs[-1].end > first and own.legs[0].start <= last]


def _astray(waypoints: list[Waypoint], random: np.random.Generator) -> list[Waypoint]:
    """No two ships steer quite alike, and they keep closer to the line when slow."""
    return [
        (east + random.normal(0, knots**2), north + random.normal(0, knots**2), knots)
        for east, north, knots in waypoints
    ]


def _call(call: dict[str, Any], random: np.random.Generator) -> Voyage:
    berthed, unberthed = call["berthed_at"].timestamp(), call["unberthed_at"].timestamp()
    routes, service = list(harbour.ROUTES), int(call["service"].removeprefix("S"))
    route, onward = routes[service % len(routes)], routes[service // 2 % len(routes)]
    east, pace = harbour.berth_east(call["berth"]), random.uniform(0.88, 1.08)
    alongside = [(east + 600, -450, 3), (east + 60, -200, 1.6), (east, OFF_THE_QUAY, 1)]
    from_sea = _astray(harbour.ROUTES[route], random)
    inward = [*_astray(harbour.FAIRWAY, random), *alongside]

    # A ship waits if it is early, or if it berths well after its plan.
    late = berthed - call["planned_berthing_at"].timestamp() - 2 * HOUR
    wait = max(late, 0) + (random.random() < EARLY_SHARE) * random.gamma(2, 3 * HOUR)
    if wait < HOUR:
        legs = [sail([*from_sea, *inward], pace).ending(berthed)]
    else:
        west, south, far_east, north = harbour.ANCHORAGE
        x, y = random.uniform((west + 400, south + 400), (far_east - 400, north - 400))
        last = sail([(x, y, 1), (x - 500, y, 5), *inward], pace).ending(berthed)
        waiting = anchor(x, y, last.start - min(wait, DAY), last.start, random)
        first = sail([*from_sea, (x, y - 1_200, 5), (x, y, 1)], pace).ending(waiting.start)
        legs = [first, waiting, last]
    outward = _astray([*harbour.ROUTES[onward], *harbour.FAIRWAY], random)
    legs += [
        moor(east, OFF_THE_QUAY, berthed, unberthed),
        sail([*outward, *alongside][::-1], pace).starting(unberthed),
    ]
    draught = round(design_draught_m(call["length_m"]) * random.uniform(0.75, 0.98), 1)
    ship = Ship(
        call["mmsi"], call["vessel_name"], CARGO, int(call["length_m"]), draught, call["imo"]
    )
    return Voyage(ship, legs, random, call["call_id"], route)


def _tug(call: dict[str, Any], helped: Voyage, random: np.random.Generator) -> Voyage:
    """Each berth's tug meets a ship in the basin, and sees it alongside."""
    inward, (east, north) = helped.legs[-3], harbour.TUG_PIER
    is_helped = inward.seconds > inward.end - 20 * MINUTE
    beside = Leg(inward.seconds[is_helped], inward.east[is_helped], inward.north[is_helped] - 60)
    number = int(call["berth"].removeprefix("B"))
    pier = (east - 40 * number, north, 2)
    clear = (east, -600, 9)
    out = sail([pier, clear, (beside.east[0], beside.north[0], 6)]).ending(beside.start)
    home = sail([(beside.east[-1], beside.north[-1], 3), clear, pier]).starting(beside.end)
    legs = [
        moor(*pier[:2], out.start - 20 * MINUTE, out.start),
        out,
        beside,
        home,
        moor(*pier[:2], home.end, home.end + 20 * MINUTE),
    ]
    return Voyage(Ship(412_991_000 + number, f"DEMO TUG {number}", TUG, 32, 4.2), legs, random)


def _ferry(day: int, random: np.random.Generator) -> Voyage:
    town, island = harbour.FERRY_PIER, harbour.ISLAND_PIER
    way: list[Waypoint] = [(*town, 2), (-3_400, -900, 14), (-8_400, -8_000, 14), (*island, 2)]
    legs, moment = [], float(day * DAY)
    for crossing, hour in enumerate((0.5, 2, 4, 5.5, 8, 9.5)):
        points = way[:: -1 if crossing % 2 else 1]
        leaves = day * DAY + hour * HOUR + random.exponential(2 * MINUTE)
        legs += [moor(*points[0][:2], moment, leaves, 0), sail(points).starting(leaves)]
        moment = legs[-1].end
    legs.append(moor(*town, moment, (day + 1) * DAY, 0))
    return Voyage(Ship(412_992_001, "DEMO FERRY", PASSENGER, 64, 3.1), legs, random)


def _fishing(day: int, seed: int) -> Iterator[Voyage]:
    for boat, ground in enumerate(harbour.FISHING_GROUNDS):
        random = stream(seed, "fishing", day, boat)
        # The second boat is out on some days only, and for less long.
        if boat and random.random() < 0.6:
            continue
        hauls = np.add(ground, random.uniform(-1_500, 1_500, (7 if boat else 16, 2)))
        leg = sail([(east, north, random.uniform(2.5, 4.5)) for east, north in hauls], 1, FISHING)
        ship = Ship(SHARED_MMSI, "DEMO FISHER", FISHING_BOAT, 24, is_class_b=True)
        yield Voyage(ship, [leg.starting(day * DAY + (2 + boat / 2) * HOUR + 7 * boat)], random)


def _passing(day: int, seed: int) -> Iterator[Voyage]:
    for passage in range(PASSAGES_PER_DAY):
        random = stream(seed, "passing", day, passage)
        number = (day * PASSAGES_PER_DAY + passage) % PASSING_SHIPS
        length, is_tanker = 110 + 4 * number, number % 3 == 0
        ship = Ship(
            412_993_001 + number,
            f"DEMO COASTER {number + 1}",
            TANKER if is_tanker else CARGO,
            length,
            round(0.9 * design_draught_m(length), 1),
            imo_number(401_001 + number),
        )
        way = _astray(harbour.COASTAL_LANE, random)[:: random.choice([-1, 1])]
        leg = sail(way, random.uniform(0.8, 0.95) if is_tanker else random.uniform(1, 1.3))
        yield Voyage(ship, [leg.starting((day + random.random()) * DAY)], random)
