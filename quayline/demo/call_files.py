"""The simulated calls as a terminal sends them: yearly archives and a rolling berth schedule."""

import json
from pathlib import Path

import pandas as pd

from quayline.demo.quay import TIMEZONE
from quayline.feeds.vessel_calls import VESSEL_CALLS
from quayline.files import replacing

SCHEDULE_DAYS = pd.Timedelta(days=30)
# Until this soon before a call, the carrier has sent no stowage plan.
STOWAGE_KNOWN = pd.Timedelta(days=7)
STOWAGE = ["discharge_moves", "load_moves", "restow_moves", "teu", "hatch_covers", "cranes_planned"]

_SCHEDULE_HEADINGS = {
    "call_id": "Visit",
    "vessel_name": "Vessel",
    "planned_berthing_at": "ETB",
    "berthed_at": "ATB",
    "planned_unberthing_at": "ETD",
    "unberthed_at": "ATD",
}
SCHEDULE_LAYOUT = """\
[[feeds.vessel_calls]]
files = "berth_schedule*.csv"
date_order = "dmy"

[feeds.vessel_calls.columns]
""" + "".join(f"{ours} = {json.dumps(theirs)}\n" for ours, theirs in _SCHEDULE_HEADINGS.items())


def as_logged(calls: pd.DataFrame, now: pd.Timestamp) -> pd.DataFrame:
    """Return what the terminal's system knows at ``now``, with times on its own clock."""
    log = calls[[name for name in VESSEL_CALLS.column_names if name in calls]].copy()
    for name in ("berthed_at", "work_started_at", "work_ended_at", "unberthed_at"):
        log[name] = log[name].where(log[name] <= now)
    log["crane_hours"] = log["crane_hours"].where(log["work_ended_at"].notna())
    is_near = log["planned_berthing_at"] <= now + STOWAGE_KNOWN
    log[STOWAGE] = log[STOWAGE].astype("Int64").where(is_near, axis=0)
    for name in log.filter(regex="_at$"):
        log[name] = log[name].dt.tz_convert(TIMEZONE).dt.tz_localize(None)
    return log


def write_call_files(calls: pd.DataFrame, folder: Path, now: pd.Timestamp) -> None:
    log = as_logged(calls, now)
    is_recent = calls["planned_berthing_at"] >= now - SCHEDULE_DAYS
    archive = log[~is_recent]
    for year, rows in archive.groupby(archive["planned_berthing_at"].dt.year):
        with replacing(folder / f"calls_{year}.csv") as draft:
            rows.to_csv(draft, index=False)
    schedule = log[is_recent].rename(columns=_SCHEDULE_HEADINGS)
    with replacing(folder / "berth_schedule.csv") as draft:
        schedule.to_csv(draft, index=False, sep=";", decimal=",", date_format="%d/%m/%Y %H:%M")
