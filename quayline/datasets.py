"""The schema of every dataset that dbt reads as a source."""

import pyarrow as pa

from quayline.feeds import FEEDS
from quayline.feeds.declaration import Feed
from quayline.lake import Dataset

TEXT, WHOLE, NUMBER, FLAG = pa.string(), pa.int64(), pa.float64(), pa.bool_()
TIME = pa.timestamp("us", tz="UTC")
_TYPES = {"text": TEXT, "time": TIME, "count": WHOLE, "number": NUMBER, "flag": FLAG}


def _schema(**types: pa.DataType) -> pa.Schema:
    return pa.schema(types)


def raw(feed: Feed) -> Dataset:
    """Accepted rows, a part for each delivery. ``_order`` is the row's place in its delivery."""
    columns = {column.name: _TYPES[column.kind] for column in feed.columns}
    return Dataset(f"raw_{feed.name}", _schema(**columns, _key=TEXT, _delivery=WHOLE, _order=WHOLE))


DELIVERIES = Dataset(
    "deliveries",
    _schema(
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
    ),
)

REJECTED_ROWS = Dataset(
    "rejected_rows",
    _schema(feed=TEXT, delivery=WHOLE, part=TEXT, row=WHOLE, reason=TEXT, cells=TEXT),
)

# The moment and the settings of the run. As data, they reach SQL without being written into it.
RUN = Dataset(
    "run",
    _schema(
        as_of=TIME,
        is_replay=FLAG,
        site_name=TEXT,
        timezone=TEXT,
        country=TEXT,
        unlocode=TEXT,
        is_simulated=FLAG,
        plan_lost_after_days=NUMBER,
        stay_lost_after_days=NUMBER,
    ),
    is_kept=False,
)

_TRAINING = {"model": TEXT, "cutoff": TIME, "model_version": WHOLE, "is_served": FLAG}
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
    _schema(**_TRAINING, target=TEXT, method=TEXT, metric=TEXT, value=NUMBER, n=WHOLE),
)

BACKTESTS = Dataset("backtests", _schema(**_TRAINING, **_FORECAST, actual=NUMBER))

ISSUED_FORECASTS = Dataset(
    "issued_forecasts",
    _schema(model=TEXT, model_version=WHOLE, **_FORECAST, state=TEXT, is_replay=FLAG),
)

CALL_PROFILES = Dataset("call_profiles", _schema(call_id=TEXT, profile=WHOLE), is_kept=False)

DATASETS = (
    *map(raw, FEEDS.values()),
    DELIVERIES,
    REJECTED_ROWS,
    RUN,
    MODEL_SCORES,
    BACKTESTS,
    ISSUED_FORECASTS,
    CALL_PROFILES,
)
