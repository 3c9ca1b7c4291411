with stops as (
    select
        *,
        lag(case when minutes_late is not null then station end ignore nulls) over along
            as previous_station,
        minutes_late - lag(minutes_late ignore nulls) over along as minutes_gained,
        max(case when minutes_late is not null then place end) over (partition by run_id)
            as place_reached
    from {{ ref('int_train_stops') }}
    window along as (partition by run_id order by place)
)

select
    stops.run_id,
    stops.train_id,
    stops.stop_number,
    stops.place,
    stops.station,
    stops.is_own_station,
    stops.region,
    stops.traction,
    case
        when stops.is_cancelled then 'cancelled'
        when stops.actual_at is not null then 'reported'
        when stops.place < stops.place_reached then 'unreported'
        when runs.state in ('arrived', 'lost') then 'unreported'
        else 'ahead'
    end as state,
    timezone(run.timezone, stops.scheduled_at)::date as day,
    dayname(timezone(run.timezone, stops.scheduled_at)) as weekday,
    stops.scheduled_at,
    stops.actual_at,
    stops.minutes_late,
    stops.minutes_late <= run.rail_on_time_minutes as is_on_time,
    stops.previous_station,
    stops.minutes_gained,
    stops.delivery,
    run.is_simulated
from stops
inner join {{ ref('fct_train_runs') }} as runs on stops.run_id = runs.run_id
cross join {{ ref('stg_run') }} as run
order by runs.departs_at, stops.run_id, stops.place
