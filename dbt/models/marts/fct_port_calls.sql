with calls as (
    select
        calls.*,
        fleet.imo,
        fleet.vessel_name
    from {{ source('work', 'port_calls') }} as calls
    left join {{ source('work', 'fleet') }} as fleet on calls.mmsi = fleet.mmsi
),

-- A terminal's log may know a ship by any one of three things.
heard as (
    select
        *,
        unnest(['imo ' || imo, 'mmsi ' || mmsi, 'name ' || upper(vessel_name)]) as ship
    from calls
    where berthed_at is not null
),

logged as (
    select
        call_id,
        berthed_at,
        unnest([
            'imo ' || imo,
            'mmsi ' || mmsi,
            case when coalesce(imo, mmsi) is null then 'name ' || upper(vessel_name) end
        ]) as ship
    from {{ ref('int_vessel_calls') }}
    where not is_cancelled
),

matches as (
    select
        heard.port_call_id,
        arg_min(logged.call_id, abs(epoch(logged.berthed_at) - epoch(heard.berthed_at))) as call_id
    from heard
    inner join logged
        on
            heard.ship = logged.ship
            -- Times in a log are often keyed in by hand.
            and logged.berthed_at between heard.arrived_at - interval 2 hour and heard.last_seen_at
    group by heard.port_call_id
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
    calls.warning_times_unseen
from calls
cross join {{ ref('stg_run') }} as run
left join {{ source('work', 'call_routes') }} as routes on calls.port_call_id = routes.port_call_id
left join matches on calls.port_call_id = matches.port_call_id
order by calls.arrived_at, calls.mmsi
