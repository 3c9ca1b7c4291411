"""Forecasting boxes' hours left, beside CatBoost's bare `predict`."""

from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

import pandas as pd

from benchmarks.measure import Line, timed
from models.dwell.features import Place
from models.dwell.fit import Fit, Pair
from models.dwell.owners import pickups, with_owners
from models.dwell.race import lesson
from models.dwell.regression import Regression
from models.dwell.stays import NUMBERS, STATES, TEXTS, on_entering
from models.dwell.survival import Survival
from quayline.demo.boxes import simulate_boxes
from quayline.demo.quay import TIMEZONE, simulate_calls

NOW = datetime(2026, 12, 20, tzinfo=UTC)
BOXES = 100_000


def simulated_visits(now: datetime) -> pd.DataFrame:
    """A year of the simulated port, in which only declared codes are known."""
    boxes = simulate_boxes(simulate_calls(now), now)
    visits = boxes.assign(
        **{f"cargo_level_{level}": boxes["hs_code"].str[: 2 * level] for level in (1, 2, 3)},
        visit_id=boxes.index.astype(str),
        free_until=boxes["due_at"],
        size_ft=boxes["iso_type"].str[0].astype(int) * 10,
        is_reefer=boxes["iso_type"].str[2] == "R",
    )
    visits = visits.reindex(columns=visits.columns.union([*NUMBERS, *TEXTS]))
    return lesson(visits.astype(dict.fromkeys(TEXTS, "str")), pd.Timestamp(now))


def lines(scale: int, folder: Path) -> Iterator[Line]:
    known, pairs = simulated_visits(NOW), {}
    for state in STATES:
        given = with_owners(known), state, pd.Timestamp(NOW), Place(TIMEZONE, "CN")
        pairs[state] = Pair(
            Survival.fit(*given, "survival"), Regression.fit(*given, "codes_level_3")
        )
    fit, history = Fit(pairs), pickups(known)
    entering = pd.concat([on_entering(known, state) for state in STATES])
    rows = entering.sample(BOXES * scale, replace=True, random_state=0)
    rows = rows.sort_values("in_at", ignore_index=True)
    ours = timed(lambda: fit.forecast(rows, history), repeat=5 if scale == 1 else 2)

    share = with_owners(rows[::scale])
    own = [(pair, share[share["state"] == state]) for state, pair in pairs.items()]
    designs = [(model.trees, model.inputs(each, history)[1]) for (model, _), each in own]
    frames = [
        (model.trees, model.inputs(each).astype(dict.fromkeys(model.classes, "str")))
        for (_, model), each in own
    ]
    scaled = f"; scaled from {BOXES:,}" * (scale > 1)
    work, size = "Dwell: features, curves and ranges", f"{len(rows):,} simulated boxes"
    theirs = timed(lambda: [trees.predict(inputs) for trees, inputs in designs], 5).scaled(scale)
    peer = f"CatBoost's bare `predict` of the same trees, on ready features{scaled}"
    yield Line(work, size, ours, peer, theirs, reach=0.5)
    theirs = timed(lambda: [trees.predict(inputs) for trees, inputs in frames], 5).scaled(scale)
    peer = f"bare `predict` of the paper's regression, on codes as text{scaled}"
    yield Line(work, size, ours, peer, theirs, reach=0.5)
