"""The berths' capacities, the outlook of the berth plan, and its backtest."""

import pandas as pd

from models.forecasting.splits import as_known
from models.port import outlook
from models.port.berths import capacities, is_named, with_capacity
from models.port.calibration import calibrated
from quayline.datasets.port import BERTHS, ISSUED_BERTH_OUTLOOKS
from quayline.lake import Lake
from quayline.moment import Moment, current_moment
from quayline.port.forecasts import held_out, issued_now, parts_until, store_outcomes
from quayline.scoring import NOTHING_TO_FORECAST, Issue, keep_part
from quayline.site import Site

EVENT, NAME = "berth_overrun", "berths"
DAYS_SCORED = 120
RANGE = ["entity_id", "forecast", "p10", "p90"]


def look_ahead(site: Site) -> Issue:
    lake, moment, settings = Lake(site), current_moment(site), site.settings.port.berths
    calls = lake.features("handling_features")
    berths = capacities(calls, settings)
    lake.write(BERTHS, "berths", berths)
    tested = _backtest(site, calls, moment)
    past = outlook.outcomes(_issued_lately(lake, moment), calls, moment.as_of)
    store_outcomes(lake, EVENT, "backtest", tested)
    store_outcomes(lake, EVENT, "issued", past)
    if calls.empty:
        return NOTHING_TO_FORECAST

    forecasts = issued_now(lake, "handling", "berth_hours", moment)[[*RANGE, "model_version"]]
    ahead = with_capacity(calls[calls["is_open"]].merge(forecasts), berths)
    rows = pd.DataFrame()
    sentences = ["No outlook: no open call has a forecast of its hours at berth."]
    if len(ahead):
        rows = outlook.look_ahead(ahead, calls[calls["berthed_at"].notna()], moment.as_of)
        # A replay sees plans as they were finally recorded, like the backtest. Tonight's may yet
        # be rewritten to fit what happens, so only chances that were really issued speak for them.
        chance = calibrated(
            rows["raw_chance"], tested if moment.is_replay else past[~past["is_replay"]]
        )
        rows = rows.assign(chance=chance, model_version=ahead["model_version"].iloc[0])
        sentences = [f"{len(rows):,} calls, {(rows['chance'] > 0.5).sum():,} likely to overrun."]
        keep_part(lake, ISSUED_BERTH_OUTLOOKS, NAME, moment, rows)
    for setting in settings:
        if not is_named(setting, berths).any():
            sentences.append(f"No call names berth {setting.name!r}. Check [[port.berths]].")
    return Issue(" ".join(sentences), forecasts=rows)


def _issued_lately(lake: Lake, moment: Moment) -> pd.DataFrame:
    """Return the last outlook of each recent day, so that a day of many runs counts once."""
    parts = parts_until(lake, ISSUED_BERTH_OUTLOOKS, NAME, moment)
    daily = {part.rpartition("T")[0]: part for part in parts}
    return lake.read(ISSUED_BERTH_OUTLOOKS, list(daily.values())[-DAYS_SCORED:])


def _backtest(site: Site, calls: pd.DataFrame, moment: Moment) -> pd.DataFrame:
    tested = held_out(Lake(site), "handling", "berth_hours", moment)
    if tested.empty:
        return pd.DataFrame()
    starts = tested["made_at"].min()
    berths = capacities(as_known(calls, starts, ["berth_hours"]), site.settings.port.berths)
    # The line needs only a call's moves, so it was as available before the ship came as after.
    rough = tested[tested["method"] == "line"].set_index("entity_id")["forecast"]
    period = calls[calls["berthed_at"] >= starts]
    period = period.merge(tested.loc[tested["is_served"], RANGE], "left")
    period["rough_hours"] = period["entity_id"].map(rough).fillna(rough.median())
    return outlook.backtest(with_capacity(period, berths))
