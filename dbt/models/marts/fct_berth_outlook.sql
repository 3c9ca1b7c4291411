with issued as (
    select issued.*
    from {{ source('store', 'issued_berth_outlooks') }} as issued
    cross join {{ ref('stg_run') }} as run
    where issued.made_at <= run.as_of
    qualify issued.made_at = max(issued.made_at) over ()
)

select
    calls.call_id,
    calls.state,
    calls.terminal,
    calls.berth,
    berths.capacity,
    calls.vessel_name,
    calls.carrier,
    calls.planned_berthing_at,
    calls.berthed_at,
    calls.planned_unberthing_at,
    issued.likely_berthing_at,
    issued.likely_departure_at,
    issued.departure_p10_at,
    issued.departure_p90_at,
    issued.next_call_id,
    next_calls.vessel_name as next_vessel_name,
    issued.next_window_at,
    {{ hours_between('issued.likely_departure_at', 'issued.next_window_at') }} as slack_hours,
    issued.chance as chance_of_overrun,
    issued.made_at,
    issued.model_version,
    run.is_simulated
from {{ ref('int_vessel_calls') }} as calls
cross join {{ ref('stg_run') }} as run
left join issued on calls.call_id = issued.call_id
left join {{ ref('int_vessel_calls') }} as next_calls on issued.next_call_id = next_calls.call_id
left join {{ ref('dim_berths') }} as berths
    on calls.terminal is not distinct from berths.terminal and calls.berth = berths.berth
where calls.state in ('planned', 'at_berth')
order by coalesce(calls.berthed_at, calls.planned_berthing_at), calls.call_id
