"""Each ship's type, size, engine and fuel: from the register if it has them, else estimated."""

import numpy as np
import pandas as pd

from models.navigation import factors
from models.navigation.ship_types import type_names

CONTAINER = "container"
ASSUMED_BUILT_YEAR = 2010
REGISTERED = ["ship_type", *factors.TYPICAL_COLUMNS, "built_year", "fuel"]

# The first pattern that a register's words match counts.
_TYPE_WORDS = {
    "other": "ro.?ro(?!.*(?:pass|pax))|vehicle|cruise",
    CONTAINER: "contain|cellular|feeder",
    "bulk": "bulk",
    "tanker": "tank",
    "general_cargo": "general|multi.?purpose",
    "ferry": "ferry|ro.?pax|passenger",
    "tug": "tug|towing",
    "fishing": "fish|trawl",
    "cargo": "^cargo",
}
_FUEL_WORDS = {
    "LNG": "lng|natural gas",
    "methanol": "methanol|meoh",
    "HFO": "[hi]fo|[hlu]sfo|heavy|residual",
    "MDO": "m[dg]o|diesel|gas.?oil|distillate",
}


def describe_fleet(
    ships: pd.DataFrame, register: pd.DataFrame, callers: pd.DataFrame, default_fuel: str
) -> pd.DataFrame:
    """Return a row for each ship that was heard.

    Args:
        ships: ``mmsi``, ``imo``, ``vessel_name``, ``ship_type`` and ``length_m``, as broadcast.
        register: ``imo``, ``mmsi`` and ``REGISTERED``, with the newest row last.
        callers: ``imo``, ``mmsi`` and ``length_m`` of the ships in the terminal's log.
    """
    entry = _look_up(ships, register, REGISTERED)
    caller = _look_up(ships, callers.assign(has_called=1.0), ["length_m", "has_called"])
    length = ships["length_m"].where(ships["length_m"] > 0).fillna(caller["length_m"].astype(float))
    given = entry[list(factors.TYPICAL_COLUMNS)].astype(float)
    given = given.where(given > 0)

    reported = type_names(ships["ship_type"])
    words = entry["ship_type"].astype("str")
    listed = type_names(pd.to_numeric(words, errors="coerce")).fillna(_match(words, _TYPE_WORDS))
    listed = listed.mask(listed.isna() & given["teu_capacity"].notna(), CONTAINER)
    may_carry_boxes = listed.fillna(reported).isin(["cargo", "other", np.nan])
    sources = {
        "register": listed.where(listed != "cargo"),
        "terminal_call": _flagged(CONTAINER, caller["has_called"].notna() & may_carry_boxes),
        "assumed": _flagged(CONTAINER, listed.fillna(reported) == "cargo"),
        "ais": reported,
    }
    kind = source = _flagged("", pd.Series(False, ships.index))
    for name, own in sources.items():
        kind, source = kind.fillna(own), source.fillna(_flagged(name, own.notna()))
    kind = kind.replace("passenger", "ferry")

    particulars = given.fillna(_typical(length, given["teu_capacity"])[kind == CONTAINER])
    is_too_short = ~(length >= kind.map(factors.SHORTEST_M).astype(float).fillna(0))
    # A register's word for the type stands, unless the ship is known to be too small for the table.
    is_too_short &= kind.isin(factors.SHORTEST_M) & (length.notna() | (source != "register"))
    fuel = _match(entry["fuel"].astype("str"), _FUEL_WORDS).fillna(default_fuel)
    reasons = {
        "type unknown": kind.isna(),
        "no factors for this type": ~kind.isin([CONTAINER, *factors.OTHER_DEMAND]),
        "size unknown or below the tables": is_too_short
        | ((kind == CONTAINER) & particulars["teu_capacity"].isna()),
        "no factors for this fuel": fuel == "other",
    }
    facts = given.join(entry[["built_year", "fuel"]]).notna()
    facts["teu_capacity"] |= kind != CONTAINER
    return ships[["mmsi", "imo", "vessel_name"]].assign(
        length_m=length,
        reported_type=reported,
        emission_type=kind,
        emission_type_source=source,
        **particulars,
        built_year=entry["built_year"].astype(float).fillna(ASSUMED_BUILT_YEAR),
        fuel=fuel,
        particulars=np.select(
            [facts.all(axis=1) & (source == "register"), entry.notna().any(axis=1)],
            ["registered", "partly_registered"],
            "estimated",
        ),
        not_estimated=np.select(list(reasons.values()), list(reasons), np.array(None)),
    )


def _flagged(text: str, where: pd.Series) -> pd.Series:
    return pd.Series(text, where.index, "str").where(where)


def _match(words: pd.Series, patterns: dict[str, str]) -> pd.Series:
    hits = [words.str.contains(pattern, case=False) for pattern in patterns.values()]
    named = pd.Series(np.select(hits, list(patterns), "other"), words.index, "str")
    return named.where(words.notna())


def _look_up(ships: pd.DataFrame, known: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    """Match by IMO number, which a hull keeps, else by an MMSI that no other hull is known by."""
    known = known.astype({"imo": float, "mmsi": float})
    by_imo, by_mmsi = (
        known.groupby(key)[[*columns, other]]
        .last()
        .reindex(ships[key].astype(float))
        .set_axis(ships.index)
        for key, other in (("imo", "mmsi"), ("mmsi", "imo"))
    )
    is_other_hull = (by_mmsi["imo"] - ships["imo"].astype(float)).abs() > 0
    return by_imo[columns].fillna(by_mmsi.loc[~is_other_hull, columns])


def _typical(length_m: pd.Series, teu: pd.Series) -> pd.DataFrame:
    """Return the particulars of a container ship of about this capacity, else of this length."""
    table = np.array([*factors.TYPICAL_CONTAINER_SHIPS.values(), [np.nan] * 4])
    by_length = np.searchsorted(list(factors.TYPICAL_CONTAINER_SHIPS), length_m, "right") - 1
    by_teu = np.abs(np.log(teu.to_numpy()[:, None] / table[:-1, 0])).argmin(axis=1)
    row = np.select([teu.notna(), length_m <= factors.LONGEST_SHIP_M], [by_teu, by_length], -1)
    return pd.DataFrame(table[row], length_m.index, factors.TYPICAL_COLUMNS)
