with forecasts as (
    select
        issued.*,
        run.is_simulated
    from {{ source('store', 'issued_dwell_forecasts') }} as issued
    cross join {{ ref('stg_run') }} as run
    where issued.made_at <= run.as_of
),

-- A corrected discharge time gives a visit another id, so a forecast follows the nearest one.
followed as (
    select
        forecasts.* replace (coalesce(visits.visit_id, forecasts.visit_id) as visit_id),
        visits.state as visit_state,
        visits.out_at,
        abs({{ hours_between('forecasts.in_at', 'visits.in_at') }}) as hours_apart
    from forecasts
    left join {{ ref('int_container_visits') }} as visits
        on
            forecasts.container_number = visits.container_number
            and abs({{ hours_between('forecasts.in_at', 'visits.in_at') }}) <= 48
    qualify row_number() over (
        partition by forecasts.visit_id, forecasts.made_at order by hours_apart, visits.visit_id
    ) = 1
),

-- Two visits that were forecast side by side may since have turned out to be one.
issued as (
    select * from followed
    qualify row_number() over (partition by visit_id, made_at order by hours_apart, in_at) = 1
)

select
    visit_id,
    container_number,
    made_at,
    made_at = max(made_at) over (partition by visit_id) as is_latest,
    is_latest and coalesce(visit_state in ('IN', 'CR', 'CP'), false) as is_current,
    state,
    {{ hours_between('in_at', 'made_at') }} as elapsed_hours,
    forecast,
    p10,
    p90,
    made_at + to_seconds(round(3600 * forecast)) as expected_out_at,
    free_until,
    chance_past_free_time,
    reasons,
    -- News of a gate-out can come after a forecast that took the box to be here.
    case when out_at >= made_at then {{ hours_between('made_at', 'out_at') }} end as actual,
    forecast - actual as error_hours,
    visit_state,
    method,
    model_version,
    is_replay,
    is_simulated
from issued
order by made_at, container_number
