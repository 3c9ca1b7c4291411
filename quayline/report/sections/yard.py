"""The yard's week ahead, boxes near the end of free time, and what stacking by forecast saves."""

from quayline.report import figures, words
from quayline.report.figures import axis, column
from quayline.report.marts import Marts, Row, grouped
from quayline.report.parts import Alert, Block, Card, Chart, Section, Table, Text, Tile, card

# Above this, a yard spends much of its effort on moving boxes out of the way.
CROWDED = 0.8
STRATEGIES = {
    "quayline": ("Quayline", figures.BLUE, "solid"),
    "levelling": ("Lowest stack", figures.INK, "solid"),
    "paper": ("Paper's rule", figures.AMBER, "solid"),
    "random": ("Random", figures.GREY, "solid"),
    "best_fit_true_dwell": ("With hindsight", figures.GREY, "dot"),
}
SCENARIOS = {"night_old": "Nightly forecasts", "base": "Instant forecasts"}

_SIMULATIONS = """
select scenario, strategy, occupancy, relocations_per_pickup as mean, saving_on_levelling,
    relocations_per_pickup_low as low, relocations_per_pickup_high as high
from fct_yard_simulations
order by occupancy
"""
_CARGO = """
select coalesce(title, code) as title, boxes, median_hours / 24 as median,
    p10_hours / 24 as p10, p90_hours / 24 as p90
from fct_dwell_by_class
where kind = 'cargo' and level = 1 and owner_size = 'all' and code is not null and boxes > 0
order by boxes desc
limit 10
"""
_ADVICE = """
select container_number as "Box", expected_in_at as "Ship berths", area as "Area",
    class_name as "Leaves in", block as "Block", bay as "Bay", row as "Row", tier as "Tier",
    no_slot_reason as "No slot because"
from fct_stack_advice
where block is not null or no_slot_reason is not null
order by sequence, expected_in_at, container_number
"""
_FREE_TIME = """
select coalesce(owner, 'Not named') as "Owner", boxes_in_yard as "In the yard",
    boxes_past_free_time as "Past free time", boxes_likely_to_pass as "Likely to pass",
    first_free_until as "First due"
from fct_free_time_risk
where boxes_past_free_time + boxes_likely_to_pass > 0
order by expected_boxes_past_free_time desc, owner
"""
_BOXES_AT_RISK = f"""
select container_number as "Box", owner_text as "Owner", free_until as "Free until",
    expected_out_at as "Likely gate-out", chance_past_free_time as "Chance of passing it"
from fct_dwell_forecasts left join (select visit_id, owner_text from fct_container_visits)
    using (visit_id)
where is_current and chance_past_free_time > {words.LIKELY} and free_until >= as_of()
order by free_until, container_number
"""
_LAST_DAY_FREE = f"""
select container_number, count(*) over () as boxes
from fct_dwell_forecasts
where is_current and chance_past_free_time > {words.LIKELY}
    and free_until between as_of() and as_of() + interval 1 day
order by free_until, container_number
"""
_IN_YARD = """
select count(*) as ever, count(*) filter (state in ('IN', 'CR', 'CP')) as boxes,
    count(*) filter (state = 'CP') as advised
from fct_container_visits
where counts_for_dwell
"""


def _outlook(days: list[Row], measure: str, unit: str) -> Chart | None:
    if not days:
        return None
    x = column(days, "day")
    traces = [
        *figures.band("Range", x, column(days, f"{measure}_p10"), column(days, f"{measure}_p90")),
        figures.line("Expected", x, column(days, measure)),
        figures.line(
            "Last week", x, column(days, f"{measure}_last_week"), figures.GREY, dash="dot"
        ),
    ]
    return figures.over_time(traces, unit, ",.0f", xaxis={"tickformat": "%a %-d", "dtick": "D1"})


def _free_time(marts: Marts) -> Card:
    owners = Table("free_time_by_owner", "fct_free_time_risk", marts.excerpt(_FREE_TIME))
    chances = {"Chance of passing it": words.CHANCE}
    boxes = Table("free_time_by_box", "fct_dwell_forecasts", marts.excerpt(_BOXES_AT_RISK), chances)
    views = {name: [table] for name, table in (("By owner", owners), ("By box", boxes)) if table}
    return Card("Free time", "Boxes that are past it, or likely to pass it.", views, is_wide=True)


