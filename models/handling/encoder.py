"""From calls to the columns that every handling method learns from.

A call's hours are built up in steps: its terminal's line on volume (``line_<target>``); a
regression on its size and the quay's load (``base_<target>``); and then whatever a method finds in
the numbers (``x_``), the names (``c_``) and the window of earlier calls (``w_``).
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from models.forecasting.storage import SavedAsJson
from models.handling.calls import (
    DAY,
    HOUR,
    QUANTITIES,
    calendar,
    describe,
    estimate_volume,
    volumes,
)
from models.handling.lines import Lines, fit_lines, line_hours
from models.handling.quay import congestion
from models.handling.recent import look_back

# Beyond a factor of e, a stay was a breakdown or a lay-up and says little about the next one.
LARGEST_LOG_RATIO = 1.0
RIDGE = 10.0
# The terms of the regression. Each terminal has its own share of the first three.
TERMS = (
    "size",
    "rate_of_others",
    "ships_working",
    "early",
    "balance",
    "cranes_planned",
    "length_m",
)
OWN_TERMS = 3


@dataclass(frozen=True)
class CallEncoder(SavedAsJson):
    """``scales`` holds each term's mean and spread, and ``slopes`` each target's regression."""

    timezone: str
    country: str | None
    uses_plan: bool
    measure: str
    typical_volume: float
    lines: dict[str, Lines]
    terminals: list[str]
    scales: list[list[float]]
    slopes: dict[str, list[float]]

    @classmethod
    def fit(
        cls,
        rows: pd.DataFrame,
        targets: Sequence[str],
        *,
        timezone: str,
        country: str | None,
        uses_plan: bool,
    ) -> Self:
        counts = volumes(rows).count()
        measure = (counts >= counts.max() / 2).idxmax()
        calls = describe(rows, measure)
        typical = float(calls["volume"].median()) if counts.max() else 1.0
        volume = estimate_volume(calls, calls, typical)
        lines = {target: fit_lines(calls["terminal"], volume, rows[target]) for target in targets}
        terminals = sorted(calls["terminal"].value_counts().index[:50])
        encoder = cls(timezone, country, uses_plan, measure, typical, lines, terminals, [], {})

        log = encoder._with_lines(calls, calls)
        terms = encoder._own_features(log, log)[list(TERMS)]
        scales = [terms.mean().fillna(0).tolist(), terms.std().fillna(0).clip(lower=0.05).tolist()]
        encoder = replace(encoder, scales=scales)
        design, slopes = encoder._design(log, terms), {}
        for target in targets:
            ratio = _log_ratio(rows[target], log[f"line_{target}"])
            known, ratio = design[~np.isnan(ratio)], ratio[~np.isnan(ratio)]
            penalty = RIDGE * np.eye(known.shape[1])
            slopes[target] = np.linalg.solve(known.T @ known + penalty, known.T @ ratio).tolist()
        return replace(encoder, slopes=slopes)

    def encode(self, rows: pd.DataFrame, history: pd.DataFrame) -> pd.DataFrame:
        history = history.sort_values(["made_at", "entity_id"], ignore_index=True)
        past = describe(history, self.measure).join(history[list(self.lines)])
        log = self._with_lines(past, past)
        design = self._design(log, self._own_features(log, log))
        surprises = {
            target: _log_ratio(log[target], log[f"line_{target}"]) - design @ slopes
            for target, slopes in self.slopes.items()
        }

        calls = self._with_lines(describe(rows, self.measure), past)
        own = self._own_features(calls, log)
        design = self._design(calls, own)
        planned_hours = (calls["planned_end"] - calls["start"]) / HOUR
        columns = {
            "situation": np.where(calls["is_planned"], "planned", "berthed")
            + np.where(calls["is_sized"], "", " without moves"),
            "planned_hours": planned_hours.where(planned_hours > 0),
            "c_terminal": calls["terminal"],
            "c_berth": calls["terminal"] + " " + calls["berth"].fillna(""),
            "c_carrier": calls["carrier"].fillna(""),
            "c_service": calls["service"].fillna(""),
            **own.add_prefix("x_"),
            **{f"x_{n}": v for n, v in calendar(calls, self.timezone, self.country).items()},
            **look_back(calls, log, surprises),
        }
        for target, slopes in self.slopes.items():
            line, correction = calls[f"line_{target}"], (design @ slopes).clip(-1, 1)
            columns |= {
                f"line_{target}": line,
                f"base_{target}": line * np.exp(correction),
                f"x_line_{target}": np.log(line),
                f"x_correction_{target}": correction,
            }
        if self.uses_plan:
            columns["x_plan"] = _log_ratio(columns["planned_hours"], calls["expected_hours"])
        return pd.DataFrame(columns, index=rows.index)

    def _with_lines(self, calls: pd.DataFrame, log: pd.DataFrame) -> pd.DataFrame:
        volume = estimate_volume(calls, log, self.typical_volume)
        hours = {
            f"line_{target}": line_hours(lines, calls["terminal"], volume)
            for target, lines in self.lines.items()
        }
        expected = hours.get("line_berth_hours", next(iter(hours.values())))
        return calls.assign(volume=volume, size=np.log(volume), expected_hours=expected, **hours)

    def _own_features(self, calls: pd.DataFrame, log: pd.DataFrame) -> pd.DataFrame:
        late = (calls["start"] - calls["planned"]) / HOUR
        quantities = calls[list(QUANTITIES)]
        discharged = calls["discharge_moves"] / (calls["discharge_moves"] + calls["load_moves"])
        features = np.log1p(quantities.where(quantities > 0)).assign(
            size=calls["size"],
            is_planned=calls["is_planned"],
            is_sized=calls["is_sized"],
            lead=np.log1p(((calls["start"] - calls["made"]) / DAY).clip(0, 30)),
            late=np.arcsinh(late),
            # A ship that comes before its window often lies idle until the window opens.
            early=np.log1p((-late / calls["expected_hours"]).clip(lower=0)),
            discharged=discharged,
            balance=(discharged - 0.5).abs(),
            **congestion(calls, log),
        )
        return features.astype(float)

    def _design(self, calls: pd.DataFrame, features: pd.DataFrame) -> np.ndarray:
        mean, spread = np.array(self.scales)
        terms = np.nan_to_num((features[list(TERMS)].to_numpy() - mean) / spread)
        # Early berthings are rare and far from the mean, and they are the term that matters most.
        limits = np.where(np.array(TERMS) == "early", 30, 4)
        terms = terms.clip(-limits, limits)
        own = np.column_stack([np.ones(len(calls)), terms[:, 0] ** 2, terms[:, :OWN_TERMS]])
        at = [(calls["terminal"] == name).to_numpy()[:, None] for name in self.terminals]
        return np.hstack([own, terms[:, OWN_TERMS:], *(own * is_there for is_there in at)])


def _log_ratio(hours: pd.Series, expected: pd.Series) -> np.ndarray:
    return np.log(hours / expected).clip(-LARGEST_LOG_RATIO, LARGEST_LOG_RATIO).to_numpy(float)
