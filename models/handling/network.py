"""An ensemble of one of the paper's networks, as a method. One network serves every target."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from models.forecasting.stacked_layers import Architecture, Weights, predict_ensemble
from models.forecasting.storage import STATE_FILE
from models.handling.architectures import ARCHITECTURES
from models.handling.learning import Scaler, log_ratios, to_hours, varying
from models.handling.recent import WINDOW_STEPS


@dataclass(frozen=True)
class Network:
    architecture: str
    targets: list[str]
    window: list[str]
    scaler: Scaler
    members: list[Weights]

    @classmethod
    def fit(
        cls,
        rows: pd.DataFrame,
        targets: Sequence[str],
        seed: int,
        *,
        architecture: str,
        members: int,
    ) -> Self:
        from models.forecasting.keras_loop import fit_ensemble

        scaler = Scaler.fit(rows, varying(rows, "x_"), varying(rows, "c_"))
        window = [name for name in rows if name.startswith("w_")]
        network = cls(architecture, list(targets), window, scaler, [])
        seeds = range(seed, seed + members)
        ratios, weights = log_ratios(rows, targets)
        fitted = fit_ensemble(network.forward, network.inputs(rows), ratios, weights, seeds)
        return replace(network, members=fitted)

    def predict(self, rows: pd.DataFrame) -> pd.DataFrame:
        ratios = predict_ensemble(self.forward, self.members, self.inputs(rows))
        return to_hours(rows, self.targets, ratios)

    def save(self, folder: Path) -> None:
        (folder / STATE_FILE).write_text(json.dumps(asdict(replace(self, members=[]))))
        np.savez(folder / "weights.npz", *map(np.stack, zip(*self.members, strict=True)))

    @classmethod
    def load(cls, folder: Path) -> Self:
        state = json.loads((folder / STATE_FILE).read_text())
        with np.load(folder / "weights.npz") as stacks:
            members = [list(weights) for weights in zip(*stacks.values(), strict=True)]
        return cls(**state | {"scaler": Scaler(**state["scaler"]), "members": members})

    def inputs(self, rows: pd.DataFrame) -> list[np.ndarray]:
        window = np.nan_to_num(rows[self.window].to_numpy(np.float32))
        return [window.reshape(len(rows), WINDOW_STEPS, -1), self.scaler.matrix(rows)]

    @property
    def forward(self) -> Architecture:
        return partial(ARCHITECTURES[self.architecture], targets=len(self.targets))
