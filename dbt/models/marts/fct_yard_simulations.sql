select
    simulations.*,
    run.is_simulated
from {{ source('work', 'yard_simulations') }} as simulations
cross join {{ ref('stg_run') }} as run
where simulations.period_ends_at <= run.as_of
order by simulations.scenario, simulations.occupancy, simulations.relocations_per_pickup
