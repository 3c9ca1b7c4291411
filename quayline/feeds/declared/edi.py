"""The feeds for EDI and container visits."""

from __future__ import annotations

from typing import TYPE_CHECKING

from quayline.feeds.declaration import UPDATED_AT, Column, Feed, Interval

if TYPE_CHECKING:
    import pandas as pd

_BOX = (
    Column("category"),
    Column(
        "is_empty", "flag", yes_words=("e", "empty", "mt", "mty"), no_words=("full", "fcl", "lcl")
    ),
    Column("iso_type"),
    Column("carrier"),
    Column("origin_country"),
    Column("weight_kg", "number", least=0, usual=(0, 45_000), unit="kgs?"),
    Column("owner_text"),
    Column("cargo_text"),
    Column("hs_code"),
    Column("run_id"),
)


def _visit_key(boxes: pd.DataFrame) -> pd.Series:
    number = boxes["container_number"].str.upper().str.replace(r"[\s./-]", "", regex=True)
    return number + "|" + boxes["in_at"].dt.tz_localize(None).to_numpy("datetime64[s]").astype(str)


CONTAINERS = Feed(
    name="containers",
    description="Boxes' stays in the yard, as a table from the terminal's system.",
    columns=(
        Column("container_number"),
        Column("in_at", "time"),
        Column("customs_released_at", "time"),
        Column("pickup_advised_at", "time"),
        Column("out_at", "time"),
        Column("due_at", "time"),
        Column("call_id"),
        *_BOX,
        UPDATED_AT,
    ),
    required=(("container_number",), ("in_at",)),
    key=_visit_key,
    intervals=(Interval("dwell_hours", "in_at", "out_at", usual=(0.1, 2_160)),),
)

EDI = Feed(
    name="edi",
    description="Boxes' events and manifests, from EDIFACT, X12 and DCSA files.",
    columns=(
        Column("container_number"),
        Column("event"),
        Column("occurred_at", "time"),
        Column("message_function"),
        Column("is_day_only", "flag"),
        Column("location"),
        Column("bill_of_lading"),
        *_BOX,
        Column("vessel_id"),
        Column("vessel_name"),
        Column("voyage"),
        Column("load_port"),
        Column("discharge_port"),
        Column("sender"),
        Column("message_type"),
        Column("code"),
        Column("document_id"),
        Column("replaces_id"),
        Column("sent_at", "time"),
    ),
    required=(),
    key=None,
    reader="quayline.feeds.edi.reader:read_edi",
    joint_reader="quayline.feeds.edi.reader:read_together",
    redactor="quayline.feeds.edi.redaction:redact",
    section="edi",
)

FEEDS = (EDI, CONTAINERS)
