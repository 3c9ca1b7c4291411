"""Kinds of ship, and the habits of motion by which a missing kind is inferred."""

import numpy as np
import pandas as pd

from models.navigation.patterns import NAMES
from models.navigation.stops import STILL_KNOTS, numbers
from models.navigation.windows import motion, unscaled

_CODES = {
    "cargo": range(70, 80),
    "tanker": range(80, 90),
    "passenger": range(60, 70),
    "tug": (31, 32, 52),
    "fishing": (30,),
    "pleasure": (36, 37),
    "high_speed": range(40, 50),
    "service": (33, 34, 35, 50, 51, 53, 54, 55, 58),
}
TYPES = tuple(_CODES)
_TYPE_OF_CODE = {code: name for name, codes in _CODES.items() for code in codes}

_SPEED_BOUNDS = (3, 6, 9, 12, 16, 22)
_PATTERN_MINUTES = [f"{name}_minutes" for name in NAMES]
_WHILE_MOVING = ["knots", "turn", "starts", *(f"above_{knots}_minutes" for knots in _SPEED_BOUNDS)]
HABITS = [*_PATTERN_MINUTES, "moving_minutes", *_WHILE_MOVING]
# A ship that has hardly moved has shown nothing of its kind.
FEWEST_MOVING_MINUTES = 15


def type_names(codes: pd.Series) -> pd.Series:
    """Name AIS type codes. Code 0 means that none was given."""
    codes = codes.astype(float)
    return codes.map(_TYPE_OF_CODE).astype("str").fillna("other").where(codes > 0)


def habit_sums(minutes: pd.DataFrame, patterns: np.ndarray) -> pd.DataFrame:
    """Return ``HABITS`` for each ``mmsi``, as sums that can be added across days."""
    ship, mmsi = pd.factorize(minutes["mmsi"])
    knots, turn = unscaled(motion(minutes)).T
    is_moving = knots > STILL_KNOTS
    terms = [
        *(patterns == position for position in range(len(NAMES))),
        is_moving,
        knots * is_moving,
        np.log1p(turn),
        is_moving & ~np.roll(is_moving, 1) & (np.diff(ship, prepend=-1) == 0),
        *(knots > bound for bound in _SPEED_BOUNDS),
    ]
    sums = {name: np.bincount(ship, term) for name, term in zip(HABITS, terms, strict=True)}
    return pd.DataFrame({"mmsi": mmsi, **sums})


def habits(sums: pd.DataFrame) -> pd.DataFrame:
    """Return shares and means, indexed by ``mmsi``, of the ships that have moved enough."""
    ships = sums.groupby("mmsi")[HABITS].sum()
    ships = ships[ships["moving_minutes"] >= FEWEST_MOVING_MINUTES]
    shares = ships[_PATTERN_MINUTES].div(numbers(ships, _PATTERN_MINUTES).sum(axis=1), axis=0)
    return shares.join(ships[_WHILE_MOVING].div(ships["moving_minutes"], axis=0))
