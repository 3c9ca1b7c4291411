"""The response surfaces, drawn for the Dagster and MLflow UIs."""

from collections.abc import Mapping
from itertools import islice

import pandas as pd

from models.crane.controller import Controller
from quayline.plots import as_png, new_figure

MOST_DRAWN = 6
_POINTS = 40
_MOST_DOTS = 300


def surfaces_png(
    cranes: Mapping[str, tuple[Controller, pd.DataFrame]], *, is_simulated: bool
) -> bytes:
    """Draw each rule base's power, with its samples on top in the same colours."""
    drawn = list(islice(cranes.items(), MOST_DRAWN))
    rows, columns = (len(drawn) + 1) // 2, min(2, len(drawn))
    figure = new_figure(0.4 + 3 * rows, "The rules' power, and the samples", is_simulated)
    for place, (title, (controller, samples)) in enumerate(drawn, 1):
        axes, rules = figure.add_subplot(rows, columns, place), controller.rules
        speeds, angles = rules.first.grid(_POINTS), rules.second.grid(_POINTS)
        low, high = controller.powers
        mesh = axes.pcolormesh(speeds, angles, rules(speeds, angles[:, None]), vmin=low, vmax=high)
        dots = samples.sample(min(len(samples), _MOST_DOTS), random_state=0)
        axes.scatter(
            "speed", "angle", 16, "power", data=dots, vmin=low, vmax=high, edgecolors="white"
        )
        axes.set(title=title, xlabel="speed", ylabel="angle")
        figure.colorbar(mesh)
    return as_png(figure)
