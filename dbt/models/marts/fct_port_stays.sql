select
    port_call_id,
    mmsi,
    kind,
    zone,
    started_at,
    case when not is_open then ended_at end as ended_at,
    hours,
    is_open,
    is_start_seen,
    is_end_seen,
    latitude,
    longitude,
    spread_m,
    swing_deg
from {{ source('work', 'port_stays') }}
where port_call_id is not null
order by started_at, mmsi
