with calls as (
    {{ newest_rows('vessel_calls') }}
)

select
    _key as call_id,
    call_id is null as is_id_derived,
    terminal,
    berth,
    vessel_name,
    -- Logs write "IMO 9321483" and "9321483.0".
    try_cast(regexp_extract(imo, '\d{7}') as integer) as imo,
    try_cast(regexp_extract(mmsi, '\d{7,9}') as integer) as mmsi,
    call_sign,
    carrier,
    service,
    length_m,
    gross_tonnage,
    planned_berthing_at,
    berthed_at,
    planned_unberthing_at,
    work_started_at,
    work_ended_at,
    unberthed_at,
    discharge_moves,
    load_moves,
    restow_moves,
    moves,
    teu,
    cargo_tonnes,
    hatch_covers,
    cranes_planned,
    crane_hours,
    coalesce(is_cancelled, false) as is_cancelled,
    _delivery as delivery,
    _first_delivery as first_delivery,
    _last_delivery as last_delivery
from calls
