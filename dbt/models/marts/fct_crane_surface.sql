select
    surface.crane,
    surface.speed,
    surface.angle,
    surface.power,
    surface.mlp_power,
    surface.neuro_fuzzy_power,
    surface.is_clamped,
    surface.speed_index,
    surface.angle_index,
    surface.target,
    surface.lookup_file,
    surface.model_version,
    run.is_simulated
from {{ source('work', 'crane_surface') }} as surface
cross join {{ ref('stg_run') }} as run
order by surface.crane, surface.speed_index, surface.angle_index
