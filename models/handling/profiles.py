"""The paper's k-means profile of calls. It describes finished calls, and forecasts nothing."""

import numpy as np
import pandas as pd

from models.handling.calls import volumes

PROFILES = 5
FEWEST_CALLS = 50


def profile_calls(calls: pd.DataFrame) -> pd.Series:
    """Return the profile of each finished call, from 1 (the shortest stays) to 5.

    The variables are the paper's, less its codes for route and company, which are not distances.
    """
    finished = calls.dropna(subset=["berth_hours", "handling_hours"], how="all")
    if len(finished) < FEWEST_CALLS:
        return pd.Series(dtype=int)

    from sklearn.cluster import KMeans

    hours = finished["handling_hours"].fillna(finished["berth_hours"])
    moves = volumes(finished)["moves"]
    columns = ["length_m", "berth_hours", "handling_hours", "crane_hours", "teu", "hatch_covers"]
    variables = (
        finished[columns]
        .astype(float)
        .assign(moves=moves, vessel_rate=moves / hours, crane_rate=moves / finished["crane_hours"])
    )
    # In logs, or a handful of giant calls would take profiles to themselves.
    logs = np.log1p(variables.loc[:, variables.notna().mean() >= 0.5])
    scaled = (
        ((logs - logs.mean()) / logs.std())
        .fillna(0)
        .reindex(columns=variables.columns, fill_value=0)
    )
    count = min(PROFILES, len(scaled.drop_duplicates()))
    clusters = KMeans(count, n_init=4, random_state=0).fit_predict(scaled)
    ranks = hours.groupby(clusters).mean().rank(method="first").astype(int)
    return pd.Series(ranks[clusters].to_numpy(), finished.index)
