"""Features of an incident: what the last incidents like it cost.

The paper feeds the network its six inputs as numbers. Here each stands for the delays that have
followed it, so a name that was never seen is simply one with no history.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from models.forecasting.history import gather, seconds, shrunk_mean
from models.rail.lookback import (
    LookingBack,
    calendar,
    codes,
    count,
    latest,
    median,
    quantiles,
    toward,
)

TARGET = "delay_minutes"
NAMES = ("train_id", "traction", "delay_code", "station", "region")
KIND = ("delay_code", "is_named")
# The latest incidents to look back on: for rare codes, that matters more than their age.
LOOKBACK_ROWS = 150_000
# What incidents may share, and how many of those that do are looked at.
LIKENESSES = (
    ((*KIND, "station"), 25),
    ((*KIND, "region"), 50),
    ((*KIND, "traction"), 50),
    ((*KIND, "part_of_day"), 50),
    (("delay_code", "train_id"), 15),
    (KIND, 12),
    (("is_named", "station"), 60),
    (("is_named", "region"), 60),
    (("train_id",), 30),
)


def is_named(train_ids: pd.Series) -> pd.Series:
    """Logs write a nought, as well as nothing, where no train was involved."""
    return train_ids.fillna("").str.strip("0.") != ""


class IncidentEncoder(LookingBack):
    def encode(self, rows: pd.DataFrame, history: pd.DataFrame) -> pd.DataFrame:
        history = history.sort_values("made_at", kind="stable")
        first = history["made_at"].searchsorted(rows["made_at"].min())
        table = pd.concat([rows, history[max(first - LOOKBACK_ROWS, 0) :]], ignore_index=True)
        hours = table["made_at"].dt.tz_convert(self.timezone).dt.hour
        table = table.assign(
            **{name: table[name].astype("str").str.upper() for name in NAMES},
            is_named=is_named(table["train_id"]),
            part_of_day=(hours + 2) % 24 // 4,
        )
        asked, past = np.s_[: len(rows)], np.s_[len(rows) :]
        made, known = seconds(table["made_at"]), seconds(table["known_at"])[past]
        minutes = table[TARGET].to_numpy("float32")[past]

        def like(shared: Sequence[str], depth: int, since: np.ndarray = known) -> np.ndarray:
            keys = codes(*(table[name] for name in shared))
            return latest(keys[asked], made[asked] - 1, keys[past], since, depth)

        broad, kind = (gather(minutes, like(shared, 150)) for shared in (["is_named"], KIND))
        cases = count(kind)
        levels = (0.1, 0.3, 0.5, 0.7, 0.9)
        priors = np.nan_to_num(quantiles(broad, levels))
        usual = [
            toward(*pair, cases, 1) for pair in zip(priors, quantiles(kind, levels), strict=True)
        ]
        features = {
            f"usual_{level}": np.arcsinh(q / 2) for level, q in zip(levels, usual, strict=True)
        }
        features |= {"cases": np.log1p(cases), "is_named": table["is_named"].to_numpy()[asked]}
        share = _mean(np.sign(kind), _mean(np.sign(broad), np.zeros(len(rows))))
        size = _mean(np.arcsinh(kind / 2), _mean(np.arcsinh(broad / 2), np.zeros(len(rows))))
        features |= {"share_delayed": share, "size": size}
        for shared, depth in LIKENESSES:
            alike, name = gather(minutes, like(shared, depth)), "_".join(shared)
            features |= {
                f"{name}_cases": np.log1p(count(alike)),
                f"{name}_share_delayed": _mean(np.sign(alike), share),
                f"{name}_size": _mean(np.arcsinh(alike / 2), size),
            }
            if "delay_code" in shared:
                middle = toward(usual[2], median(alike), count(alike), 2)
                features[f"{name}_median"] = np.arcsinh(middle / 2)
        # An incident close behind another is often the same trouble again, or its sequel.
        for name in ("train_id", "station", "region", "delay_code"):
            last = like([name], 1, made[past])[:, 0]
            features[f"{name}_quiet"] = np.log1p((made[asked] - gather(made[past], last)) / 60)
            is_over = gather(known, last) < made[asked]
            features[f"{name}_last"] = np.arcsinh(np.where(is_over, gather(minutes, last), np.nan))
        features |= {f"has_{name}": rows[name].notna().to_numpy() for name in NAMES}
        features |= calendar(rows["made_at"], self.timezone)

        encoded = pd.DataFrame(features, rows.index, dtype="float32").add_prefix("x_")
        band = np.clip(np.log2(1 + usual[4] - usual[0]), 0, 7).astype(int).astype(str)
        return encoded.assign(
            delay_code=rows["delay_code"].fillna(""),
            code_and_naming=rows["delay_code"].fillna("")
            + np.where(features["is_named"], "|1", "|0"),
            base=usual[2],
            spread=2 + usual[2] / 2 + (usual[3] - usual[1]) / 2,
            situation=np.where(usual[2] > 0.5, "delaying ", "harmless ") + band,
        )


def _mean(values: np.ndarray, prior: np.ndarray) -> np.ndarray:
    return prior + shrunk_mean(values - prior[:, None], np.ones_like(values), 2)
