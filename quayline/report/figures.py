"""The shapes that several sections draw, as Plotly's plain figures."""

from collections.abc import Sequence
from typing import Any

from quayline.report.marts import Row
from quayline.report.parts import Chart
from quayline.report.words import short

Trace = dict[str, Any]

# Blue is ours or expected, grey a baseline or the past, and amber a risk.
INK, BLUE, SKY, GREY, MIST = "#16293d", "#1f63a8", "#a9cdee", "#8795a4", "#d3dae2"
AMBER, TEAL, PLUM, RUST = "#e9a23b", "#1b9a8a", "#9a5fa8", "#c8502d"
BAND = "rgba(31, 99, 168, 0.13)"


def column(rows: Sequence[Row], name: str) -> list[Any]:
    return [row[name] for row in rows]


def axis(title: str = "", **options: Any) -> dict[str, Any]:
    return {"title": {"text": title}, **options}


def hovering(texts: Sequence[str]) -> Trace:
    return {"hovertext": list(texts), "hoverinfo": "text"}


def line(name: str, x: list[Any], y: list[Any], colour: str = BLUE, **style: Any) -> Trace:
    return {
        "name": name,
        "x": x,
        "y": y,
        "mode": "lines+markers" if len(x) <= 40 else "lines",
        "line": {"color": colour, "width": 2, **style},
        "marker": {"size": 5},
    }


def band(name: str, x: list[Any], low: list[Any], high: list[Any]) -> list[Trace]:
    if all(value is None for value in low):
        return []
    edge = {"x": x, "mode": "lines", "line": {"width": 0}, "hoverinfo": "skip"}
    return [
        edge | {"y": low, "showlegend": False},
        edge | {"y": high, "name": name, "fill": "tonexty", "fillcolor": BAND},
    ]


def whiskers(rows: Sequence[Row], middle: str, low: str, high: str) -> dict[str, Any]:
    def gaps(start: str, end: str) -> list[float | None]:
        return [None if None in (r[start], r[end]) else round(r[end] - r[start], 4) for r in rows]

    style = {"color": INK, "thickness": 1, "width": 3}
    return {"array": gaps(middle, high), "arrayminus": gaps(low, middle), **style}


def over_time(
    traces: list[Trace], unit: str, form: str = ",.1f", height: int = 280, **options: Any
) -> Chart:
    """Series against dates, with every series' value in one hover."""
    values = axis(
        unit, hoverformat=form, rangemode="tozero", tickformat="~%" if "%" in form else ""
    )
    dates = {"type": "date", "showgrid": False, **options.pop("xaxis", {})}
    layout = {"xaxis": dates, "yaxis": values, "hovermode": "x unified", **options}
    return Chart(traces, layout, height)


def listed(labels: Sequence[str]) -> dict[str, Any]:
    """An axis with a row for each label, from the top. Equal labels keep rows of their own."""
    return {
        "tickvals": list(range(len(labels))),
        "ticktext": [short(label) for label in labels],
        "range": [len(labels) - 0.4, -0.6],
        "showgrid": False,
    }


def ranking(
    labels: Sequence[str],
    values: Sequence[float | None],
    texts: Sequence[str],
    unit: str,
    colours: Sequence[str] | str = BLUE,
    least_height: int = 280,
) -> Chart:
    """A bar for each label, with its text at the end."""
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": list(values),
        "y": list(range(len(labels))),
        "width": min(0.62, 0.16 * len(labels)),
        "text": list(texts),
        "textposition": "outside",
        "cliponaxis": False,
        "marker": {"color": colours},
        **hovering([f"{label}\n{text}" for label, text in zip(labels, texts, strict=True)]),
    }
    known = [0, *filter(None, values)]
    longest = max((len(t) for t, value in zip(texts, values, strict=True) if value), default=0)
    layout = {
        "xaxis": axis(
            unit, range=[min(known), max(known) or 1], showticklabels=False, showgrid=False
        ),
        "yaxis": listed(labels),
        "margin": {"r": 10 + 7 * longest},
        "showlegend": False,
    }
    return Chart([bars], layout, max(least_height, 60 + 26 * len(labels)))


def ranges(
    labels: Sequence[str], rows: Sequence[Row], middle: str, texts: Sequence[str], unit: str
) -> Chart:
    """A dot for each label, on a bar from its row's p10 to its p90."""
    dots = {
        "x": column(rows, middle),
        "y": list(range(len(labels))),
        "mode": "markers",
        "marker": {"color": BLUE, "size": 10},
        "error_x": whiskers(rows, middle, "p10", "p90")
        | {"color": SKY, "thickness": 6, "width": 0},
        **hovering(texts),
    }
    values = axis(unit, rangemode="tozero", zeroline=True, zerolinecolor=GREY)
    layout = {"xaxis": values, "yaxis": listed(labels), "showlegend": False}
    return Chart([dots], layout, max(280, 60 + 26 * len(labels)))
