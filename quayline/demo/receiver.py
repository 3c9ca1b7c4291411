"""Voyages as a shore receiver logs them: NMEA sentences, with the faults of real feeds."""

from functools import reduce
from operator import xor

import numpy as np
import pandas as pd

from quayline.demo.motion import HOUR, MINUTE, MOORED, UNDER_WAY, report
from quayline.demo.voyages import Ship, Voyage, stream
from quayline.feeds.ais.fields import FIELDS, LENGTHS

LOST, REPEATED, GARBLED, JUMPING = 0.03, 0.02, 0.004, 0.001
SILENT_STAYS = 0.1
STATIC_STEP = 30 * MINUTE
UNKNOWN_STATUS, UNKNOWN_HEADING = 15, 511


def heard(voyage: Voyage, seed: int) -> pd.DataFrame:
    """Return a voyage's reports as they reach the shore, beside the ``true_status``."""
    random, ship = voyage.random, voyage.ship
    reports = report(voyage.legs, random).assign(mmsi=ship.mmsi)
    seconds, truth = reports["second"].to_numpy(), reports["true_status"].to_numpy()

    # The crew sets the status by hand: late, never, or not again after leaving.
    late = truth[np.searchsorted(seconds, seconds - random.uniform(0, 20 * MINUTE))]
    stuck = np.where(np.maximum.accumulate(late == MOORED), MOORED, late)
    habits = [late, UNDER_WAY, stuck, UNKNOWN_STATUS]
    habit = stream(seed, "crew", ship.mmsi)
    reports["nav_status"] = habits[habit.choice(len(habits), p=[0.75, 0.12, 0.07, 0.06])]
    if ship.is_class_b or habit.random() < 0.08:
        reports["heading_deg"] = UNKNOWN_HEADING

    jumps = random.random(len(reports)) < JUMPING
    reports.loc[jumps, "latitude"] += random.uniform(0.1, 2, jumps.sum())
    is_heard = random.random(len(reports)) > LOST
    stay = max(voyage.legs, key=lambda leg: leg.end - leg.start)
    if stay.end - stay.start > 4 * HOUR and random.random() < SILENT_STAYS:
        silence = random.uniform(stay.start + HOUR, stay.end - 3 * HOUR)
        is_heard &= (seconds < silence) | (seconds > silence + random.uniform(0.7, 2) * HOUR)
    return reports[is_heard]


def log_lines(voyage: Voyage, seed: int) -> pd.DataFrame:
    """Return each ``line`` that a voyage adds to the log, and its ``second``."""
    reports, ship, random = heard(voyage, seed), voyage.ship, voyage.random
    seconds = reports["second"].astype(int).tolist()
    payloads = position_payloads(reports, 18 if ship.is_class_b else 1)
    lines = [
        (second, sentence(f"AIVDM,1,1,,{'AB'[second // 30 % 2]},{payload},0"))
        for second, payload in zip(seconds, payloads, strict=True)
    ]
    lines += [lines[i] for i in np.flatnonzero(random.random(len(lines)) < REPEATED)]
    static = _static_sentences(ship, gives_type=stream(seed, "type", ship.mmsi).random() > 0.1)
    for second in range(seconds[0], seconds[-1], STATIC_STEP):
        lines += [(second, part) for part in static if random.random() > LOST]
    for i in np.flatnonzero(random.random(len(lines)) < GARBLED):
        second, text = lines[i]
        lines[i] = second, text[:20] + text[21:]
    tagged = [(second, tag_block(second) + text) for second, text in lines]
    return pd.DataFrame(tagged, columns=["second", "line"])


def position_payloads(reports: pd.DataFrame, kind: int) -> list[str]:
    bits = np.zeros((len(reports), 6 * LENGTHS[kind]), np.uint8)
    bits[:, :6] = kind >> np.arange(6)[::-1] & 1
    for name, field in FIELDS[kind].items():
        values = np.round(reports[name].to_numpy(float) * field.scale).astype(int)[:, None]
        bits[:, field.start : field.start + field.bits] = values >> np.arange(field.bits)[::-1] & 1
    sixes = np.packbits(bits.reshape(len(reports), -1, 6), axis=2)[..., 0] >> 2
    characters = (sixes + np.where(sixes < 40, 48, 56)).astype(np.uint8)
    return characters.view(f"S{LENGTHS[kind]}")[:, 0].astype(str).tolist()


def sentence(body: str) -> str:
    return f"!{_checked(body)}"


def tag_block(second: int) -> str:
    return f"\\{_checked(f'c:{second}')}\\"


def _checked(text: str) -> str:
    return f"{text}*{reduce(xor, text.encode()):02X}"


def _static_sentences(ship: Ship, gives_type: bool) -> list[str]:
    from pyais import encode_dict

    to_stern = ship.length_m // 5
    values: dict = {
        "mmsi": ship.mmsi,
        "imo": ship.imo,
        "shipname": ship.name,
        "ship_type": ship.ship_type if gives_type else 0,
        "to_bow": ship.length_m - to_stern,
        "to_stern": to_stern,
        "draught": ship.draught_m,
    }
    messages = (
        [{"type": 24, "partno": part} for part in (0, 1)] if ship.is_class_b else [{"type": 5}]
    )
    return [
        part
        for message in messages
        for part in encode_dict(values | message, sentence_type="VDM", seq_id=ship.mmsi % 10)
    ]
