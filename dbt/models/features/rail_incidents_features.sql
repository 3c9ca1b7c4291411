{{ config(location='../lake/rail_incidents_features.parquet') }}

with timed as (
    select
        *,
        -- No incident outlasts the calendar, whatever was typed.
        occurred_at + to_seconds(60 * least(coalesce(delay_minutes, 0), 1e8)) as over_at
    from {{ ref('stg_train_incidents') }}
)

select
    timed.incident_id as entity_id,
    timed.occurred_at as made_at,
    case when timed.delay_minutes is not null then {{ if_past('timed.over_at') }} end as known_at,
    run.as_of,
    run.is_replay,
    timed.occurred_at,
    timed.train_id,
    timed.traction,
    timed.delay_code,
    timed.station,
    timed.region,
    case when timed.over_at <= run.as_of then timed.delay_minutes end as delay_minutes
from timed
cross join {{ ref('stg_run') }} as run
where timed.occurred_at <= run.as_of
order by made_at, entity_id
