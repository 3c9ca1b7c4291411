"""Minute tracks written leg by leg."""

import numpy as np
import pandas as pd

from models.navigation.plane import METRES_PER_MILE, places_at

START = pd.Timestamp("2026-03-01 20:00", tz="UTC")
HOME = (35.0, 129.0)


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


def voyage(*legs, mmsi=440000001, start=START, origin=HOME):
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
            "reported_speed_knots": rows["knots"],
            "heading_deg": rows["heading"] % 360,
            "reported_status": rows["status"].astype(float),
            "draught_m": np.nan,
        }
    )
    return minutes[rows["is_heard"]].reset_index(drop=True)
