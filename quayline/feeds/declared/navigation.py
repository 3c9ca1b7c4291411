"""The register of ships, which holds what AIS does not carry."""

from __future__ import annotations

from typing import TYPE_CHECKING

from quayline.feeds.declaration import UPDATED_AT, Column, Feed

if TYPE_CHECKING:
    import pandas as pd


def _ship_key(ships: pd.DataFrame) -> pd.Series:
    # Registers write "IMO 9321483", and 0 for a ship that has no such number.
    imo = ships["imo"].str.extract(r"([1-9]\d{6})", expand=False)
    mmsi = ships["mmsi"].str.extract(r"(\d{7,9})", expand=False)
    return imo.fillna("mmsi " + mmsi).fillna(ships["imo"]).fillna(ships["mmsi"])


VESSELS = Feed(
    name="vessels",
    description="The register of ships: type, size, engine and fuel, for estimating emissions.",
    columns=(
        Column("imo"),
        Column("mmsi"),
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
)

FEEDS = (VESSELS,)
