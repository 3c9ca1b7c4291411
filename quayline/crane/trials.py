"""Runs the anti-sway trials when their settings have changed."""

from dataclasses import dataclass

import pandas as pd

from models.crane.antisway.simulation import Rig
from models.crane.antisway.trials import REVISION, TUNED, run_trials, trial_moves
from quayline.datasets.crane import CRANE_TRIALS
from quayline.digests import digest
from quayline.lake import Lake
from quayline.site import Site

PART = "trials"


@dataclass(frozen=True)
class Trials:
    summary: str
    rows: pd.DataFrame


def keep_trials(site: Site, *, only_if_due: bool) -> Trials:
    lake, settings = Lake(site), site.settings.crane
    has_samples = lake.features_file("crane_features").metadata.num_rows > 0
    if not (has_samples if settings.trials is None else settings.trials):
        lake.remove(CRANE_TRIALS, PART)
        why = "there are no crane samples" if settings.trials is None else "they are turned off"
        return Trials(f"No trials: {why}.", pd.DataFrame())

    given = settings.model_dump_json(exclude={"trials", "table_points"})
    mark = digest(REVISION, given, TUNED.read_bytes())
    kept = lake.read(CRANE_TRIALS, [PART])
    if only_if_due and set(kept["settings_digest"]) == {mark}:
        return Trials("Not due: the trials' settings have not changed.", kept)

    moves = trial_moves(
        settings.trial_moves_m,
        settings.trial_ropes_m,
        settings.trial_rope_errors,
        settings.trial_swing_deg,
        settings.trial_gust_m_s,
    )
    rig = Rig(
        settings.trolley_speed_m_s,
        settings.trolley_acceleration_m_s2,
        angle_noise_deg=settings.angle_noise_deg,
    )
    rows = run_trials(moves, rig, settings.trial_seconds).assign(settings_digest=mark)
    lake.write(CRANE_TRIALS, PART, rows)
    return Trials(f"{len(rows):,} simulated trials.", rows)
