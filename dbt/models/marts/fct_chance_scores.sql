with run as (
    select * from {{ ref('stg_run') }}
),

-- The box may have been booked on another train since, which is what a miss leads to.
trains as (
    select distinct
        run_id,
        closed_at
    from {{ ref('connection_features') }}
    where closed_at is not null and not is_cancelled
),

-- An issued chance is scored once its limit has passed, and only if it was still in doubt.
misses as (
    select
        'missed_train' as event,
        issued.made_at,
        issued.chance,
        (boxes.in_at <= trains.closed_at and boxes.released_at <= trains.closed_at) is not true
            as happened
    from {{ source('store', 'issued_rail_connections') }} as issued
    inner join {{ ref('connection_features') }} as boxes on issued.visit_id = boxes.visit_id
    inner join trains on issued.run_id = trains.run_id
    where issued.made_at < trains.closed_at and issued.likely_release_at is not null
),

overstays as (
    select
        'past_free_time' as event,
        issued.made_at,
        issued.chance_past_free_time as chance,
        coalesce(issued.actual > {{ hours_between('issued.made_at', 'issued.free_until') }}, true)
            as happened
    from {{ ref('fct_dwell_forecasts') }} as issued
    cross join run
    where
        issued.free_until between issued.made_at and run.as_of
        and (issued.actual is not null or issued.visit_state in ('IN', 'CR', 'CP'))
),

outcomes as (
    select * from {{ source('work', 'chance_outcomes') }}
    {% for issued in ['misses', 'overstays'] %}
        union all by name
        select
            'issued' as source,
            *
        from {{ issued }}
    {% endfor %}
)

select
    outcomes.event,
    outcomes.source,
    count(*) as n,
    avg(outcomes.happened::integer) as base_rate,
    avg(outcomes.chance) as mean_chance,
    avg((outcomes.chance - outcomes.happened::integer) ** 2) as brier,
    base_rate * (1 - base_rate) as base_rate_brier,
    1 - brier / nullif(base_rate_brier, 0) as skill,
    avg((outcomes.raw_chance - outcomes.happened::integer) ** 2) as uncalibrated_brier,
    min(outcomes.made_at) as first_made_at,
    max(outcomes.made_at) as last_made_at,
    run.is_simulated
from outcomes
cross join run
where outcomes.chance is not null and outcomes.made_at <= run.as_of
group by outcomes.event, outcomes.source, run.is_simulated
order by outcomes.event, outcomes.source
