"""The datasets of AIS tracks. All are derived, and quayline/tracks.py keeps them up to date."""

import pyarrow as pa

from quayline.datasets.types import NUMBER, TEXT, TIME, WHOLE, schema
from quayline.lake import Dataset

_MEASURES = (
    "speed_knots",
    "rotation",
    "reported_speed_knots",
    "course_deg",
    "heading_deg",
    "reported_status",
    "draught_m",
)
_FINDINGS = (
    "reports",
    "kept_reports",
    "duplicate_reports",
    "jump_reports",
    "second_ship_reports",
    "non_ship_reports",
    "ships",
    "shared_mmsis",
    "gaps",
    "track_minutes",
)

# A part for each day, in order of ship and minute.
AIS_MINUTES = Dataset(
    "ais_minutes",
    schema(
        mmsi=WHOLE,
        minute_at=TIME,
        latitude=NUMBER,
        longitude=NUMBER,
        **dict.fromkeys(_MEASURES, pa.float32()),
    ),
    is_kept=False,
)

# What each ship last said of itself on each day that it was heard.
AIS_SHIP_DAYS = Dataset(
    "ais_ship_days",
    schema(
        day=pa.date32(),
        mmsi=WHOLE,
        imo=WHOLE,
        vessel_name=TEXT,
        ship_type=WHOLE,
        length_m=NUMBER,
        draught_m=NUMBER,
    ),
    is_kept=False,
)

# The days that are clean, and what cleaning found in each.
AIS_DAYS = Dataset(
    "ais_days",
    schema(day=pa.date32(), digest=TEXT, **dict.fromkeys(_FINDINGS, WHOLE)),
    is_kept=False,
)

DATASETS: tuple[Dataset, ...] = (AIS_MINUTES, AIS_SHIP_DAYS, AIS_DAYS)
