"""The register of ships, which holds what AIS does not carry."""

from __future__ import annotations

from typing import TYPE_CHECKING

from quayline.feeds.declaration import UPDATED_AT, Column, Feed

if TYPE_CHECKING:
    import pandas as pd


def _ship_key(ships: pd.DataFrame) -> pd.Series:
    # Registers write 0 for a ship that has no IMO number.
    imo = ships["imo"].astype("str").where(ships["imo"].fillna(0) > 0)
    return imo.fillna("mmsi " + ships["mmsi"].fillna(0).astype("str"))


VESSELS = Feed(
    name="vessels",
    description="The register of ships: type, size, engine and fuel, for estimating emissions.",
    columns=(
        Column("imo", "count", label=r"imo( ?no)?[.:]?"),
        Column("mmsi", "count"),
        Column("ship_type"),
        Column("teu_capacity", "number", least=0, usual=(0, 30_000), unit="teu"),
        Column("main_engine_kw", "number", least=0, usual=(100, 100_000), unit="kw"),
        Column("design_speed_knots", "number", least=0, usual=(5, 45), unit="kn|kts?|knots"),
        Column("design_draught_m", "number", least=0, usual=(1, 26), unit="m"),
        Column("built_year", "count", least=0, usual=(1900, 2100)),
        Column("fuel"),
        UPDATED_AT,
    ),
    required=(("imo", "mmsi"),),
    key=_ship_key,
    revision=1,
)

FEEDS = (VESSELS,)
