"""Trains that are due, boxes that may miss theirs, and where delay comes from."""

from quayline.report import figures, words
from quayline.report.figures import column
from quayline.report.marts import Marts
from quayline.report.parts import Alert, Card, Section, Table, Tile, card

LATE_MINUTES = 30

_AWAITED = "from fct_train_forecasts where is_current"
_NEXT = f"""
select coalesce(train_id, run_id) as train, station, scheduled_at, expected_at, forecast, p10, p90
{_AWAITED} order by expected_at, run_id
"""
_TIMETABLE = f"""
select coalesce(train_id, run_id) as "Train", station as "Station", scheduled_at as "Scheduled",
    expected_at as "Expected", forecast as "Minutes late", p10 as "p10", p90 as "p90",
    replace(state, '_', ' ') as "State"
{_AWAITED} order by expected_at, run_id
"""
_DUE = f"""
select coalesce(train_id, run_id) as train, forecast, count(*) over () as due,
    count(*) filter (forecast >= {LATE_MINUTES}) over () as late
{_AWAITED} and scheduled_at < as_of() + interval 1 day order by forecast desc
"""
_AT_RISK = "from fct_rail_connections where state = 'waiting' and chance_of_missing >= "
_CONNECTIONS = f"""
select container_number as "Box", owner_text as "Owner", coalesce(train_id, run_id) as "Train",
    coalesce(expected_departure_at, scheduled_departure_at) as "Train leaves",
    likely_release_at as "Likely release", chance_of_missing as "Chance of missing it"
{_AT_RISK} 0.1 order by scheduled_departure_at, chance_of_missing desc, container_number
"""
_MISSING = f"""
select coalesce(train_id, run_id) as train, min(scheduled_departure_at) as at, count(*) as boxes,
    sum(boxes) over () as all_boxes, count(*) over () as trains
{_AT_RISK} {words.LIKELY} and scheduled_departure_at < as_of() + interval 1 day
group by run_id, train_id order by 2
"""
_PUNCTUALITY = """
select date_trunc('week', day)::date as week, avg(is_on_time::int) as everywhere,
    avg(is_on_time::int) filter (is_own_station) as here
from fct_train_stops
where is_on_time is not null
group by week
-- One late train on a Monday morning is not yet a week at 0%.
qualify week < max(week) over () or 2 * count(*) >= median(count(*)) over ()
order by week desc
limit 52
"""
_CAUSES = """
select coalesce(delay_code, 'No code') as label, total_minutes / 60 as hours
from fct_train_delay_causes where total_minutes > 0 order by hours desc limit 8
"""
_STRETCHES = """
select if(from_station = to_station, 'At ' || to_station, from_station || ' to ' || to_station)
    as label, minutes_lost / 60 as hours
from fct_train_delay_gains where minutes_lost > 0 order by hours desc limit 8
"""


def _next_trains(marts: Marts) -> Card:
    rows = marts.rows(_NEXT, 12)
    labels = [f"{words.short(row['train'], 14)}  {row['scheduled_at']:%a %H:%M}" for row in rows]
    texts = [
        f"{row['train']} at {row['station']}\nExpected {words.time(row['expected_at'])}"
        for row in rows
    ]
    chart = figures.ranges(labels, rows, "forecast", texts, "Minutes late") if rows else None
    return card("Next trains", "Each with its scheduled time, expected delay and range.", chart)


def _punctuality(marts: Marts) -> Card:
    rows = marts.rows(_PUNCTUALITY)
    series = [("Own station", "here", figures.BLUE), ("All stops", "everywhere", figures.GREY)]
    lines = [
        figures.line(label, column(rows, "week"), column(rows, name), colour)
        for label, name, colour in series
        if any(row[name] is not None for row in rows)
    ]
    chart = figures.over_time(lines, "On time", ".0%", 372, showlegend=True) if lines else None
    return card("Punctuality", "The share of each week's reported stops that were on time.", chart)


def _hours_lost(marts: Marts, title: str, note: str, sql: str) -> Card:
    rows = marts.rows(sql)
    hours = column(rows, "hours")
    texts = [words.number(value, ",.0f" if value >= 10 else ".1f", " h") for value in hours]
    chart = figures.ranking(column(rows, "label"), hours, texts, "Hours") if rows else None
    return card(title, note, chart)


def section(marts: Marts) -> Section:
    alerts, glance = [], []
    if due := marts.rows(_DUE, 3):
        late = due[0]["late"]
        note = f"{late or 'none'} over {LATE_MINUTES} min late"
        glance.append(Tile("Trains in 24 h", words.number(due[0]["due"]), note))
        if late:
            names = (f"{row['train']} ({row['forecast']:,.0f} min)" for row in due[:late])
            headline = f"{words.count(late, 'train')} expected over {LATE_MINUTES} minutes late"
            alerts.append(Alert(headline, words.some(names, late)))
    if trains := marts.rows(_MISSING, 3):
        boxes = words.count(trains[0]["all_boxes"], "box", "boxes")
        loads = (f"{row['boxes']:,} for {row['train']} ({row['at']:%a %H:%M})" for row in trains)
        detail = f"Not released yet: {words.some(loads, trains[0]['trains'])}"
        alerts.append(Alert(f"{boxes} likely to miss a train in 24 hours", detail, is_urgent=True))
    chances = {"Chance of missing it": words.CHANCE}
    risks = Table("connections", "fct_rail_connections", marts.excerpt(_CONNECTIONS), chances)
    note = "Boxes with a chance of 10% or more of not being released before their train leaves."
    minutes = dict.fromkeys(["Minutes late", "p10", "p90"], ",.0f")
    timetable = Table("trains", "fct_train_forecasts", marts.excerpt(_TIMETABLE), minutes)
    return Section(
        "Trains",
        [
            _next_trains(marts),
            _punctuality(marts),
            card("Connections at risk", note, risks, is_wide=True),
            card("Trains awaited", "", timetable, is_wide=True),
            _hours_lost(marts, "Delay by cause", "Over all incidents on record.", _CAUSES),
            _hours_lost(marts, "Where delay is gained", "Over all runs on record.", _STRETCHES),
        ],
        {
            ("train_stops",): "trains' expected delays, punctuality and boxes' connections",
            ("train_incidents",): "delay by cause",
        },
        alerts,
        glance,
    )
