select
    days.day,
    days.reports,
    days.kept_reports,
    days.duplicate_reports,
    days.jump_reports,
    days.second_ship_reports,
    days.non_ship_reports,
    days.ships,
    days.shared_mmsis,
    days.gaps,
    days.track_minutes,
    run.is_simulated
from {{ source('work', 'ais_days') }} as days
cross join {{ ref('stg_run') }} as run
order by days.day
