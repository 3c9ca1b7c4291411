"""The schema of every dataset that dbt reads as a source."""

from typing import Any

import pyarrow as pa

from quayline.datasets import ais, coding, crane, dwell, navigation, port, rail, yard
from quayline.datasets.types import FLAG, NUMBER, TEXT, TIME, WHOLE, schema
from quayline.feeds import FEEDS
from quayline.feeds.declaration import Feed
from quayline.lake import Dataset
from quayline.settings import DOMAIN_SECTIONS, Settings

_TYPES = {"text": TEXT, "time": TIME, "count": WHOLE, "number": NUMBER, "flag": FLAG}


def raw(feed: Feed) -> Dataset:
    """Accepted rows, a part for each delivery. ``_order`` is the row's place in its delivery."""
    columns = {column.name: _TYPES[column.kind] for column in feed.columns}
    key = {"_key": TEXT} if feed.key else {}
    return Dataset(f"raw_{feed.name}", schema(**columns, **key, _delivery=WHOLE, _order=WHOLE))


DELIVERIES = Dataset(
    "deliveries",
    schema(
        feed=TEXT,
        delivery=WHOLE,
        file=TEXT,
        sha256=TEXT,
        size_bytes=WHOLE,
        received_at=TIME,
        signature=TEXT,
        read_at=TIME,
        read_with=TEXT,
        status=TEXT,
        is_withdrawn=FLAG,
        is_in_inbox=FLAG,
        rows_accepted=WHOLE,
        rows_rejected=WHOLE,
        reason=TEXT,
        notes=TEXT,
        completed_by=WHOLE,
    ),
)

REJECTED_ROWS = Dataset(
    "rejected_rows",
    schema(feed=TEXT, delivery=WHOLE, part=TEXT, row=WHOLE, reason=TEXT, cells=TEXT),
)

_SETTING_TYPES = {"string": TEXT, "integer": WHOLE, "number": NUMBER, "boolean": FLAG}


def _plain_settings() -> dict[tuple[str, str], pa.DataType]:
    """Return the type of each domain's settings that are one text, number or flag."""
    types = {}
    for title in DOMAIN_SECTIONS:
        described = getattr(Settings(), title).model_json_schema()["properties"]
        for key, about in described.items():
            if kind := _SETTING_TYPES.get(about.get("anyOf", [about])[0].get("type")):
                types[title, key] = kind
    return types


_PLAIN_SETTINGS = _plain_settings()


def plain_settings(settings: Settings) -> dict[str, Any]:
    """Return the values of ``RUN``'s columns named ``<section>_<key>``."""
    values = settings.model_dump(mode="json")
    plain = {f"{title}_{key}": values[title][key] for title, key in _PLAIN_SETTINGS}
    return plain | {"yard_slots": settings.yard.slots}


# The moment and the settings of the run. As data, they reach SQL without being written into it.
RUN = Dataset(
    "run",
    schema(
        as_of=TIME,
        is_replay=FLAG,
        site_name=TEXT,
        timezone=TEXT,
        country=TEXT,
        unlocode=TEXT,
        is_simulated=FLAG,
        yard_slots=WHOLE,
        **{f"{title}_{key}": kind for (title, key), kind in _PLAIN_SETTINGS.items()},
    ),
    is_kept=False,
)

_TRAINING = {
    "model": TEXT,
    "registered_model": TEXT,
    "cutoff": TIME,
    "model_version": WHOLE,
    "is_served": FLAG,
}
_FORECAST = {
    "target": TEXT,
    "method": TEXT,
    "entity_id": TEXT,
    "made_at": TIME,
    "forecast": NUMBER,
    "p10": NUMBER,
    "p90": NUMBER,
}

MODEL_SCORES = Dataset(
    "model_scores",
    schema(**_TRAINING, target=TEXT, method=TEXT, metric=TEXT, value=NUMBER, n=WHOLE),
)

BACKTESTS = Dataset("backtests", schema(**_TRAINING, **_FORECAST, actual=NUMBER))

ISSUED_FORECASTS = Dataset(
    "issued_forecasts",
    schema(model=TEXT, model_version=WHOLE, **_FORECAST, state=TEXT, is_replay=FLAG),
)

CALL_PROFILES = Dataset("call_profiles", schema(call_id=TEXT, profile=WHOLE), is_kept=False)

DATASETS = (
    *map(raw, FEEDS.values()),
    DELIVERIES,
    REJECTED_ROWS,
    RUN,
    MODEL_SCORES,
    BACKTESTS,
    ISSUED_FORECASTS,
    CALL_PROFILES,
    *(
        dataset
        for domain in (coding, dwell, yard, ais, navigation, rail, crane, port)
        for dataset in domain.DATASETS
    ),
)
