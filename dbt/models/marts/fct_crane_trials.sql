select
    controller,
    scenario,
    move_m,
    rope_m,
    rope_error,
    settle_seconds is not null as is_settled,
    settle_seconds,
    optimal_seconds,
    residual_sway_m,
    peak_sway_m,
    -- On a real port too: no trial has touched a crane.
    true as is_simulated
from {{ source('work', 'crane_trials') }}
order by scenario, move_m, rope_m, rope_error, controller
