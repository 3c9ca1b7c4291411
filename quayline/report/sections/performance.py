"""The trade's key figures, by month and by day."""

from functools import partial
from itertools import dropwhile

from quayline.report import figures, words
from quayline.report.figures import BLUE, GREY, INK, SKY, TEAL, column
from quayline.report.marts import Marts, Row
from quayline.report.parts import Card, Section, Table, Tile, card

# A figure's name, format and unit.
KPIS = {
    "calls": ("Calls", ",.0f", ""),
    "moves": ("Moves", ",.0f", ""),
    "berth_moves_per_hour": ("Berth productivity", ",.1f", "moves/h"),
    "gross_crane_moves_per_hour": ("Gross crane rate", ",.1f", "moves/h"),
    "crane_intensity": ("Crane intensity", ".2f", "cranes"),
    "berth_occupancy": ("Berth occupancy", ".0%", ""),
    "yard_occupancy": ("Yard occupancy", ".0%", ""),
    "dwell_p50_hours": ("Median dwell", ",.0f", "h"),
    "train_on_time_share": ("Trains on time", ".0%", ""),
    "co2_kg_per_box": ("CO₂ a box", ",.1f", "kg"),
}
# A chart's title, unit and format, and its lines.
CHARTS = {
    ("Productivity", "Moves an hour", ",.1f"): [
        ("Vessel rate", "vessel_moves_per_hour", SKY),
        ("Berth productivity", "berth_moves_per_hour", BLUE),
        ("Gross crane rate", "gross_crane_moves_per_hour", INK),
    ],
    ("Occupancy", "Share in use", ".0%"): [
        ("Berths", "berth_occupancy", BLUE),
        ("Yard, by full imports", "yard_occupancy", TEAL),
    ],
    ("A call's hours", "Mean hours", ",.1f"): [
        ("At berth", "mean_berth_hours", BLUE),
        ("Idle at berth", "mean_idle_hours", GREY),
        ("At anchor", "mean_wait_hours", figures.AMBER),
    ],
    ("Import dwell", "Hours", ",.0f"): [
        ("Median", "dwell_p50_hours", BLUE),
        ("p75", "dwell_p75_hours", SKY),
        ("p90", "dwell_p90_hours", GREY),
    ],
}


def _tiles(month: Row, before: Row | None) -> list[Tile]:
    return [
        Tile(
            label,
            words.number(month[name], form),
            f"{words.number(before[name], form)} in {before['month']:%B}"
            if before and before[name] is not None
            else "",
            unit,
        )
        for name, (label, form, unit) in KPIS.items()
        if month[name] is not None
    ]


def _has_none_of(series: list[tuple[str, str, str]], row: Row) -> bool:
    return all(row[figure] is None for _, figure, _ in series)


def _charts(months: list[Row], days: list[Row]) -> list[Card]:
    cards = []
    for (title, unit, form), series in CHARTS.items():
        views = {}
        for name, period, periods in (("By month", "month", months), ("By day", "day", days)):
            rows = list(dropwhile(partial(_has_none_of, series), reversed(periods)))
            # A line through fewer points than this shows nothing.
            lines = [
                figures.line(label, column(rows, period), column(rows, figure), colour)
                for label, figure, colour in series
                if sum(row[figure] is not None for row in rows) >= 3
            ]
            if lines:
                dates = {"hoverformat": "%B %Y"} if period == "month" else {}
                views[name] = [figures.over_time(lines, unit, form, xaxis=dates, showlegend=True)]
        cards.append(Card(title, "", views))
    return cards


def section(marts: Marts) -> Section:
    months = marts.rows("from fct_kpis_monthly where is_complete order by month desc limit 36")
    days = marts.rows("from fct_kpis_daily where is_complete order by day desc limit 90")
    headings = {
        name: f"{label}, {unit}" if unit else label for name, (label, _, unit) in KPIS.items()
    }
    named = ", ".join(f'{name} as "{heading}"' for name, heading in headings.items())
    table = Table(
        "monthly_figures",
        "fct_kpis_monthly",
        marts.excerpt(
            f"""select strftime(month, '%b %Y') || if(is_complete, '', ' so far') as "Month",
            {named} from fct_kpis_monthly order by fct_kpis_monthly.month desc"""
        ),
        {headings[name]: form for name, (_, form, _) in KPIS.items()},
    )
    return Section(
        "Performance",
        [*_charts(months, days), card("Month by month", "", table, is_wide=True)],
        {
            ("vessel_calls",): "berth productivity and occupancy",
            ("crane_moves",): "work times and crane rates, where the log has none",
        },
        tiles=_tiles(months[0], months[1] if months[1:] else None) if months else [],
        note=f"{months[0]['month']:%B %Y}, the latest month on record that has ended."
        if months
        else "",
    )