def _saving(rows: list[Row]) -> list[Text]:
    savings = [share for share in column(rows, "saving_on_levelling") if share is not None]
    if not savings:
        return []
    least, most = (words.number(bound(savings), ".0%") for bound in (min, max))
    return [Text(f"Quayline saves {least} to {most} of the lowest-stack rule's relocations.")]


def _stacking(marts: Marts) -> Card:
    scenarios = grouped(marts.rows(_SIMULATIONS), "scenario")
    views: dict[str, list[Block]] = {}
    for scenario, name in SCENARIOS.items():
        if scenario not in scenarios:
            continue
        # Strategies that read no forecast are listed only under base.
        strategies = grouped(scenarios.get("base", []), "strategy")
        strategies |= grouped(scenarios[scenario], "strategy")
        lines = [
            figures.line(label, column(rows, "occupancy"), column(rows, "mean"), colour, dash=dash)
            | {"error_y": figures.whiskers(rows, "mean", "low", "high") | {"color": colour}}
            for strategy, (label, colour, dash) in STRATEGIES.items()
            if (rows := strategies.get(strategy))
        ]
        layout = {
            "xaxis": axis("Occupancy", tickformat=".0%", showgrid=False),
            "yaxis": axis("Relocations per pick-up", rangemode="tozero", hoverformat=".2f"),
            "hovermode": "x unified",
        }
        views[name] = [Chart(lines, layout, 300), *_saving(strategies.get("quayline", []))]
    note = "A simulation of this port's own boxes, with 95% intervals. Lower is better."
    return Card("Stacking strategies", note, views)


def _dwell_by_cargo(marts: Marts) -> Card:
    rows = sorted(marts.rows(_CARGO), key=lambda row: -row["median"])
    texts = [f"{row['title']}\n{row['median']:.1f} days; boxes: {row['boxes']:,}" for row in rows]
    chart = figures.ranges(column(rows, "title"), rows, "median", texts, "Days") if rows else None
    return card("Dwell by cargo", "The ten commonest HS chapters: the median and the range.", chart)


def section(marts: Marts) -> Section:
    days = marts.rows("from fct_yard_outlook order by day")
    alerts, glance = [], []
    if (now := marts.one(_IN_YARD))["ever"]:
        advised = f"{now['advised']:,} advised for pick-up"
        glance.append(Tile("Imports in the yard", words.number(now["boxes"]), advised))
    if len(days) > 1:
        tomorrow = days[1]
        spread = words.span(tomorrow["gate_outs_p10"], tomorrow["gate_outs_p90"])
        glance.append(Tile("Gate-outs tomorrow", words.number(tomorrow["gate_outs"]), spread))
    fullest = max(days, key=lambda day: day["occupancy"] or 0, default=None)
    if fullest and (fullest["occupancy"] or 0) >= CROWDED:
        headline = f"Imports will fill {fullest['occupancy']:.0%} of the yard's slots"
        alerts.append(Alert(headline, f"The fullest day is {words.day(fullest['day'])}."))
    if boxes := marts.rows(_LAST_DAY_FREE, 3):
        total = boxes[0]["boxes"]
        headline = f"{words.count(total, 'box', 'boxes')} likely to pass free time within 24 hours"
        alerts.append(Alert(headline, words.some(column(boxes, "container_number"), total)))
    advice = Table("stack_advice", "fct_stack_advice", marts.excerpt(_ADVICE))
    return Section(
        "Yard",
        [
            card(
                "Boxes in the yard",
                "Full imports at each day's end.",
                _outlook(days, "boxes", "Boxes"),
            ),
            card(
                "Gate-outs", "Full imports leaving each day.", _outlook(days, "gate_outs", "Boxes")
            ),
            _free_time(marts),
            _stacking(marts),
            _dwell_by_cargo(marts),
            card("Where to stack", "Boxes with no position yet, in order.", advice, is_wide=True),
        ],
        {
            ("edi", "containers"): "the yard's outlook, free-time risk and stacking results",
            ("yard_positions",): "a slot for each arriving box",
        },
        alerts,
        glance,
    )
