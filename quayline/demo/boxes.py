"""Full import boxes passing through the simulated yard.

Stays are shaped by published quantiles for Surabaya: a median near 58 hours, a tenth past 180,
reefers half as long, tanks nearly twice, and two in five cleared by customs before discharge. As
in the dwell paper, the haulier's advice comes a few hours before the truck. Boxes on one bill share
an owner, a cargo and a release.
"""

import zlib
from datetime import datetime, timedelta
from typing import Any

import holidays
import numpy as np
import pandas as pd
from stdnum import iso6346

from quayline.demo import trade
from quayline.demo.quay import FIRST_DAY, TIMEZONE
from quayline.demo.railway import departures

# The rest of what a ship discharges is empty, or leaves on another ship.
IMPORT_SHARE = 0.175
DECLARED_CODE_SHARE = 0.3
INSPECTED_SHARE = 0.043
UNADVISED_SHARE = 0.06
RAIL_SHARE = 0.12
# A train is booked this long after the work on the ship begins, with no word from customs.
RAIL_LEAD_HOURS = (24, 96)
LONGEST_WAIT_HOURS = 24 * 25
HOUR = pd.Timedelta(hours=1)

# Per kind of cargo: the share in 20 ft boxes, the two ISO types, and its pace.
_KINDS = {
    "dry": (0.3, "22G1", "45G1", 0.0),
    "heavy": (0.92, "22G1", "42G1", 0.12),
    "reefer": (0.1, "22R1", "45R1", -0.6),
    "tank": (1.0, "22T6", "22T6", 0.5),
    "open": (0.3, "22U1", "42U1", 0.4),
}
# A box keeps its type when its number comes round again.
_SERIES = {"22G1": "A", "42G1": "B", "45G1": "C", "22R1": "P", "45R1": "R", "22T6": "T"}
_TRUCKS_BY_HOUR = np.repeat([0.25, 0.25, 0.75, 1.75, 1.75, 1.75, 1.25, 0.75], 3)
_TRUCKS_BY_WEEKDAY = np.array([1.1, 1.1, 1.1, 1.1, 1.1, 0.8, 0.35])
_TRUCKS_ON_HOLIDAYS = 0.35


def simulate_boxes(
    calls: pd.DataFrame, now: datetime, years: float = 1, seed: int = 0
) -> pd.DataFrame:
    """Return the imports of the last year's calls and of those to come, with every outcome.

    The columns are the ``containers`` feed's, and ``bill_number``. Each call has its own stream of
    random numbers, so its boxes are the same whenever they are asked for.
    """
    random = np.random.default_rng([seed, 0])
    goods = trade.draw_goods(random)
    owners = trade.draw_owners(goods, random)
    market = goods.to_dict("records"), owners.to_dict("records"), owners["share"].cumsum().values
    recent = calls[calls["berthed_at"] >= now - timedelta(days=365.25 * min(years, 1))]
    boxes = pd.DataFrame(
        [box for call in recent.to_dict("records") for box in _discharge(call, *market, seed)]
    )
    times = _collect(boxes)
    for name, hours in times.items():
        boxes[name] = FIRST_DAY + pd.to_timedelta((pd.Series(hours) * 60).round(), unit="min")
    boxes = boxes.assign(category="import", is_empty=False, run_id=_bookings(boxes))
    facts = ["category", "is_empty", "call_id", "iso_type", "carrier", "origin_country"]
    papers = ["weight_kg", "owner_text", "cargo_text", "hs_code", "run_id", "bill_number"]
    ordered = boxes.sort_values(["in_at", "container_number"], ignore_index=True)
    return ordered[["container_number", *times, *facts, *papers]]


