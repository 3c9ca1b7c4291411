with run as (
    select * from {{ ref('stg_run') }}
),

known_now as (
    select
        stops.* replace ({{ if_past('stops.actual_at') }} as actual_at),
        coalesce(upper(stops.station) = upper(run.rail_station), false) as is_own_station
    from {{ ref('int_train_routes') }} as stops
    cross join run
)

select
    *,
    case
        when not is_cancelled then {{ minutes_between('scheduled_at', 'actual_at') }}
    end as minutes_late,
    row_number() over (partition by run_id order by scheduled_at, stop_number, station) as place
from known_now
