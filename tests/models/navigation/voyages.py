"""Minute tracks written leg by leg."""

import numpy as np
import pandas as pd

from models.navigation.plane import METRES_PER_MILE, places_at
from models.tracks.geometry import wrapped
from models.tracks.limits import Limits
from models.tracks.minutes import number_tracks

START = pd.Timestamp("2026-03-01 20:00", tz="UTC")
HOME = (35.0, 129.0)
MMSI, IMO = 440000001, 9321483
REGISTERED_SHIP = {
    "imo": IMO,
    "ship_type": "Container Ship (Fully Cellular)",
    "teu_capacity": 10_000,
    "main_engine_kw": 60_000,
    "design_speed_knots": 24,
    "design_draught_m": 14,
    "built_year": 2010,
    "fuel": "MDO",
}


def at(minutes):
    return START + pd.Timedelta(minutes=minutes)


def sail(minutes, knots=12.0, course=0.0, turn=0.0):
    headings = course + turn * np.arange(minutes)
    return {"knots": np.full(minutes, knots), "course": headings, "heading": headings, "status": 0}


def moor(minutes):
    return sail(minutes, 0.0) | {"status": 5}


def anchor(minutes):
    """A swing around the anchor, with the bow towards it."""
    swing = sail(minutes, 0.1, turn=1.5)
    return swing | {"heading": swing["course"] + 90, "status": 1}


def silence(minutes, knots=0.0):
    return sail(minutes, knots) | {"is_heard": False}


def voyage(*legs, mmsi=MMSI, start=START, origin=HOME):
    rows = pd.concat([pd.DataFrame({"is_heard": True} | leg) for leg in legs], ignore_index=True)
    course = np.radians(rows["course"].to_numpy())
    steps = np.column_stack([np.cos(course), np.sin(course)]) * rows[["knots"]].to_numpy()
    places = places_at(steps.cumsum(axis=0) * METRES_PER_MILE / 60, np.array(origin))
    minutes = pd.DataFrame(
        {
            "mmsi": mmsi,
            "minute_at": pd.date_range(start, periods=len(rows), freq="min", unit="us"),
            "latitude": places[:, 0],
            "longitude": places[:, 1],
            "speed_knots": rows["knots"],
            "rotation": wrapped(rows["course"].diff().fillna(0).to_numpy()),
            "reported_speed_knots": rows["knots"],
            "heading_deg": rows["heading"] % 360,
            "reported_status": rows["status"].astype(float),
            "draught_m": np.nan,
        }
    )
    return number_tracks(minutes[rows["is_heard"]].reset_index(drop=True), Limits())


def together(*voyages):
    return pd.concat(voyages).sort_values(["mmsi", "minute_at"], ignore_index=True)


def call(mmsi=MMSI, start=START, side=0, wait=240, stay=600):
    """From 22 km off, by way of an anchorage, to a berth at HOME, and out again."""
    legs = [sail(40, course=side), anchor(wait), sail(40, 6, side), sail(5, 2, side), moor(stay)]
    berthed = voyage(*legs)[["latitude", "longitude"]].iloc[-1].to_numpy()
    out = [sail(5, 2, side + 180), sail(70, course=side + 180)]
    return voyage(*legs, *out, mmsi=mmsi, start=start, origin=2 * np.array(HOME) - berthed)


def as_reports(minutes):
    """The rows of the `ais` feed that would give these tracks."""
    names = {"minute_at": "reported_at", "reported_status": "nav_status"}
    columns = ["mmsi", "minute_at", "latitude", "longitude", "speed_knots", "heading_deg"]
    reports = minutes[[*columns, "reported_status"]].rename(columns=names)
    return reports.astype({"nav_status": "Int64"})
