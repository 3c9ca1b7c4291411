"""The terminal's log of ships' calls, planned and made."""

from __future__ import annotations

from typing import TYPE_CHECKING

from quayline.feeds.declaration import UPDATED_AT, Column, Feed, Interval

if TYPE_CHECKING:
    import pandas as pd


def _call_key(calls: pd.DataFrame) -> pd.Series:
    if not calls["call_id"].hasnans:
        return calls["call_id"]
    unnamed = calls[calls["call_id"].isna()]
    ship = unnamed["vessel_name"].str.upper().str.replace(r"\s+", " ", regex=True)
    # The berth comes last: in an anonymised log it still tells two ships at one time apart.
    for column in ("imo", "mmsi", "call_sign", "berth"):
        ship = ship.fillna(unnamed[column])
    berthing = unnamed["berthed_at"].fillna(unnamed["planned_berthing_at"])
    moment = berthing.dt.tz_localize(None).to_numpy("datetime64[s]").astype(str)
    terminal = unnamed["terminal"].fillna("")
    return calls["call_id"].fillna(terminal + "|" + ship.fillna("") + "|" + moment + "Z")


VESSEL_CALLS = Feed(
    name="vessel_calls",
    description="Ships' calls from the terminal's log: planned, at berth and departed.",
    columns=(
        Column("call_id"),
        Column("terminal"),
        Column("berth"),
        Column("vessel_name"),
        Column("imo", is_numeral=True),
        Column("mmsi", is_numeral=True),
        Column("call_sign"),
        Column("carrier"),
        Column("service"),
        Column("length_m", "number", least=0, usual=(20, 460), unit="m"),
        Column("gross_tonnage", "number", least=0, unit="gt"),
        Column("planned_berthing_at", "time"),
        Column("berthed_at", "time"),
        Column("planned_unberthing_at", "time"),
        Column("work_started_at", "time"),
        Column("work_ended_at", "time"),
        Column("unberthed_at", "time"),
        Column("discharge_moves", "count", least=0, usual=(0, 15_000)),
        Column("load_moves", "count", least=0, usual=(0, 15_000)),
        Column("restow_moves", "count", least=0),
        Column("moves", "count", least=0, usual=(0, 30_000)),
        Column("teu", "number", least=0, unit="teu"),
        Column("cargo_tonnes", "number", least=0, unit="t|mt|tonnes"),
        Column("hatch_covers", "count", least=0),
        Column("cranes_planned", "number", least=0, usual=(0, 12)),
        Column("crane_hours", "number", least=0, usual=(0, 700), unit="h|hrs?|hours"),
        Column("is_cancelled", "flag"),
        UPDATED_AT,
    ),
    required=(("planned_berthing_at", "berthed_at"),),
    key=_call_key,
    revision=1,
    steady_time="berthed_at",
    intervals=(
        Interval("berth_hours", "berthed_at", "unberthed_at", usual=(0.25, 240)),
        # Work times are often keyed in by hand. A wrong one costs that target, not the call.
        Interval(
            "handling_hours", "work_started_at", "work_ended_at", (0.1, 240), may_be_negative=True
        ),
        Interval(
            "hours_before_work", "berthed_at", "work_started_at", (-1, 48), may_be_negative=True
        ),
    ),
)
