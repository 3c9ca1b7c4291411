"""How a simulated ship moves: legs under way, at anchor and at a quay, joined into a voyage."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from models.tracks.geometry import METRES_PER_SECOND_IN_A_KNOT
from quayline.demo.harbour import Waypoint, degrees

UNDER_WAY, AT_ANCHOR, MOORED, FISHING = 0, 1, 5, 7
MINUTE, HOUR, DAY = 60, 3_600, 86_400
TIDE_SECONDS = 12.42 * HOUR
# A receiver that keeps one report in 30 seconds. A ship at rest sends one in three minutes.
MOVING_STEP, RESTING_STEP = 30, 180
FIX_ERROR_METRES = 2.0


@dataclass(frozen=True)
class Leg:
    """Places at seconds since 1970. With no ``heading``, the ship points where it goes."""

    seconds: np.ndarray
    east: np.ndarray
    north: np.ndarray
    status: int = UNDER_WAY
    heading: np.ndarray | None = None

    @property
    def start(self) -> float:
        return self.seconds[0]

    @property
    def end(self) -> float:
        return self.seconds[-1]

    def starting(self, moment: float) -> Self:
        seconds = self.seconds - self.start + moment
        return type(self)(seconds, self.east, self.north, self.status, self.heading)

    def ending(self, moment: float) -> Self:
        return self.starting(moment - (self.end - self.start))


def sail(waypoints: Sequence[Waypoint], pace: float = 1.0, status: int = UNDER_WAY) -> Leg:
    """Return a leg through waypoints, with their corners rounded."""
    points = np.array(waypoints, float)
    for _ in range(3):
        cuts = np.stack([3 * points[:-1] + points[1:], points[:-1] + 3 * points[1:]], axis=1) / 4
        points = np.vstack([points[:1], cuts.reshape(-1, 3), points[-1:]])
    east, north, knots = points.T
    speeds = (knots[1:] + knots[:-1]) / 2 * pace * METRES_PER_SECOND_IN_A_KNOT
    seconds = np.append(0, np.cumsum(np.hypot(np.diff(east), np.diff(north)) / speeds))
    return Leg(seconds, east, north, status)


def moor(east: float, north: float, start: float, end: float, heading: float = 270) -> Leg:
    both = np.ones(2)
    return Leg(np.array([start, end]), east * both, north * both, MOORED, heading * both)


def anchor(east: float, north: float, start: float, end: float, random: np.random.Generator) -> Leg:
    """Return a wait in which the ship lies back on its chain, turns with the tide and yaws."""
    seconds = np.linspace(start, end, int((end - start) / MINUTE))
    tide = 85 * np.tanh(3 * np.sin(2 * np.pi * seconds / TIDE_SECONDS))
    yaw = random.uniform(3, 10) * np.sin(2 * np.pi * seconds / random.uniform(1200, 2400))
    heading = 30 + tide + yaw + random.normal(0, 8)
    paid_out = np.minimum(1, np.minimum(seconds - start, end - seconds) / (25 * MINUTE))
    chain = random.uniform(120, 220) * paid_out
    angle = np.radians(heading)
    place = east - chain * np.sin(angle), north - chain * np.cos(angle)
    return Leg(seconds, *place, AT_ANCHOR, heading)


def report(legs: Sequence[Leg], random: np.random.Generator) -> pd.DataFrame:
    """Return what a ship's transponder sends over legs that follow one another."""
    reported = pd.DataFrame(np.hstack([_report_leg(leg) for leg in legs]).T, columns=_REPORTED)
    east, north = (
        reported.pop(axis) + random.normal(0, FIX_ERROR_METRES, len(reported))
        for axis in ("east", "north")
    )
    latitude, longitude = degrees(east, north)
    return reported.assign(
        latitude=latitude,
        longitude=longitude,
        speed_knots=np.abs(reported["speed_knots"] + random.normal(0, 0.04, len(reported))),
        heading_deg=(reported["heading_deg"] + random.normal(0, 0.4, len(reported))).round() % 360,
    )


_REPORTED = ["second", "east", "north", "speed_knots", "course_deg", "heading_deg", "true_status"]


def _report_leg(leg: Leg) -> np.ndarray:
    seconds = np.arange(np.ceil(leg.start), leg.end, MOVING_STEP)
    if leg.status in (AT_ANCHOR, MOORED):
        # The rate drops only a while after the ship has stopped.
        since = seconds - seconds[0]
        seconds = seconds[(since < RESTING_STEP) | (since % RESTING_STEP == 0)]
    east, north = (np.interp(seconds, leg.seconds, axis) for axis in (leg.east, leg.north))
    eastward, northward = (
        (np.diff(axis) / np.diff(leg.seconds))[np.searchsorted(leg.seconds, seconds, "right") - 1]
        for axis in (leg.east, leg.north)
    )
    knots = np.hypot(eastward, northward) / METRES_PER_SECOND_IN_A_KNOT
    course = np.degrees(np.arctan2(eastward, northward)) % 360
    heading = course if leg.heading is None else np.interp(seconds, leg.seconds, leg.heading)
    return np.stack([seconds, east, north, knots, course, heading, np.full(len(east), leg.status)])
