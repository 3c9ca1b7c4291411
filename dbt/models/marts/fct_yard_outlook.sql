with outlook as (
    select * from {{ source('work', 'yard_outlook') }}
)

select
    gate.day,
    gate.days_ahead,
    gate.forecast as gate_outs,
    gate.p10 as gate_outs_p10,
    gate.p90 as gate_outs_p90,
    gate.last_week::integer as gate_outs_last_week,
    stock.forecast as boxes,
    stock.p10 as boxes_p10,
    stock.p90 as boxes_p90,
    stock.last_week::integer as boxes_last_week,
    stock.forecast / stock.slots as occupancy,
    stock.p10 / stock.slots as occupancy_p10,
    stock.p90 / stock.slots as occupancy_p90,
    gate.made_at,
    run.is_simulated
from outlook as gate
inner join outlook as stock on gate.day = stock.day and stock.measure = 'boxes'
cross join {{ ref('stg_run') }} as run
where gate.measure = 'gate_outs' and gate.made_at <= run.as_of
order by gate.day
