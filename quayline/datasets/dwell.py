"""The datasets of dwell time."""

import pyarrow as pa

from quayline.datasets.types import FLAG, NUMBER, TEXT, TIME, WHOLE, schema
from quayline.lake import Dataset

# What the yard plans with. The asset of this name writes a part for each of `CURVE_PERIODS`, and
# makes them again from the stored model when .work/ is gone.
#
# 'validation' and 'test' hold every box discharged in that period, whether it has left or not, in
# the variants 'served' and 'no_text', from fits that ended before the period began. A box has an IN
# row at its discharge, and a row at each later state that it reached; one released before its
# discharge has its CR row at that same moment. 'current' is 'served' only: a row for each box in
# the yard, counted from the run's moment, and for each announced box, counted from its discharge.
DWELL_CURVES = Dataset(
    "dwell_curves",
    schema(
        visit_id=TEXT,
        state=TEXT,
        made_at=TIME,
        period=TEXT,
        variant=TEXT,
        # The chance of still being here at each of `models.dwell.curves.EDGES`.
        curve=pa.list_(pa.float32()),
        # The paper's regression of the hours left.
        point_hours=NUMBER,
        model_version=WHOLE,
    ),
    is_kept=False,
)
CURVE_PERIODS = ("validation", "test", "current")

ISSUED_DWELL_FORECASTS = Dataset(
    "issued_dwell_forecasts",
    schema(
        visit_id=TEXT,
        container_number=TEXT,
        in_at=TIME,
        made_at=TIME,
        state=TEXT,
        forecast=NUMBER,
        p10=NUMBER,
        p90=NUMBER,
        free_until=TIME,
        chance_past_free_time=NUMBER,
        reasons=TEXT,
        method=TEXT,
        model_version=WHOLE,
        is_replay=FLAG,
    ),
)

DATASETS = (DWELL_CURVES, ISSUED_DWELL_FORECASTS)
