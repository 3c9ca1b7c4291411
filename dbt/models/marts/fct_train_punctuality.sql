with stops as (
    select
        unnest(['train', 'station', 'region', 'weekday', 'all']) as dimension,
        unnest([train_id, station, region, weekday, null]) as name,
        state,
        minutes_late,
        is_on_time,
        is_simulated
    from {{ ref('fct_train_stops') }}
    where state != 'ahead'
)

select
    dimension,
    name,
    count(minutes_late) as reported_stops,
    count(*) filter (where state = 'unreported') as unreported_stops,
    count(*) filter (where state = 'cancelled') as cancelled_stops,
    avg(is_on_time::integer) as on_time_share,
    avg(minutes_late) as mean_minutes_late,
    median(minutes_late) as median_minutes_late,
    quantile_cont(minutes_late, 0.9) as p90_minutes_late,
    is_simulated
from stops
group by dimension, name, is_simulated
order by dimension, name
