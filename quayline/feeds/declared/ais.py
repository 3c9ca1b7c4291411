"""The feeds for AIS tracks."""

from quayline.feeds.declaration import UPDATED_AT, Column, Feed

AIS = Feed(
    name="ais",
    description="Ships' AIS position reports, from NMEA logs or tables.",
    columns=(
        Column("mmsi", "count"),
        Column("reported_at", "time"),
        Column("latitude", "number", unit="°"),
        Column("longitude", "number", unit="°"),
        # A table in tenths of a knot fails this check.
        Column("speed_knots", "number", usual=(0, 45), unit="kn|kts?|knots"),
        Column("course_deg", "number", unit="°"),
        Column("heading_deg", "number", unit="°"),
        Column("nav_status", "count"),
        Column("imo", "count"),
        Column("vessel_name"),
        Column("ship_type", "count"),
        Column("length_m", "number", unit="m"),
        Column("draught_m", "number", usual=(0, 25.5), unit="m"),
        UPDATED_AT,
    ),
    required=(("mmsi",), ("reported_at",), ("latitude",), ("longitude",)),
    # A text key would cost more than the rest of the row. Cleaning drops the repeats.
    key=None,
    reader="quayline.feeds.ais.reader:read_ais",
    timezone="UTC",
)

FEEDS: tuple[Feed, ...] = (AIS,)
