select
    delay_code,
    count(*) as incidents,
    count(*) filter (where delay_minutes > 0) as delaying_incidents,
    count(*) filter (where delay_minutes is null) as incidents_without_minutes,
    sum(delay_minutes) as total_minutes,
    total_minutes / nullif(sum(sum(delay_minutes)) over (), 0) as share_of_minutes,
    avg(delay_minutes) as mean_minutes,
    median(delay_minutes) as median_minutes,
    quantile_cont(delay_minutes, 0.9) as p90_minutes,
    is_simulated
from {{ ref('fct_train_incidents') }}
group by delay_code, is_simulated
order by total_minutes desc, delay_code asc
