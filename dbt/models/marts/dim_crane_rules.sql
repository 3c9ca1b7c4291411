select
    rules.crane,
    rules.rule,
    rules.words,
    rules.speed_set,
    rules.angle_set,
    rules.power_set,
    rules.samples,
    rules.model_version,
    run.is_simulated
from {{ source('work', 'crane_rules') }} as rules
cross join {{ ref('stg_run') }} as run
order by rules.crane, rules.rule
