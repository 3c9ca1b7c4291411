with calls as (
    select
        calls.*,
        fleet.imo,
        fleet.vessel_name
    from {{ source('work', 'port_calls') }} as calls
    left join {{ source('work', 'fleet') }} as fleet on calls.mmsi = fleet.mmsi
),

-- A ship that shifts between terminals makes several of their calls in one visit.
matches as (
    select
        port_call_id,
        first(call_id order by ais_berthed_at, call_id) as call_id
    from {{ ref('fct_call_timelines') }}
    group by port_call_id
)

select
    calls.port_call_id,
    calls.mmsi,
    calls.imo,
    calls.vessel_name,
    calls.state,
    calls.state = 'in_port' as is_open,
    timezone(run.timezone, calls.arrived_at)::date as arrival_day,
    calls.arrived_at,
    calls.anchored_at,
    calls.berthed_at,
    calls.unberthed_at,
    calls.departed_at,
    calls.last_seen_at,
    calls.anchorage,
    calls.berth,
    calls.anchor_hours,
    calls.wait_hours,
    calls.berth_hours,
    {{ hours_between('calls.arrived_at', 'calls.departed_at') }} as port_hours,
    calls.shifts,
    routes.route,
    matches.call_id,
    calls.warning_times_unseen,
    run.is_simulated
from calls
cross join {{ ref('stg_run') }} as run
left join {{ source('work', 'call_routes') }} as routes on calls.port_call_id = routes.port_call_id
left join matches on calls.port_call_id = matches.port_call_id
order by calls.arrived_at, calls.mmsi
