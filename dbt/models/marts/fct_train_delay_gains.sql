select
    previous_station as from_station,
    station as to_station,
    count(*) as passages,
    avg(minutes_gained) as mean_minutes_gained,
    median(minutes_gained) as median_minutes_gained,
    quantile_cont(minutes_gained, 0.9) as p90_minutes_gained,
    sum(greatest(minutes_gained, 0)) as minutes_lost,
    sum(greatest(-minutes_gained, 0)) as minutes_recovered,
    is_simulated
from {{ ref('fct_train_stops') }}
where minutes_gained is not null
group by previous_station, station, is_simulated
order by minutes_lost desc, from_station asc, to_station asc
