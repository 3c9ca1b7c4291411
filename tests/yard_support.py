"""A small yard whose boxes' stays follow known curves."""

import numpy as np
import pandas as pd

from models.dwell.curves import EDGES
from models.dwell.stays import HOUR
from models.yard.ground import area_of
from models.yard.stays import Curves

START = pd.Timestamp("2026-01-05", tz="UTC")


def weibull(scales):
    return np.exp(-((EDGES / np.reshape(scales, (-1, 1))) ** 2))


def imports(days=63, count=3000):
    """Return visits, each with the ``scale`` of its stay."""
    random = np.random.default_rng(1)
    scale = random.lognormal(4, 0.6, count)
    in_at = START + pd.to_timedelta(np.sort(random.integers(0, days * 1440, count)), unit="min")
    visits = pd.DataFrame(
        {
            "visit_id": [f"BOXU{n:07d}" for n in range(count)],
            "in_at": in_at,
            "out_at": in_at + pd.to_timedelta(np.ceil(scale * random.weibull(2, count)), unit="h"),
            "size_ft": random.choice([20, 40], count),
            "is_reefer": random.random(count) < 0.15,
            "scale": scale,
        }
    )
    return visits.assign(area=area_of(visits))


def curves_of(visits, first_day=0, last_day=999):
    """Return the true curve, at its arrival, of each box that came on those days."""
    own = visits[((visits["in_at"] - START) / HOUR / 24).between(first_day, last_day)]
    rows = own[["visit_id"]].assign(made_at=own["in_at"], point_hours=own["scale"] * 0.83)
    return Curves(rows.reset_index(drop=True), weibull(own["scale"]))
