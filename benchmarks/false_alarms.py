"""How often a site would have been warned of its own past.

    python -m benchmarks.false_alarms SITE [--one-in 5] [--slower 1.5]

The earlier half of each model's test period makes the promise. The later half's forecasts are then
issued night by night, by that one fit, and the marts are built as they would have stood.
"""

import argparse
from collections.abc import Iterator

import pandas as pd

from benchmarks.marts import Marts
from quayline.site import Site
from quayline.sql import literal

# For each, the column that names a case and the one that says when it ended.
FEATURES = {
    "handling_features": ("entity_id", "known_at"),
    "dwell_features": ("visit_id", "out_at"),
    "rail_features": ("run_id", "known_at"),
    "rail_incidents_features": ("entity_id", "known_at"),
}

TESTED = """
with tested as (
    select tested.*, trains.* exclude (entity_id),
        to_timestamp((min(epoch(made_at)) over own + max(epoch(made_at)) over own) / 2) as halfway
    from published.marts.fct_backtest_predictions as tested
    left join (
        select entity_id, run_id, station, scheduled_at, state from all_rail_features
    ) as trains using (entity_id)
    where is_served and if(
        registered_model = 'rail', run_id is not null, hash(entity_id) % {one_in} = 0
    )
    window own as (partition by registered_model)
)
select * replace (actual * if(made_at >= halfway, {slower}, 1) as actual) from tested
"""
PROMISES = """
unpivot (
    select registered_model, model_version, target, min(made_at) as cutoff,
        true as is_served, true as is_latest,
        avg(abs(forecast - actual)) as mae, avg(p90 - p10) as range_width,
        avg((actual between p10 and p90)::int) as coverage
    from tested where made_at < halfway group by all
) on mae, range_width, coverage into name metric value value
"""
ISSUED = """
select * replace (if(ends_at <= as_of, actual, null) as actual),
    if(ends_at <= as_of, ends_at, null) as ended_at, false as is_replay
from (
    select *, coalesce(scheduled_at, made_at)
        + to_seconds(actual * if(model = 'rail', 60, 3600)) as ends_at
    from tested
), (select as_of from stg_run)
where made_at between halfway and as_of
"""
NIGHT = {
    "issued": ISSUED,
    "fct_handling_forecasts": """
        select * replace ('at_berth' as state), entity_id as call_id, made_at as berthing_at,
            if(actual is null, 'at_berth', 'departed') as call_state
        from issued where model = 'handling'""",
    "fct_dwell_forecasts": """
        select * replace (upper(target[-2:]) as state), entity_id as visit_id,
            made_at + to_seconds(3600 * forecast) as expected_out_at,
            if(actual is null, 'IN', 'OUT') as visit_state
        from issued where model = 'dwell'""",
    "fct_train_forecasts": "from issued where registered_model = 'rail'",
    "issued_forecasts": "from issued",
    "int_vessel_calls": """
        select ended_at as unberthed_at, ended_at as work_ended_at
        from issued where model = 'handling' and target = 'berth_hours'""",
    "int_container_visits": "select ended_at as out_at from issued where model = 'dwell'",
    "int_train_stops": "select ended_at as actual_at from issued where registered_model = 'rail'",
}


def _nights(marts: Marts, span: str, days_apart: int) -> Iterator[pd.Timestamp]:
    """Move the run's moment through each model's span, with the features as they were then."""
    spans = marts.connection.sql(span).df().dropna().itertuples(index=False)
    days = {day for own in spans for day in pd.date_range(*own, normalize=True)[::days_apart]}
    for day in sorted(days):
        moment = f"{literal(day.isoformat())}::timestamptz"
        marts.give(stg_run=f"select * replace ({moment} as as_of) from published.marts.dim_site")
        for name, (_, known) in FEATURES.items():
            rows = f"select * replace ({moment} as as_of) from all_{name} where {known} <= {moment}"
            marts.give(**{name: rows})
        yield day


def slips(marts: Marts, one_in: int, slower: float) -> pd.DataFrame:
    marts.give(tested=TESTED.format(one_in=one_in, slower=slower), fct_model_scores=PROMISES)
    span = "select min(halfway), max(made_at) from tested group by registered_model"
    found = []
    for night in _nights(marts, span, 2):
        marts.give(**NIGHT)
        found.append(marts["fct_model_health"].assign(night=night))
    starts = marts.connection.sql("select distinct registered_model, halfway from tested").df()
    nights = pd.concat(found).merge(starts).query("status != 'too few outcomes'")
    nights["is_warned"] = nights["status"] == "slipping"
    nights["day"] = (nights["night"] - nights["halfway"]).dt.days.where(nights["is_warned"])
    return nights.groupby(["registered_model", "target"]).agg(
        nights=("night", "size"), warned=("is_warned", "sum"), first_on_day=("day", "min")
    )


def drifts(marts: Marts) -> pd.DataFrame:
    span = " union all ".join(
        f"select greatest(min({known}) + interval 70 day, max({known}) - interval 728 day), "
        f"max({known}) from all_{name}"
        for name, (_, known) in FEATURES.items()
    )
    found = pd.concat(marts["fct_input_drift"].query("is_latest") for _ in _nights(marts, span, 14))
    periods = found.drop_duplicates(["registered_model", "input", "until_at"])
    drifted = periods["input"].where(periods["is_drifted"])
    inputs = drifted.groupby([periods["registered_model"], periods["until_at"]]).first()
    return inputs.groupby("registered_model").agg(
        periods="size", warned="count", inputs=lambda names: ", ".join(names.dropna().unique())
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("site", help="a site that has been run")
    parser.add_argument("--one-in", type=int, default=1, help="keep one case in so many")
    parser.add_argument("--slower", type=float, default=1, help="multiply the later outcomes")
    arguments = parser.parse_args()
    site = Site.open(arguments.site)
    marts = Marts(site)
    marts.connection.execute(f"attach {literal(str(site.warehouse))} as published (read_only)")
    for name, (case, _) in FEATURES.items():
        file = literal(str(site.work / "lake" / f"{name}.parquet"))
        kept = f"hash({case}) % {arguments.one_in} = 0"
        marts.give(**{f"all_{name}": f"from {file} where {kept}"})
    print(slips(marts, arguments.one_in, arguments.slower).to_markdown())
    if arguments.slower == 1:
        print(drifts(marts).to_markdown())


if __name__ == "__main__":
    main()
