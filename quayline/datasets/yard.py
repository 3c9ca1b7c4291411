"""The datasets of yard stacking. All can be made again, so none is kept in store/."""

import pyarrow as pa

from quayline.datasets.types import FLAG, NUMBER, TEXT, TIME, WHOLE, schema
from quayline.lake import Dataset

YARD_SIMULATIONS = Dataset(
    "yard_simulations",
    schema(
        scenario=TEXT,
        strategy=TEXT,
        occupancy=NUMBER,
        occupancy_reached=NUMBER,
        **{
            figure + end: NUMBER
            for figure in ("relocations_per_pickup", "saving_on_levelling", "saving_on_paper")
            for end in ("", "_low", "_high")
        },
        inversions=NUMBER,
        overflow_share=NUMBER,
        pickups=WHOLE,
        slots=WHOLE,
        seeds=WHOLE,
        policy=TEXT,
        period_starts_at=TIME,
        period_ends_at=TIME,
        model_version=WHOLE,
    ),
    is_kept=False,
)

# One row: what the simulations were made from, and the policy that they chose.
YARD_TUNING = Dataset(
    "yard_tuning", schema(made_from=TEXT, summary=TEXT, policy=TEXT), is_kept=False
)

_OUTLOOK = {
    "made_at": TIME,
    "measure": TEXT,
    "day": pa.date32(),
    "days_ahead": WHOLE,
    "forecast": NUMBER,
    "p10": NUMBER,
    "p90": NUMBER,
    "by_curves": NUMBER,
    "to_habit": NUMBER,
    "moves": NUMBER,
    "last_week": NUMBER,
}
YARD_OUTLOOK = Dataset("yard_outlook", schema(**_OUTLOOK, slots=NUMBER), is_kept=False)
YARD_BACKTESTS = Dataset(
    "yard_backtests", schema(**_OUTLOOK, actual=NUMBER, period=TEXT), is_kept=False
)

STACK_ADVICE = Dataset(
    "stack_advice",
    schema(
        visit_id=TEXT,
        container_number=TEXT,
        state=TEXT,
        area=TEXT,
        size_ft=WHOLE,
        is_reefer=FLAG,
        expected_in_at=TIME,
        departure_class=WHOLE,
        class_name=TEXT,
        forecast=NUMBER,
        p10=NUMBER,
        p90=NUMBER,
        block=TEXT,
        bay=WHOLE,
        row=WHOLE,
        tier=WHOLE,
        sequence=WHOLE,
        no_slot_reason=TEXT,
        policy=TEXT,
        made_at=TIME,
        model_version=WHOLE,
    ),
    is_kept=False,
)

DATASETS = (YARD_SIMULATIONS, YARD_TUNING, YARD_BACKTESTS, YARD_OUTLOOK, STACK_ADVICE)
