"""The moments at which a box is forecast, and what was known of it then.

A visit has ``in_at``, and whichever of ``customs_released_at``, ``pickup_advised_at`` and
``out_at`` have happened. It may say by ``due_known_at`` when its ``due_at`` was sent. A forecast
row is a visit with a ``state`` and a ``made_at``.
"""

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

HOUR = pd.Timedelta(hours=1)
STEPS = {"IN": "in_at", "CR": "customs_released_at", "CP": "pickup_advised_at"}
STATES = tuple(STEPS)
LATER_STEPS = ("customs_released_at", "pickup_advised_at", "out_at")

TIMES = (*STEPS.values(), "due_at")
NUMBERS = ("size_ft", "is_reefer", "weight_kg")
BOX = ("iso_type", "carrier", "origin_country")
CARGO_CODES = ("cargo_level_1", "cargo_level_2", "cargo_level_3")
OWNER_CODES = ("owner_level_1", "owner_level_2", "owner_level_3")
TEXTS = (*BOX, *CARGO_CODES, *OWNER_CODES, "owner_size", "cargo_text", "owner_text")


def as_known(visits: pd.DataFrame, moment: pd.Timestamp) -> pd.DataFrame:
    """Return the visits begun by ``moment``, without the steps that came later."""
    begun = visits[visits["in_at"] <= moment]
    return begun.assign(**{name: begun[name].where(begun[name] <= moment) for name in LATER_STEPS})


def state_of(visits: pd.DataFrame) -> np.ndarray:
    """Return the furthest step that each visit has reached, short of leaving."""
    return np.select([visits[STEPS[state]].notna() for state in ("CP", "CR")], ["CP", "CR"], "IN")


def entered_at(visits: pd.DataFrame, state: str) -> pd.Series:
    """Return when a state began. A step taken before the discharge counts from the discharge."""
    step = visits[STEPS[state]]
    return step.mask(step < visits["in_at"], visits["in_at"])


def _ended_at(visits: pd.DataFrame, state: str) -> pd.Series:
    ended = visits["out_at"]
    for later in STATES[STATES.index(state) + 1 :]:
        entered = entered_at(visits, later)
        ended = ended.mask(ended.isna() | (entered < ended), entered)
    return ended


def _made(visits: pd.DataFrame, state: str, made_at: pd.Series | ExtensionArray) -> pd.DataFrame:
    """Return forecast rows. Free time that was extended later would give a long stay away."""
    rows = visits.assign(state=state, made_at=made_at)
    if "due_known_at" in rows:
        rows["due_at"] = rows["due_at"].mask(rows["due_known_at"] > rows["made_at"])
    return rows


def on_entering(visits: pd.DataFrame, state: str) -> pd.DataFrame:
    """Return a row for each visit that reached a state, made at that moment."""
    entered = entered_at(visits, state)
    is_too_late = (entered >= visits["out_at"]) | (entered > _ended_at(visits, state))
    return _made(visits, state, entered)[entered.notna() & ~is_too_late]


def while_waiting(visits: pd.DataFrame, state: str, until: pd.Timestamp, most: int) -> pd.DataFrame:
    """Return up to ``most`` rows made at chance moments within a state, as a nightly run's are.

    A long wait is met more often, just as it is in the yard. These rows teach what it means that
    no news has come, which the curve from the state's start cannot know.
    """
    entered = entered_at(visits, state)
    waited = ((_ended_at(visits, state).fillna(until) - entered) / HOUR).clip(lower=0).fillna(0)
    ends = waited.cumsum().to_numpy()
    count = min(most, int(np.count_nonzero(waited)))
    marks = (np.arange(count) + 0.5) / max(count, 1) * waited.sum()
    met = np.searchsorted(ends, marks)
    minutes = np.floor((marks - ends[met] + waited.to_numpy()[met]) * 60).clip(min=0)
    made_at = entered.iloc[met].array + pd.to_timedelta(minutes.astype(int), unit="min")
    return _made(visits.iloc[met], state, made_at.array)


def hours(times: pd.Series) -> np.ndarray:
    """Return hours since 1970, and NaN for no time."""
    return (times.to_numpy("datetime64[us]") - np.datetime64(0, "us")) / np.timedelta64(1, "h")
