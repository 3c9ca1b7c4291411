select
    tested.measure,
    tested.days_ahead,
    count(*) as n,
    avg(abs(tested.forecast - tested.actual)) as mae,
    avg(abs(tested.last_week - tested.actual)) as last_week_mae,
    avg(tested.forecast - tested.actual) as bias,
    avg((tested.actual between tested.p10 and tested.p90)::integer) as coverage,
    run.is_simulated
from {{ source('work', 'yard_backtests') }} as tested
cross join {{ ref('stg_run') }} as run
where tested.period = 'test' and tested.day < run.as_of::date
group by tested.measure, tested.days_ahead, run.is_simulated
order by tested.measure, tested.days_ahead
