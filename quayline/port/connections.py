"""Each booked box's chance of missing its train, and the backtest of those chances."""

import json

import pandas as pd

from models.dwell.features import Place
from models.port import connections
from models.port.connections import FEWEST_RELEASES, RANGE
from quayline.datasets.port import ISSUED_RAIL_CONNECTIONS
from quayline.lake import Lake
from quayline.moment import current_moment
from quayline.port.forecasts import held_out, issued_now, store_outcomes
from quayline.scoring import NOTHING_TO_FORECAST, Issue, keep_part
from quayline.site import Site

EVENT = "missed_train"
# Ends the id of a past run as it stood before it set out.
PLANNED = "|0"


def _with_trains(boxes: pd.DataFrame, trains: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    own = trains.drop_duplicates(keys).rename(columns={"made_at": "train_made_at"})
    joined = boxes.merge(own[[*keys, *RANGE, "train_made_at"]], "left", keys)
    return joined.fillna(dict.fromkeys(RANGE, 0))


def look_ahead(site: Site) -> Issue:
    lake, moment = Lake(site), current_moment(site)
    boxes = lake.features("connection_features")
    if boxes.empty:
        store_outcomes(lake, EVENT, "backtest", pd.DataFrame())
        return NOTHING_TO_FORECAST
    given = Place(site.timezone, site.settings.site.country), site.settings.port.rail_cutoff_hours

    past = held_out(lake, "rail", "minutes_late", moment)
    # With no station set, a run is forecast at its far end, which says little of its departure.
    past = past[past["is_served"] & past["entity_id"].str.endswith(PLANNED)]
    past = past.assign(run_id=past["entity_id"].str.removesuffix(PLANNED))
    past = past if site.settings.rail.station else past.head(0)
    tested = connections.backtest(_with_trains(boxes, past, ["run_id"]), *given)
    store_outcomes(lake, EVENT, "backtest", tested.assign(raw_chance=None))

    trains, keys = issued_now(lake, "rail", "minutes_late", moment), ["run_id", "station"]
    stops = [json.loads(stop)[:2] for stop in trains["entity_id"]]
    trains = trains.join(pd.DataFrame(stops, trains.index, keys, dtype="str"))
    rows = connections.look_ahead(_with_trains(boxes, trains, keys), moment.as_of, *given)
    keep_part(lake, ISSUED_RAIL_CONNECTIONS, "connections", moment, rows)

    sentences = [f"{len(rows):,} boxes booked, {(rows['chance'] > 0.5).sum():,} likely to miss."]
    if rows["chance"].isna().any():
        sentences.append(f"Chances wait for {FEWEST_RELEASES} releases after discharge.")
    if unknown := (boxes["run_id"].notna() & (boxes["state"] == "no_train")).sum():
        sentences.append(f"{unknown:,} name a train that train_stops does not have leaving here.")
    return Issue(" ".join(sentences), forecasts=rows)
