select
    advice.*,
    advice.area || '-' || advice.departure_class as stacking_group,
    run.is_simulated
from {{ source('work', 'stack_advice') }} as advice
cross join {{ ref('stg_run') }} as run
where advice.made_at <= run.as_of
order by advice.sequence, advice.container_number
