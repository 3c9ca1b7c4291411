select
    calls.call_id,
    calls.state,
    calls.terminal,
    calls.berth,
    calls.vessel_name,
    calls.imo,
    calls.mmsi,
    calls.call_sign,
    calls.carrier,
    calls.service,
    calls.length_m,
    calls.gross_tonnage,
    timezone(
        run.timezone, coalesce(calls.berthed_at, calls.planned_berthing_at)
    )::date as berthing_day,
    calls.planned_berthing_at,
    calls.berthed_at,
    calls.work_started_at,
    calls.work_ended_at,
    calls.planned_unberthing_at,
    calls.unberthed_at,
    calls.discharge_moves,
    calls.load_moves,
    calls.restow_moves,
    coalesce(
        nullif(list_sum([calls.discharge_moves, calls.load_moves, calls.restow_moves]), 0),
        nullif(calls.moves, 0),
        calls.counted_moves,
        calls.moves,
        greatest(calls.discharge_moves, calls.load_moves, calls.restow_moves)
    )::bigint as moves,
    calls.teu,
    calls.cargo_tonnes,
    calls.hatch_covers,
    calls.cranes_planned,
    calls.berth_hours,
    calls.handling_hours,
    calls.crane_hours,
    calls.cranes_used,
    calls.crane_hours / calls.handling_hours as crane_intensity,
    profiles.profile,
    calls.is_cancelled,
    coalesce(
        calls.work_started_at < calls.berthed_at
        or greatest(calls.work_started_at, calls.work_ended_at) > calls.unberthed_at
        or calls.work_ended_at < calls.work_started_at,
        false
    ) as warning_times_disagree,
    calls.delivery
from {{ ref('int_vessel_calls') }} as calls
cross join {{ ref('stg_run') }} as run
left join {{ source('work', 'call_profiles') }} as profiles on calls.call_id = profiles.call_id
order by berthing_day, calls.call_id
