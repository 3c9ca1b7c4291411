"""The paper's picture: ships' tracks, coloured by pattern."""

import numpy as np
import pandas as pd

from models.navigation.patterns import NAMES
from quayline.plots import as_png, new_figure

MOST_DOTS = 5_000


def patterns_png(states: pd.DataFrame, *, is_simulated: bool) -> bytes:
    figure = new_figure(6, "Where the CRBM finds each pattern", is_simulated)
    axes = figure.subplots()
    # Ships at rest are drawn last, or the passing ones would hide them.
    for colour, name in reversed(list(enumerate(NAMES))):
        own = states[states["crbm_pattern"] == name]
        if len(own):
            own = own[:: 1 + len(own) // MOST_DOTS]
            axes.scatter(own["longitude"], own["latitude"], s=3, color=f"C{colour}", label=name)
    axes.set_aspect(1 / np.cos(np.radians(states["latitude"].median())), "datalim")
    axes.set(xlabel="longitude", ylabel="latitude")
    axes.legend(markerscale=4, loc="upper right")
    return as_png(figure)
