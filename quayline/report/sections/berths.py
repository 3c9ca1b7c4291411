"""The berth plan, ships that may overrun, and where a finished call's time went."""

from quayline.report import figures, words
from quayline.report.berth_plan import berth_plan
from quayline.report.figures import axis, column
from quayline.report.marts import Marts
from quayline.report.parts import Alert, Card, Chart, Section, Table, Tile, card
from quayline.report.words import LIKELY

MOST_TERMINALS = 16
MOST_CALLS = 2_400

_SHIP = "coalesce(vessel_name, call_id)"
_BERTH = "if(count(distinct terminal) over () > 1, concat_ws(' ', terminal, berth), berth)"
_STARTS = "coalesce(berthed_at, likely_berthing_at, planned_berthing_at)"
# Without an open call the plan shows the log's last week, whenever that was.
_PLANNED = f"""
create temp table planned_calls as
with calls as (
    select terminal, berth, {_SHIP} as ship, {_STARTS} as starts_at,
        if(chance_of_overrun >= {LIKELY}, 'at_risk', state) as kind,
        state = 'at_berth' as has_berthed,
        likely_departure_at as leaves_at, planned_unberthing_at as planned_end_at,
        departure_p10_at as p10_at, departure_p90_at as p90_at, chance_of_overrun as chance
    from fct_berth_outlook
    where starts_at < as_of() + interval 7 days
    union all by name
    select terminal, berth, {_SHIP} as ship, berthed_at as starts_at, state as kind,
        true as has_berthed, unberthed_at as leaves_at, planned_unberthing_at as planned_end_at
    from fct_vessel_calls
    where state = 'departed' and berthed_at is not null and unberthed_at is not null
),
latest as (
    select if(bool_or(kind != 'departed'), as_of() - interval 3 days,
        max(leaves_at) - interval 7 days) as since
    from calls
)
select calls.*, dense_rank() over (order by terminal) as terminal_number,
    greatest(coalesce(leaves_at, planned_end_at), starts_at + interval 1 hour,
        if(kind = 'at_berth', as_of(), null)) as ends_at
from calls, latest
where kind != 'departed' or leaves_at > since
"""
_TERMINALS = f"""
select terminal_number, terminal, bool_or(kind != 'departed') as is_open,
    count(*) over () as terminals
from planned_calls group by terminal_number, terminal
order by is_open desc, terminal limit {MOST_TERMINALS}
"""
_OUTLOOK = f"""
select {_SHIP} as "Ship",
    {_BERTH} as "Berth",
    replace(state, '_', ' ') as "State", {_STARTS} as "Berthing",
    planned_unberthing_at as "Planned departure", likely_departure_at as "Likely departure",
    departure_p90_at as "Late case (p90)", next_vessel_name as "Next ship",
    chance_of_overrun as "Chance of overrun"
from fct_berth_outlook
order by "Berthing", call_id
"""
_NOW = f"""
select (select count(*) from fct_vessel_calls) as ever,
    count(*) filter (state = 'at_berth') as at_berth,
    count(*) filter (state = 'at_berth' and likely_departure_at < as_of() + interval 1 day)
        as leaving,
    count(likely_departure_at) as forecasts,
    count(*) filter (is_due) as due, sum(moves) filter (is_due) as moves
from (
    select *, state = 'planned' and {_STARTS} < as_of() + interval 1 day as is_due
    from fct_berth_outlook left join (select call_id, moves from fct_vessel_calls) using (call_id)
)
"""
_OVERRUNS = f"""
select {_SHIP} as ship, concat_ws(' ', terminal, berth) as place, chance_of_overrun as chance,
    coalesce(next_vessel_name, next_call_id) as next_ship, next_window_at, likely_departure_at,
    count(*) over () as ships
from fct_berth_outlook
where chance_of_overrun >= {LIKELY} and next_window_at < as_of() + interval 36 hours
order by slack_hours, call_id
"""
_FINISHED = f"""
select {_SHIP} as "Ship", {_BERTH} as "Berth", unberthed_at as "Left", moves as "Moves",
    wait_hours as "At anchor, h", berth_hours as "At berth, h", idle_hours as "Idle at berth, h",
    co2_kg / 1000 as "CO₂, t", co2_kg_per_box as "CO₂ a box, kg", disagreement as "Log and AIS"
from fct_call_timelines
where unberthed_at > (select max(unberthed_at) - interval 7 days from fct_call_timelines)
order by unberthed_at desc, call_id
"""
_TIMELINES = f"""
select {_SHIP} as ship, wait_hours, idle_before_work_hours, handling_hours, idle_after_work_hours
from fct_call_timelines
where idle_hours is not null
order by unberthed_at desc, call_id
limit 10
"""
_DISAGREEING = f"""
select {_SHIP} as ship, count(*) over () as ships
from fct_call_timelines
where warning_sources_disagree and coalesce(unberthed_at, as_of()) > as_of() - interval 2 days
order by berthed_at desc
"""
_STAGES = {
    "wait_hours": ("At anchor", figures.AMBER),
    "idle_before_work_hours": ("Before work", figures.MIST),
    "handling_hours": ("Work", figures.BLUE),
    "idle_after_work_hours": ("After work", figures.GREY),
}


