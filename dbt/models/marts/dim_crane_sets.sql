select
    sets.crane,
    sets.variable,
    sets.label,
    sets.centre,
    sets.width,
    sets.low,
    sets.high,
    sets.model_version,
    run.is_simulated
from {{ source('work', 'crane_sets') }} as sets
cross join {{ ref('stg_run') }} as run
order by sets.crane, sets.variable, sets.centre
