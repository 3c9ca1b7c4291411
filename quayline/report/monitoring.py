"""How the models fare in use: live error, the quality of the chances, and drift."""

from quayline.report import figures, words
from quayline.report.figures import column
from quayline.report.marts import Marts, Row, grouped
from quayline.report.model_names import MODELS, TARGETS
from quayline.report.parts import Alert, Block, Card, Table, Text, card

LEAD_COLOURS = [figures.BLUE, figures.SKY, figures.TEAL, figures.AMBER, figures.PLUM, figures.RUST]
FEW = 10

_WEEKS = f"""
select model, target, week, lead, lead_order, basis, n, mae, promised_mae, coverage,
    promised_coverage
from fct_live_scores
where n > 0
qualify dense_rank() over (partition by model, target order by week desc) <= 26
order by list_position({list(TARGETS)}, target), lead_order, week
"""
_CHANCES = """
select replace(event, '_', ' ') as "Event", source as "Source", n as "Cases",
    base_rate as "Happened", brier as "Brier", base_rate_brier as "Base rate's", skill as "Skill"
from fct_chance_scores
order by event, source
"""
_DRIFT = """
select registered_model as "Model", input as "Input", distance as "Change",
    distance_limit as "Limit", if(is_drifted, 'drifted', 'steady') as "State"
from fct_input_drift
where is_latest
order by is_drifted desc, distance / distance_limit desc
"""
_WARNINGS = """
select kind = 'drift' as is_drift, message
from fct_warnings
where kind in ('error', 'coverage', 'drift')
"""


def _weekly(rows: list[Row], unit: str) -> list[Block]:
    leads = grouped(rows, "lead")
    pooled = leads.pop("all")

    def line(name: str, own: list[Row], figure: str, colour: str, **style: str) -> figures.Trace:
        drawn = figures.line(name, column(own, "week"), column(own, figure), colour, **style)
        symbols = ["circle-open" if row["n"] < FEW else "circle" for row in own]
        is_known = any(row[figure] is not None for row in own)
        return drawn | {"marker": {"size": 7, "symbol": symbols}, "visible": is_known}

    def against_promise(figure: str) -> list[figures.Trace]:
        promise = line("promised", pooled, f"promised_{figure}", figures.GREY, dash="dot")
        return [promise | {"mode": "lines"}, line("all", pooled, figure, figures.BLUE)]

    by_lead = [
        line(lead, own, "mae", LEAD_COLOURS[own[0]["lead_order"]]) for lead, own in leads.items()
    ]
    blocks: list[Block] = [
        figures.over_time(
            against_promise("mae") + (by_lead if by_lead[1:] else []), f"Error, {unit}"
        ),
        figures.over_time(against_promise("coverage"), "Within the range", ".0%"),
    ]
    for basis, source in (("backtest", "the backtest"), ("replayed", "replays")):
        if weeks := sum(row["basis"] == basis for row in pooled):
            blocks.append(
                Text(f"From {source}: {weeks} of these {words.count(len(pooled), 'week')}.")
            )
    return blocks


def cards(marts: Marts) -> list[Card]:
    views = {}
    for target, rows in grouped(marts.rows(_WEEKS), "target").items():
        name, unit = TARGETS.get(target, (target, ""))
        views[f"{MODELS[rows[0]['model']]}: {name.lower()}"] = _weekly(rows, unit)
    scores = {"Happened": ".0%", "Brier": ".3f", "Base rate's": ".3f", "Skill": ".0%"}
    chances = Table("chance_scores", "fct_chance_scores", marts.excerpt(_CHANCES), scores)
    shares = {"Change": ".0%", "Limit": ".0%"}
    drift = Table("input_drift", "fct_input_drift", marts.excerpt(_DRIFT), shares)
    note = (
        "Forecasts scored as outcomes arrive, by how long ahead they were made. "
        f"A hollow point rests on fewer than {FEW}."
    )
    return [
        Card("Week by week", note, views, is_wide=True),
        card("Chances", "Skill above zero beats always giving the base rate.", chances),
        card("Input drift", "How far the latest weeks' inputs differ from the others.", drift),
    ]


def alerts(marts: Marts) -> list[Alert]:
    found = []
    for is_drift, rows in grouped(marts.rows(_WARNINGS), "is_drift").items():
        others = f" And {len(rows) - 1:,} more, in fct_warnings." if rows[1:] else ""
        headline = "A model's inputs have changed" if is_drift else "Forecasts are slipping"
        found.append(Alert(headline, rows[0]["message"] + others))
    return found
