"""What is known of a call by itself: its names, times, size and calendar."""

import numpy as np
import pandas as pd

from models.forecasting.history import gather, latest_before, seconds, shrunk_mean

HOUR, DAY = 3_600.0, 86_400.0
NAMES = ("terminal", "berth", "vessel_name", "carrier", "service")
# What the stowage plan settles, often only a day or two before the ship arrives.
CARGO = (
    "discharge_moves",
    "load_moves",
    "restow_moves",
    "moves",
    "teu",
    "cargo_tonnes",
    "hatch_covers",
    "cranes_planned",
)
QUANTITIES = (*CARGO, "length_m", "gross_tonnage")


def volumes(rows: pd.DataFrame) -> pd.DataFrame:
    """Return the measures of an exchange's size, best first.

    Berth plans write 0 until the stowage plan arrives, so 0 means unknown.
    """
    summed = rows[["discharge_moves", "load_moves", "restow_moves"]].astype(float).sum(axis=1)
    moves = summed.where(summed > 0, rows["moves"].astype(float))
    measures = pd.DataFrame({"moves": moves, "teu": rows["teu"], "tonnes": rows["cargo_tonnes"]})
    return measures.where(measures > 0)


def describe(rows: pd.DataFrame, measure: str) -> pd.DataFrame:
    """Return calls with tidy names and times in seconds. ``start`` is the berthing, real or due."""
    made, berthed = seconds(rows["made_at"]), seconds(rows["berthed_at"])
    planned = seconds(rows["planned_berthing_at"])
    names = {name: rows[name].astype("str").str.strip().str.upper() for name in NAMES}
    calls = pd.DataFrame(
        {
            "entity_id": rows["entity_id"],
            **names,
            "terminal": names["terminal"].fillna(""),
            **{name: rows[name].astype(float) for name in QUANTITIES},
            "volume": volumes(rows)[measure],
            "made": made,
            "berthed": berthed,
            "planned": np.where(np.isnan(planned), berthed, planned),
            "start": np.where(np.isnan(berthed), np.fmax(planned, made), berthed),
            "planned_end": seconds(rows["planned_unberthing_at"]),
            "known": seconds(rows["known_at"]) if "known_at" in rows else np.nan,
        }
    )
    return calls.assign(is_planned=np.isnan(berthed), is_sized=calls["volume"].notna())


def estimate_volume(calls: pd.DataFrame, log: pd.DataFrame, typical: float) -> pd.Series:
    """Fill in unknown volumes from earlier calls of the ship, else its carrier or terminal."""
    unsized = calls[~calls["is_sized"]]
    estimate = np.full(len(unsized), np.log(typical))
    known = log["known"].where(log["is_sized"]).to_numpy()
    sizes = np.log(log["volume"].to_numpy())
    for by, depth, prior in (
        (["terminal"], 64, 1.0),
        (["terminal", "carrier"], 32, 1.0),
        (["vessel_name"], 8, 0.5),
        (["terminal", "vessel_name"], 4, 0.5),
    ):
        earlier = latest_before(unsized, unsized["made"].to_numpy(), log, known, by=by, depth=depth)
        gaps = gather(sizes, earlier) - estimate[:, None]
        estimate += shrunk_mean(gaps, np.ones_like(gaps), prior)
    return calls["volume"].fillna(pd.Series(np.exp(estimate), unsized.index))


def calendar(calls: pd.DataFrame, timezone: str, country: str | None) -> dict[str, np.ndarray]:
    """Return the local hour and day at berthing, and whether the stay touches a public holiday."""
    import holidays

    def local(moments: np.ndarray) -> pd.DatetimeIndex:
        return pd.to_datetime(moments.round(), unit="s", utc=True).tz_convert(timezone)

    start = local(calls["start"].to_numpy())
    end = local((calls["start"] + calls["expected_hours"].clip(upper=1_000) * HOUR).to_numpy())
    features = {"weekday": start.day_of_week.to_numpy(float)}
    for name, moment in (("start", start), ("end", end)):
        angle = (moment.hour + moment.minute / 60).to_numpy() * np.pi / 12
        features |= {f"{name}_hour_sin": np.sin(angle), f"{name}_hour_cos": np.cos(angle)}
    if country in holidays.list_supported_countries():
        years = {*start.year, *end.year}
        days = pd.to_datetime(list(holidays.country_holidays(country, years=years)))
        touches = [moment.tz_localize(None).normalize().isin(days) for moment in (start, end)]
        features["holiday"] = np.mean(touches, axis=0)
    return features
