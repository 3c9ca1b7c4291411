with run as (
    select * from {{ ref('stg_run') }}
),

estimates as (
    select issued.*
    from {{ source('store', 'issued_forecasts') }} as issued
    cross join run
    where issued.model = 'rail' and issued.target = 'delay_minutes' and issued.made_at <= run.as_of
    qualify row_number() over (
        partition by issued.entity_id order by issued.is_replay, issued.made_at
    ) = 1
)

select
    incidents.entity_id as incident_id,
    incidents.occurred_at,
    timezone(run.timezone, incidents.occurred_at)::date as day,
    dayname(timezone(run.timezone, incidents.occurred_at)) as weekday,
    incidents.train_id,
    incidents.traction,
    incidents.delay_code,
    incidents.station,
    incidents.region,
    incidents.delay_minutes,
    estimates.forecast as estimated_minutes,
    estimates.p10,
    estimates.p90,
    estimates.state = 'learned' as is_estimate_in_sample,
    estimates.made_at,
    estimates.method,
    estimates.model_version,
    run.is_simulated
from {{ ref('rail_incidents_features') }} as incidents
cross join run
left join estimates on incidents.entity_id = estimates.entity_id
order by incidents.occurred_at, incident_id