def _discharge(
    call: dict[str, Any], goods: list[dict], owners: list[dict], shares: np.ndarray, seed: int
) -> list[dict[str, Any]]:
    """Return one call's boxes, with times and waits in hours."""
    week, number = map(int, call["call_id"][1:].split("-"))
    random = np.random.default_rng([seed, week, number])
    started, ended = (
        (call[name] - FIRST_DAY) / HOUR for name in ("work_started_at", "work_ended_at")
    )
    discharging = (ended - started) * call["discharge_moves"]
    discharging /= call["discharge_moves"] + call["load_moves"]
    wanted = random.binomial(call["discharge_moves"], IMPORT_SHARE)
    boxes: list[dict[str, Any]] = []
    while len(boxes) < wanted:
        owner = owners[np.searchsorted(shares, random.random() * shares[-1])]
        cargo = goods[owner["goods"][random.integers(3)]]
        short_share, short_type, long_type, kind_pace = _KINDS[cargo["kind"]]
        iso_type = short_type if random.random() < short_share else long_type
        cycle = 0.2 * np.sin(owner["cycle_phase"] + week / 3)
        pace = np.exp(cargo["cargo_pace"] + owner["owner_pace"] + kind_pace + cycle)
        is_inspected = random.random() < INSPECTED_SHARE
        is_early = random.random() < owner["clears_early"] and not is_inspected
        clearing = pace * random.lognormal(3.35, 0.85) + is_inspected * random.lognormal(3.7, 0.7)
        origins = cargo["origins"].split()
        bill = {
            "bill_number": f"{call['carrier']}L{week:04d}{number:02d}{len(boxes):03d}",
            "call_id": call["call_id"],
            "carrier": call["carrier"],
            "iso_type": iso_type,
            "origin_country": origins[random.integers(len(origins))],
            "owner_text": trade.owner_text(owner["name"], random),
            "cargo_text": trade.cargo_text(cargo["wordings"], cargo["hs_code"], random),
            "hs_code": cargo["hs_code"] if random.random() < DECLARED_CODE_SHARE else None,
            "free_days": 4 if cargo["kind"] == "reefer" else 7 + ord(call["carrier"][0]) % 4,
            "uses_free_time": random.random() < owner["uses_free_time"],
            "started": started,
            "is_early": is_early,
            "clearing": random.gamma(2, 12) if is_early else min(clearing, LONGEST_WAIT_HOURS),
        }
        wait = pace * random.lognormal(3.3, 0.7)
        for _ in range(min(random.geometric(0.55), wanted - len(boxes))):
            box = {
                "container_number": _number(call["carrier"], iso_type, week, number, len(boxes)),
                "weight_kg": round(cargo["tonnes"] * random.uniform(850, 1050) + 2_300, -1),
                "landed": started + discharging * random.random(),
                "wait": min(1 + wait * random.lognormal(0, 0.35), LONGEST_WAIT_HOURS),
                "days_to_spare": random.gamma(1.5, 0.6),
                "notice": np.nan if random.random() < UNADVISED_SHARE else random.lognormal(1, 0.7),
            }
            boxes.append(bill | box)
    return boxes


def _bookings(boxes: pd.DataFrame) -> pd.Series:
    """Return the train of each box that goes on by rail. That follows from its bill's number."""
    luck = boxes["bill_number"].map(lambda bill: zlib.crc32(f"rail {bill}".encode()) / 2**32)
    lead = np.interp(luck, (0, RAIL_SHARE), RAIL_LEAD_HOURS)
    wanted_at = FIRST_DAY + (boxes["started"] + lead) * HOUR
    runs = departures(wanted_at.min(), wanted_at.max() + timedelta(days=2))
    first = runs.iloc[runs.index.as_unit("ns").searchsorted(wanted_at)]
    return first.set_axis(boxes.index).where(luck < RAIL_SHARE)


def _number(carrier: str, iso_type: str, week: int, call: int, box: int) -> str:
    """Return an ISO 6346 number that no other box has for half a year."""
    serial = ((week % 26 * 48 + call) * 800 + box) * 377_911 % 1_000_000
    stem = f"{carrier[:2]}{_SERIES.get(iso_type, 'X' if iso_type[0] == '2' else 'Y')}U{serial:06d}"
    return stem + iso6346.calc_check_digit(stem)


def _collect(boxes: pd.DataFrame) -> dict[str, np.ndarray]:
    """Return the hour of each step. Waits run slowly at night, on Sundays and on holidays."""
    landed, started = boxes["landed"].to_numpy(), boxes["started"].to_numpy()
    hours = np.arange(int(landed.max()) + 6 * LONGEST_WAIT_HOURS)
    clock = pd.date_range(FIRST_DAY, periods=len(hours), freq="h").tz_convert(TIMEZONE)
    days_off = pd.to_datetime(list(holidays.country_holidays("CN", years=set(clock.year))))
    is_holiday = clock.tz_localize(None).normalize().isin(days_off)
    by_day = np.where(is_holiday, _TRUCKS_ON_HOLIDAYS, _TRUCKS_BY_WEEKDAY[clock.day_of_week])
    worked = np.append(0, np.cumsum(by_day * _TRUCKS_BY_HOUR[clock.hour])[:-1])

    def after(start: np.ndarray, wait: pd.Series) -> np.ndarray:
        return np.interp(np.interp(start, hours, worked) + wait, worked, hours)

    released = np.where(
        boxes["is_early"], started - boxes["clearing"], after(started, boxes["clearing"])
    )
    ready = np.maximum(landed, released)
    midnight = np.floor(landed) - clock.hour[landed.astype(int)].to_numpy()
    due = midnight + 24 * (boxes["free_days"].to_numpy() + 1) - 1 / 60
    out = after(ready, boxes["wait"])
    last_moment = after(due, -24 * boxes["days_to_spare"])
    out = np.where(boxes["uses_free_time"], np.maximum(out, last_moment), out)
    return {
        "in_at": landed,
        "customs_released_at": released,
        "pickup_advised_at": np.maximum(out - 0.2 - boxes["notice"].to_numpy(), ready + 0.1),
        "out_at": out,
        "due_at": due,
    }
