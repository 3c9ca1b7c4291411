"""Small pictures for the Dagster and MLflow UIs."""

from __future__ import annotations

import io
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SERVED, OTHER = "#1f6f8b", "#b8c4c9"
MOST_DRAWN = 2_000


def new_figure(height: float, title: str, is_simulated: bool) -> Figure:
    # A bare Figure needs no screen and leaves no global state behind.
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, height), layout="constrained")
    figure.suptitle(f"{title} (simulated data)" if is_simulated else title)
    return figure


def as_png(figure: Figure) -> bytes:
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=80)
    return buffer.getvalue()


def backtest_png(backtest: pd.DataFrame, *, is_simulated: bool) -> bytes:
    """Draw, for each target, every method's error and the served one's forecasts."""
    targets = backtest.groupby("target", sort=False)
    figure = new_figure(0.4 + 2.8 * len(targets), "Test period", is_simulated)
    for (target, rows), (bars, dots) in zip(
        targets, figure.subplots(len(targets), 2, squeeze=False), strict=True
    ):
        served = rows[rows["is_served"]]
        winner = served["method"].iloc[0]
        errors = (rows["forecast"] - rows["actual"]).abs().groupby(rows["method"]).mean()
        errors = errors.sort_values(ascending=False)
        colours = np.where(errors.index == winner, SERVED, OTHER)
        bars.bar_label(bars.barh(errors.index, errors, color=colours), fmt=" %.2f")
        bars.set(xlabel=f"mean absolute error, {target}", xmargin=0.15)
        limits = (min(0, served["actual"].quantile(0.002)), served["actual"].quantile(0.998))
        dots.plot(limits, limits, color=OTHER, zorder=0)
        dots.scatter(served["forecast"], served["actual"], s=4, alpha=0.3, color=SERVED)
        dots.set(
            xlabel=f"forecast of {winner}", ylabel=f"actual {target}", xlim=limits, ylim=limits
        )
    return as_png(figure)


def forecasts_png(forecasts: pd.DataFrame, *, is_simulated: bool) -> bytes:
    """Draw the first target's forecasts with their ranges, in order of size."""
    target = forecasts["target"].iloc[0]
    rows = forecasts[forecasts["target"] == target].sort_values("forecast")
    rows = rows[:: 1 + len(rows) // MOST_DRAWN]
    figure = new_figure(3.2, "Forecasts issued, with p10 to p90", is_simulated)
    axes, places = figure.subplots(), 1 + np.arange(len(rows))
    axes.vlines(places, rows["p10"], rows["p90"], color=OTHER)
    axes.plot(places, rows["forecast"], ".", color=SERVED)
    axes.set(xlabel="in order of forecast", ylabel=target)
    axes.set_ylim(bottom=None if (rows["p10"] < 0).any() else 0)
    return as_png(figure)
