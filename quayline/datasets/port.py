"""The datasets of the joins between domains."""

from quayline.datasets.types import FLAG, NUMBER, TEXT, TIME, WHOLE, schema
from quayline.lake import Dataset

BERTHS = Dataset(
    "berths",
    schema(
        terminal=TEXT,
        berth=TEXT,
        capacity=WHOLE,
        capacity_source=TEXT,
        calls=WHOLE,
        shared_share=NUMBER,
    ),
    is_kept=False,
)

# Kept as issued, since plans and bookings are later rewritten to match what happened.
ISSUED_BERTH_OUTLOOKS = Dataset(
    "issued_berth_outlooks",
    schema(
        call_id=TEXT,
        made_at=TIME,
        likely_berthing_at=TIME,
        likely_departure_at=TIME,
        departure_p10_at=TIME,
        departure_p90_at=TIME,
        next_call_id=TEXT,
        next_window_at=TIME,
        raw_chance=NUMBER,
        chance=NUMBER,
        model_version=WHOLE,
        is_replay=FLAG,
    ),
)

ISSUED_RAIL_CONNECTIONS = Dataset(
    "issued_rail_connections",
    schema(
        visit_id=TEXT,
        run_id=TEXT,
        made_at=TIME,
        expected_departure_at=TIME,
        likely_release_at=TIME,
        chance=NUMBER,
        is_replay=FLAG,
    ),
)

# A part for each event and source. `raw_chance` is the chance before any calibration.
CHANCE_OUTCOMES = Dataset(
    "chance_outcomes",
    schema(
        event=TEXT,
        source=TEXT,
        entity_id=TEXT,
        made_at=TIME,
        raw_chance=NUMBER,
        chance=NUMBER,
        happened=FLAG,
    ),
    is_kept=False,
)

DATASETS = (BERTHS, ISSUED_BERTH_OUTLOOKS, ISSUED_RAIL_CONNECTIONS, CHANCE_OUTCOMES)
