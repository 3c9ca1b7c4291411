select
    simulations.*,
    run.is_simulated
from {{ source('work', 'yard_simulations') }} as simulations
cross join {{ ref('stg_run') }} as run
order by simulations.scenario, simulations.occupancy, simulations.relocations_per_pickup
