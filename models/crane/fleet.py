"""The registered model: every crane's fit in one plain file, and its answers to callers."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import ClassVar

import pandas as pd

from models.crane.controller import NETWORKS, Controller
from models.crane.evaluation import Fit
from models.servable import ResponseKind

# Of samples that name no crane. dbt's crane_features gives it.
UNNAMED = "unnamed"
_FILE = "cranes.json"


@dataclass(frozen=True)
class Fleet:
    fits: Mapping[str, Fit]

    loader: ClassVar = f"{__name__}:load"
    needs: ClassVar = ("numpy", "pandas")
    request_columns: ClassVar = ("crane", "speed", "angle")
    response_columns: ClassVar[Mapping[str, ResponseKind]] = {
        "power": "double",
        **{f"{method}_power": "double" for method in NETWORKS},
        "is_clamped": "boolean",
    }

    def answer(self, request: pd.DataFrame) -> pd.DataFrame:
        rows = request.reindex(columns=list(self.request_columns)).reset_index(drop=True)
        if rows.empty:
            return pd.DataFrame(index=request.index, columns=list(self.response_columns))
        implied = next(iter(self.fits)) if len(self.fits) == 1 else UNNAMED
        names = [implied if pd.isna(name) else str(name) for name in rows["crane"]]
        numbers = rows[["speed", "angle"]].apply(pd.to_numeric, errors="coerce").astype(float)
        answers = []
        for name, own in numbers.groupby(pd.Series(names)):
            if name not in self.fits:
                known = ", ".join(map(repr, self.fits))
                raise ValueError(f"There is no fit for crane {name!r}. Give one of {known}.")
            answer = self.fits[name].controller.predict(own["speed"], own["angle"])
            answers.append(answer.set_axis(own.index))
        return pd.concat(answers).sort_index().set_axis(request.index)

    def save(self, folder: Path) -> None:
        saved = {
            name: {
                "controller": asdict(fit.controller),
                "scores": fit.scores.to_dict("list"),
                "digest": fit.digest,
            }
            for name, fit in self.fits.items()
        }
        (folder / _FILE).write_text(json.dumps(saved))


def load(folder: Path) -> Fleet:
    saved = json.loads((folder / _FILE).read_text())
    return Fleet(
        {
            name: Fit(
                Controller.from_dict(own["controller"]), pd.DataFrame(own["scores"]), own["digest"]
            )
            for name, own in saved.items()
        }
    )
