"""A trained model as it is saved and served: features, methods and ranges for every target."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from models.forecasting.problem import Encoder, Fitted, Problem
from models.forecasting.ranges import Ranges


@dataclass(frozen=True)
class Part:
    """The targets that were raced together, and the method that serves each."""

    encoder: Encoder
    fitted: Mapping[str, Fitted]
    methods: Mapping[str, str]
    ranges: Ranges


@dataclass(frozen=True)
class Forecaster:
    """``memory`` holds the rows known at ``cutoff``, for callers who bring no history."""

    problem: Problem
    cutoff: pd.Timestamp
    parts: list[Part]
    memory: pd.DataFrame

    @property
    def methods(self) -> dict[str, str]:
        return {target: name for part in self.parts for target, name in part.methods.items()}

    def predict(self, rows: pd.DataFrame, history: pd.DataFrame) -> pd.DataFrame:
        """Return ``target``, ``method``, ``forecast``, ``p10`` and ``p90``.

        The result has a row for each row and target, and repeats the index of ``rows``.
        """
        results = {}
        for part in self.parts:
            encoded = part.encoder.encode(rows, history)
            each = {name: fitted.predict(encoded) for name, fitted in part.fitted.items()}
            forecasts = pd.DataFrame(
                {
                    target: self.problem.blend(each, method)[target]
                    for target, method in part.methods.items()
                }
            )
            for target, method in part.methods.items():
                spent = {
                    clock: rows[f"{clock}_spent"]
                    for clock in self.problem.targets[target]
                    if clock in forecasts and f"{clock}_spent" in rows
                }
                ranged = part.ranges.around(forecasts, target, encoded["situation"], spent)
                results[target] = ranged.assign(target=target, method=method)
        figures = ["forecast", "p10", "p90"]
        for target, whole in self.problem.at_most.items():
            if target in results and whole in results:
                caps = results[whole][figures].to_numpy()
                results[target][figures] = np.fmin(results[target][figures].to_numpy(), caps)
        return pd.concat(results.values())

    def save(self, folder: Path) -> None:
        for number, part in enumerate(self.parts):
            pieces: dict[str, Encoder | Fitted] = {"encoder": part.encoder, **part.fitted}
            for name, piece in pieces.items():
                (folder / str(number) / name).mkdir(parents=True)
                piece.save(folder / str(number) / name)
            part.ranges.held_out.to_parquet(folder / str(number) / "held_out.parquet")
        self.memory.to_parquet(folder / "memory.parquet")
        manifest = {
            "problem": self.problem.name,
            "options": dict(self.problem.options),
            "cutoff": self.cutoff.isoformat(),
            "parts": [dict(part.methods) for part in self.parts],
        }
        (folder / "forecaster.json").write_text(json.dumps(manifest, indent=2))

    @classmethod
    def load(cls, folder: Path, problem_named: Callable[[str, Mapping[str, Any]], Problem]) -> Self:
        manifest = json.loads((folder / "forecaster.json").read_text())
        problem = problem_named(manifest["problem"], manifest["options"])
        parts = []
        for number, methods in enumerate(manifest["parts"]):
            home = folder / str(number)
            members = {member for name in methods.values() for member in problem.members(name)}
            fitted = {name: problem.methods[name].load(home / name) for name in members}
            ranges = Ranges(pd.read_parquet(home / "held_out.parquet"), problem.scale)
            parts.append(Part(problem.load_encoder(home / "encoder"), fitted, methods, ranges))
        memory = pd.read_parquet(folder / "memory.parquet")
        return cls(problem, pd.Timestamp(manifest["cutoff"]), parts, memory)
