-- This is the largest mart. With no join or sort, it is copied in little memory.
select
    mmsi,
    minute_at,
    latitude,
    longitude,
    speed_knots,
    rotation as rotation_deg,
    pattern,
    crbm_pattern,
    reported_status,
    inferred_status,
    status_confidence,
    is_status_contradicted,
    if(is_status_contradicted, inferred_status, coalesce(reported_status, inferred_status))
        as status,
    model_version
from {{ source('work', 'vessel_states') }}
