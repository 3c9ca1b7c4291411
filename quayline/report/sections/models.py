"""Each model against its baselines, and its forecasts against what happened."""

from quayline.report import figures, monitoring, words
from quayline.report.figures import axis, column
from quayline.report.marts import Marts, Row, grouped
from quayline.report.model_names import BASELINES, MODELS, TARGETS
from quayline.report.parts import Block, Card, Chart, Section, Text

SAMPLED_FORECASTS = 400
MOST_TARGETS = 40
# The first of these that a target has ranks its methods.
METRICS = {
    "mae": "Mean absolute error",
    "balanced_accuracy": "Balanced accuracy",
    "r2": "Share of motion explained",
}

_SCORES = f"""
with scores as (
    select *, list_position({list(METRICS)}, metric) as preference,
        max(value) filter (metric = 'coverage') over (partition by model, target, method)
            as coverage
    from fct_model_scores
    where is_latest
)
select model, target, method, metric, value, n, coverage, is_served, model_version, cutoff
from scores
where isfinite(value)
qualify preference = min(preference) over (partition by model, target)
order by list_position({list(MODELS)}, model), list_position({list(TARGETS)}, target), target,
    if(metric = 'mae', value, -value)
"""
_BACKTESTS = f"""
select model || ' ' || target as forecast_of, list(round(actual, 1)) as actual,
    list(round(forecast, 1)) as forecast,
    round(least(min(actual), min(forecast), 0), 1) as low,
    round(greatest(quantile_cont(actual, 0.99), max(forecast)), 1) as high
from (
    from fct_backtest_predictions
    where is_served and isfinite(actual) and isfinite(forecast)
    qualify row_number() over (partition by model, target order by hash(entity_id))
        <= {SAMPLED_FORECASTS}
)
group by all
"""


def _verdict(rows: list[Row], unit: str) -> Text:
    first = rows[0]
    tested = (
        f"Version {first['model_version']}, with data to {words.day(first['cutoff'])}, "
        f"tested on {words.count(first['n'], 'row')}."
    )
    served = next((row for row in rows if row["is_served"]), None)
    if not served:
        return Text(tested)
    score = _score(served, unit)
    outcome = f"is off by {score} on average" if first["metric"] == "mae" else f"scores {score}"
    simple = next((row for row in rows if row["method"] in BASELINES), served)
    if simple is not served:
        outcome += f", against {_score(simple, unit)} for the best simple rule, {simple['method']}"
    if served["coverage"] is not None:
        outcome += f". {served['coverage']:.0%} of outcomes fell in its range"
    return Text(f"The chosen method, {served['method']}, {outcome}. {tested}")


def _score(row: Row, unit: str) -> str:
    form = ".1%" if row["metric"] != "mae" else ",.1f" if row["value"] >= 10 else "#.3g"
    return words.number(row["value"], form, f" {unit}".rstrip())


def _race(rows: list[Row], unit: str) -> Chart:
    metric = rows[0]["metric"]
    return figures.ranking(
        column(rows, "method"),
        column(rows, "value"),
        [_score(row, unit) for row in rows],
        f"{METRICS[metric]} ({'less' if metric == 'mae' else 'more'} is better)",
        [figures.BLUE if row["is_served"] else figures.MIST for row in rows],
    )


def _against_actual(sample: Row, unit: str) -> Chart:
    span = [sample["low"], sample["high"]]
    # The few longest outcomes would squeeze all others into a corner, so they point from the edge.
    symbols = ["triangle-right" if actual > span[1] else "circle" for actual in sample["actual"]]
    exact = figures.line("", span, span, figures.GREY, width=1, dash="dash")
    points = {
        "name": "",
        "x": [min(actual, span[1]) for actual in sample["actual"]],
        "customdata": sample["actual"],
        "y": sample["forecast"],
        "mode": "markers",
        "marker": {"color": figures.BLUE, "size": 5, "opacity": 0.45, "symbol": symbols},
        "hovertemplate": "actual %{customdata}, forecast %{y}",
    }
    layout = {
        "xaxis": axis(f"Actual, {unit}"),
        "yaxis": axis(f"Forecast, {unit}"),
        "showlegend": False,
    }
    return Chart([exact | {"mode": "lines", "hoverinfo": "skip"}, points], layout)


def _races(marts: Marts) -> list[Card]:
    samples = {row["forecast_of"]: row for row in marts.rows(_BACKTESTS)}
    cards = []
    for model, scores in grouped(marts.rows(_SCORES), "model").items():
        views, has_forecasts = {}, False
        for target, rows in list(grouped(scores, "target").items())[:MOST_TARGETS]:
            name, unit = TARGETS.get(target, (target, ""))
            blocks: list[Block] = [_verdict(rows, unit), _race(rows, unit)]
            if sample := samples.get(f"{model} {target}"):
                blocks.append(_against_actual(sample, unit))
                has_forecasts = True
            views[name] = blocks
        cards.append(Card(MODELS.get(model, model), "", views, is_wide=has_forecasts))
    return cards


def section(marts: Marts) -> Section:
    races = _races(marts)
    return Section(
        "Models",
        [*races, *monitoring.cards(marts)] if races else [],
        {("vessel_calls", "edi", "containers", "train_stops", "ais"): "models to race"},
        monitoring.alerts(marts),
        note="Each model against its rivals, on data that it had not seen. The one in blue is in "
        f"use, and up to {SAMPLED_FORECASTS} of its forecasts are set against the outcome."
        if races
        else "",
    )
