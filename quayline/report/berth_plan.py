"""A terminal's calls as bars on their berths, with the range of each likely departure."""

import re
from datetime import datetime, timedelta
from typing import Any

from quayline.report import figures, words
from quayline.report.figures import Trace, column
from quayline.report.marts import Row, grouped
from quayline.report.parts import Chart

DAY = timedelta(days=1)
LANE_PIXELS = 44
KINDS = {
    "departed": ("Departed", figures.MIST, figures.INK),
    "at_berth": ("At berth", figures.BLUE, "white"),
    "planned": ("Planned", figures.SKY, figures.INK),
    "at_risk": ("Likely to overrun", figures.AMBER, figures.INK),
}
# A ship's range runs under its bar, at one of two depths so that neighbours' ranges stay apart.
_DEPTHS = 0.34, 0.45


def _in_quay_order(berth: str | None) -> tuple[bool, str]:
    """B2 comes before B10, and calls with no berth last."""
    return berth is None, re.sub(r"\d+", lambda digits: digits[0].zfill(8), berth or "")


def _lay_out(calls: list[Row]) -> dict[str | None, range]:
    """Give each call a lane that is free at its start. Return each berth's lanes."""
    lanes: dict[str | None, range] = {}
    by_berth, first = grouped(calls, "berth"), 0
    for berth in sorted(by_berth, key=_in_quay_order):
        free_at: list[datetime] = []
        for turn, call in enumerate(sorted(by_berth[berth], key=lambda call: call["starts_at"])):
            # Medians of back-to-back calls overlap a little without the ships doing so.
            ready = call["starts_at"] + timedelta(hours=1)
            lane = next((n for n, at in enumerate(free_at) if at <= ready), len(free_at))
            free_at[lane : lane + 1] = [call["ends_at"]]
            call["lane"], call["under"] = first + lane, first + lane + _DEPTHS[turn % 2]
        lanes[berth] = range(first, first + len(free_at))
        first += len(free_at)
    return lanes


def _describe(call: Row) -> str:
    is_over = call["kind"] == "departed"
    lines = [
        words.short(call["ship"], 40),
        f"Berthing: {words.time(call['starts_at'])}",
        f"{'Departed' if is_over else 'Likely departure'}: {words.time(call['leaves_at'])}",
    ]
    if call["p10_at"]:
        lines.append(f"Range: {words.time(call['p10_at'])} to {words.time(call['p90_at'])}")
    if call["planned_end_at"]:
        lines.append(f"Planned departure: {words.time(call['planned_end_at'])}")
    if call["chance"]:
        lines.append(f"Chance of overrun: {words.number(call['chance'], words.CHANCE)}")
    return "\n".join(lines)


def _bars(calls: list[Row], name: str, colour: str, ink: str) -> Trace:
    return {
        "legendgroup": name,
        "type": "bar",
        "orientation": "h",
        "name": name,
        "base": column(calls, "starts_at"),
        # Times of one zone subtract as its clocks do, which is what the axis shows.
        "x": [(call["ends_at"] - call["starts_at"]) // timedelta(milliseconds=1) for call in calls],
        "y": column(calls, "lane"),
        "width": 0.52,
        "marker": {"color": colour, "cornerradius": 4, "line": {"color": "white", "width": 1}},
        "text": [words.short(call["ship"], 18) for call in calls],
        "textposition": "inside",
        # The name goes at the end that is nearer to now, since the other may be out of view.
        "insidetextanchor": "end" if calls[0]["has_berthed"] else "start",
        "textangle": 0,
        "textfont": {"color": ink, "size": 11},
        **figures.hovering([_describe(call) for call in calls]),
    }


def _marks(calls: list[Row]) -> list[Trace]:
    ranged = [call for call in calls if call["p10_at"]]
    planned = [call for call in calls if call["planned_end_at"] and call["kind"] != "departed"]
    ranges = {
        "name": "Range of departure",
        "x": [at for call in ranged for at in (call["p10_at"], call["p90_at"], None)],
        "y": [call["under"] for call in ranged for _ in range(3)],
        "mode": "lines",
        "line": {"color": figures.INK, "width": 2},
    }
    plans = {
        "name": "Planned departure",
        "x": column(planned, "planned_end_at"),
        "y": [call["under"] for call in planned],
        "mode": "markers",
        "marker": {"symbol": "diamond", "size": 7, "color": "white", "line": {"width": 1.2}},
    }
    return [trace | {"hoverinfo": "skip"} for trace in (ranges, plans) if trace["x"]]


def _span_buttons(spans: dict[str, list[datetime]]) -> dict[str, Any]:
    buttons = [
        {"label": label, "method": "relayout", "args": [{"xaxis.range": span}]}
        for label, span in spans.items()
    ]
    place = {"x": 0, "xanchor": "left", "y": 0, "yanchor": "top", "pad": {"t": 10}}
    style = {"type": "buttons", "direction": "right", "bordercolor": figures.MIST}
    return {"buttons": buttons, **style, **place}


def berth_plan(calls: list[Row], now: datetime | None) -> Chart:
    """Draw the days round ``now`` or, without it, the week in which the calls end."""
    lanes = _lay_out(calls)
    count = sum(map(len, lanes.values()))
    by_kind = grouped(calls, "kind")
    bars = [
        _bars(alike, *style) | {"showlegend": not number}
        for kind, style in KINDS.items()
        for number, alike in enumerate(grouped(by_kind.get(kind, []), "has_berthed").values())
    ]
    across = {"xref": "paper", "x0": 0, "x1": 1, "layer": "below", "line": {"width": 0}}
    shapes = [
        across | {"y0": own.start - 0.4, "y1": own.stop - 0.4, "fillcolor": "#f4f6f9"}
        for own in list(lanes.values())[::2]
    ]
    end = max(column(calls, "ends_at"))
    spans = {"Last 4 days": [end - 4 * DAY, end], "Last week": [end - 7 * DAY, end]}
    if now:
        spans = {
            "3 days ahead": [now - DAY / 2, now + 3 * DAY],
            "Week ahead": [now - DAY / 2, now + 7 * DAY],
            "Past 3 days": [now - 3 * DAY, now + DAY / 2],
        }
        upright = {"type": "line", "yref": "paper", "y0": 0, "y1": 1, "x0": now, "x1": now}
        shapes.append(upright | {"line": {"color": figures.RUST, "width": 1.5}})
    layout = {
        "xaxis": {
            "type": "date",
            "side": "top",
            "range": next(iter(spans.values())),
            "tickformat": "%a %-d %b",
            "dtick": 86_400_000,
            "ticklabelmode": "period",
            "showgrid": True,
            "gridcolor": figures.MIST,
            "minor": {"dtick": 21_600_000, "showgrid": True, "gridcolor": "#e9edf2"},
        },
        "yaxis": {
            "tickvals": [(own.start + own.stop - 1) / 2 for own in lanes.values()],
            "ticktext": [words.short(berth or "No berth", 14) for berth in lanes],
            "range": [count - 0.4, -0.4],
            "showgrid": False,
        },
        "barmode": "overlay",
        "uniformtext": {"minsize": 9, "mode": "hide"},
        "shapes": shapes,
        "showlegend": True,
        "legend": {"yref": "container", "y": 1, "yanchor": "top"},
        "updatemenus": [_span_buttons(spans)],
    }
    return Chart([*bars, *_marks(calls)], layout, 110 + LANE_PIXELS * min(count, 40), 900)
