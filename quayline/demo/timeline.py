"""What every part of the simulated port is drawn from."""

from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True)
class Timeline:
    """``calls`` reach ``years`` back and two weeks ahead, with every outcome, future ones too."""

    calls: pd.DataFrame
    now: pd.Timestamp
    years: float
    seed: int