def _plan(marts: Marts) -> Card:
    marts.connection.execute(_PLANNED)
    terminals, views = marts.rows(_TERMINALS), {}
    for terminal in terminals:
        calls = marts.rows(
            f"""from planned_calls where terminal_number = {terminal["terminal_number"]}
            order by abs(epoch(starts_at) - epoch(as_of()))""",
            MOST_CALLS // max(len(terminals), 4),
        )
        name = words.short(terminal["terminal"] or "No terminal", 60) if terminals[1:] else ""
        views[name] = [berth_plan(calls, marts.as_of if terminals[0]["is_open"] else None)]
    note = "Each bar runs from berthing to the likely departure. The red line is now."
    if terminals and not terminals[0]["is_open"]:
        last = marts.one("select max(ends_at) as at from planned_calls")["at"]
        note = f"No ship is at berth or due. These are the log's last days, to {words.day(last)}."
    if terminals and (others := terminals[0]["terminals"] - len(terminals)):
        note += f" It leaves out {words.count(others, 'terminal')}."
    return Card("Berth plan", note, views, is_wide=True)


def _timelines(marts: Marts) -> Card:
    rows = marts.rows(_TIMELINES)
    bars = [
        {"type": "bar", "orientation": "h", "name": name, "marker": {"color": colour}}
        | {"x": column(rows, stage), "width": 0.62, "hoverinfo": "x+name"}
        for stage, (name, colour) in _STAGES.items()
        if any(column(rows, stage))
    ]
    layout = {
        "xaxis": axis("Hours", hoverformat=".1f"),
        "yaxis": figures.listed(column(rows, "ship")),
        "barmode": "stack",
    }
    finished = Table("finished_calls", "fct_call_timelines", marts.excerpt(_FINISHED))
    chart = Chart(bars, layout, 340) if bars else None
    return card("Latest departures", "Where the time went.", chart, finished, is_wide=True)


def _alerts(marts: Marts) -> list[Alert]:
    overruns = marts.rows(_OVERRUNS, 3)
    alerts = [
        Alert(
            f"{row['ship']} may hold up {row['next_ship']} at {row['place']}",
            f"The chance is {words.number(row['chance'], words.CHANCE)}. "
            f"The next window opens {words.time(row['next_window_at'])}, "
            f"and the likely departure is {words.time(row['likely_departure_at'])}.",
            is_urgent=True,
        )
        for row in overruns
    ]
    if others := overruns and overruns[0]["ships"] - len(overruns):
        headline = f"{words.count(others, 'other ship')} likely to overrun within 36 hours"
        alerts.append(Alert(headline, "They are amber in the berth plan."))
    if calls := marts.rows(_DISAGREEING, 3):
        total = calls[0]["ships"]
        headline = f"The log and AIS disagree on {words.count(total, 'recent call')}"
        alerts.append(Alert(headline, words.some(column(calls, "ship"), total)))
    return alerts


def section(marts: Marts) -> Section:
    now = marts.one(_NOW)
    leaving = f"{now['leaving']:,} to leave in 24 h" if now["forecasts"] else ""
    moves = f"{now['moves']:,} moves" if now["moves"] else ""
    glance = [
        Tile("Ships at berth", words.number(now["at_berth"]), leaving),
        Tile("Ships due in 24 h", words.number(now["due"]), moves),
    ]
    chances = {"Chance of overrun": words.CHANCE}
    outlook = Table("berth_outlook", "fct_berth_outlook", marts.excerpt(_OUTLOOK), chances)
    note = "A ship overruns if it is still there when the next one's window opens."
    return Section(
        "Berths",
        [_plan(marts), card("Berth outlook", note, outlook, is_wide=True), _timelines(marts)],
        {("vessel_calls",): "the berth plan, with each ship's likely departure"},
        _alerts(marts),
        glance if now["ever"] else [],
    )
