with issued as (
    select
        forecasts.*,
        coalesce(ids.call_id, forecasts.entity_id) as call_id,
        run.is_simulated
    from {{ source('store', 'issued_forecasts') }} as forecasts
    cross join {{ ref('stg_run') }} as run
    left join {{ ref('int_call_ids') }} as ids on forecasts.entity_id = ids.former_call_id
    where forecasts.model = 'handling' and forecasts.made_at <= run.as_of
    -- Two keys that were forecast side by side may since have turned out to be one call.
    qualify row_number() over (
        partition by
            coalesce(ids.call_id, forecasts.entity_id), forecasts.target, forecasts.made_at
        order by ids.call_id nulls first, forecasts.entity_id
    ) = 1
),

resolved as (
    select
        issued.*,
        calls.terminal,
        calls.berth,
        calls.vessel_name,
        calls.state as call_state,
        coalesce(calls.berthed_at, calls.planned_berthing_at) as berthing_at,
        case issued.target
            when 'berth_hours' then calls.berth_hours
            when 'handling_hours' then calls.handling_hours
            when 'crane_hours' then calls.crane_hours
        end as actual
    from issued
    left join {{ ref('int_vessel_calls') }} as calls on issued.call_id = calls.call_id
)

select
    call_id,
    target,
    made_at,
    made_at = max(made_at) over (partition by call_id, target) as is_latest,
    forecast,
    p10,
    p90,
    actual,
    forecast - actual as error_hours,
    state,
    call_state,
    terminal,
    berth,
    vessel_name,
    berthing_at,
    method,
    model_version,
    is_replay,
    is_simulated
from resolved
order by made_at, berthing_at, call_id, target
