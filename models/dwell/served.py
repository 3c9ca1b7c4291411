"""The dwell models as MLflow keeps and serves them."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from models.dwell.fit import Fit
from models.dwell.owners import with_owners
from models.dwell.stays import NUMBERS, STEPS, TEXTS, TIMES, state_of
from models.forecasting.serving import typed
from models.servable import ResponseKind

_REQUEST = {
    **dict.fromkeys((*TIMES, "made_at"), "time"),
    **dict.fromkeys(NUMBERS, "number"),
    **dict.fromkeys(TEXTS, "text"),
}
_POINT: dict[str, ResponseKind] = {"state": "string", "forecast": "double"}
_CURVE: dict[str, ResponseKind] = {
    **_POINT,
    "p10": "double",
    "p90": "double",
    "chance_past_free_time": "double",
    "reasons": "string",
}
_MANIFEST = "dwell.json"


@dataclass(frozen=True)
class ServedDwell:
    """The survival curves or, without ``memory``, the paper's regression.

    Attributes:
        memory: The pick-ups just before the cutoff, for callers who bring no history.
        periods: When each held-out period starts and ends.
        held_out: The fits that never saw a period. They are saved so that the yard's simulation
            can have their forecasts again, and are loaded only by `load_held_out`.
    """

    fit: Fit
    timezone: str
    memory: pd.DataFrame | None = None
    periods: Mapping[str, tuple[pd.Timestamp, pd.Timestamp]] = field(default_factory=dict)
    held_out: Mapping[tuple[str, str], Fit] = field(default_factory=dict)

    loader = "models.dwell.served:load"
    needs = ("catboost", "holidays", "numpy", "pandas", "pyarrow", "tzdata")
    request_columns = tuple(_REQUEST)

    @property
    def response_columns(self) -> Mapping[str, ResponseKind]:
        return _POINT if self.memory is None else _CURVE

    def answer(self, request: pd.DataFrame) -> pd.DataFrame:
        """Forecast the hours left from ``made_at``, which by default is each box's latest step."""
        given = request.reset_index(drop=True).reindex(columns=list(_REQUEST))
        rows = pd.DataFrame(
            {n: typed(given[n], kind, self.timezone) for n, kind in _REQUEST.items()}
        )
        if rows["in_at"].isna().any():
            raise ValueError("every row needs in_at, the time of the box's discharge.")
        latest = rows[list(STEPS.values())].max(axis=1)
        if (rows["made_at"] < latest).any():
            raise ValueError("made_at lies before one of the box's steps.")
        rows = rows.assign(
            made_at=rows["made_at"].fillna(latest), state=state_of(rows), free_until=rows["due_at"]
        )
        if self.memory is None:
            made = rows.assign(forecast=self.fit.points(rows))
        else:
            made = self.fit.forecast(rows, self.memory)
            made = made.join(self.fit.explain(rows, self.memory)).assign(state=rows["state"])
        return made[list(self.response_columns)].set_axis(request.index)

    def save(self, folder: Path) -> None:
        self.fit.save(folder / "final")
        for (period, variant), fit in self.held_out.items():
            fit.save(folder / period / variant)
        if self.memory is not None:
            memory = self.memory.drop(columns="owner")
            memory.to_parquet(folder / "pickups.parquet", index=False, compression="zstd")
        periods = {name: [each.isoformat() for each in ends] for name, ends in self.periods.items()}
        (folder / _MANIFEST).write_text(json.dumps({"timezone": self.timezone, "periods": periods}))


def load(folder: Path) -> ServedDwell:
    manifest, memory = json.loads((folder / _MANIFEST).read_text()), folder / "pickups.parquet"
    return ServedDwell(
        Fit.load(folder / "final"),
        manifest["timezone"],
        with_owners(pd.read_parquet(memory)) if memory.exists() else None,
        {
            name: (pd.Timestamp(starts), pd.Timestamp(ends))
            for name, (starts, ends) in manifest["periods"].items()
        },
    )


def load_held_out(folder: Path, period: str) -> dict[str, Fit]:
    """Return each variant's fit that ended where a period began."""
    return {home.name: Fit.load(home) for home in sorted((folder / period).iterdir())}
