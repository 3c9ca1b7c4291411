select
    case
        when grouping(train_id) = 0 then 'train'
        when grouping(station) = 0 then 'station'
        when grouping(region) = 0 then 'region'
        when grouping(weekday) = 0 then 'weekday'
        else 'all'
    end as dimension,
    coalesce(train_id, station, region, weekday) as name,
    count(minutes_late) as reported_stops,
    count(*) filter (where state = 'unreported') as unreported_stops,
    count(*) filter (where state = 'cancelled') as cancelled_stops,
    avg(is_on_time::integer) as on_time_share,
    avg(minutes_late) as mean_minutes_late,
    median(minutes_late) as median_minutes_late,
    quantile_cont(minutes_late, 0.9) as p90_minutes_late,
    any_value(is_simulated) as is_simulated
from {{ ref('fct_train_stops') }}
where state != 'ahead'
group by grouping sets ((train_id), (station), (region), (weekday), ())
having count(*) > 0
order by dimension, name
