"""The feeds for trains."""

from functools import partial

from quayline.feeds.declaration import UPDATED_AT, Column, Feed, Interval
from quayline.feeds.keys import joined

_INCIDENT_COLUMNS = (
    Column("occurred_at", "time"),
    Column("train_id"),
    Column("traction"),
    Column("delay_code"),
    Column("station"),
    Column("region"),
    Column("delay_minutes", "number", least=0, usual=(0, 1_440), unit="m|mins?|minutes"),
)


TRAIN_STOPS = Feed(
    name="train_stops",
    description="Each train's timetable, stop by stop, with the times that it really kept.",
    columns=(
        Column("run_id"),
        Column("train_id"),
        Column("stop_number", "count", least=0),
        Column("station"),
        Column("scheduled_at", "time"),
        Column("actual_at", "time"),
        Column("traction"),
        Column("region"),
        Column("is_cancelled", "flag"),
        UPDATED_AT,
    ),
    required=(("run_id",), ("station",), ("scheduled_at",)),
    key=partial(joined, names=("run_id", "station", "scheduled_at")),
    intervals=(
        Interval("hours_late", "scheduled_at", "actual_at", (-6, 24), may_be_negative=True),
    ),
)

TRAIN_INCIDENTS = Feed(
    name="train_incidents",
    description="Incidents on the railway, each with its cause and the minutes that it cost.",
    columns=(*_INCIDENT_COLUMNS, UPDATED_AT),
    required=(("occurred_at",),),
    key=partial(joined, names=[column.name for column in _INCIDENT_COLUMNS]),
)

FEEDS = (TRAIN_STOPS, TRAIN_INCIDENTS)
