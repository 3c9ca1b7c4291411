with issued as (
    select issued.*
    from {{ source('store', 'issued_rail_connections') }} as issued
    cross join {{ ref('stg_run') }} as run
    where issued.made_at <= run.as_of
    qualify row_number() over (
        partition by issued.visit_id, issued.run_id order by issued.made_at desc
    ) = 1
)

select
    boxes.visit_id,
    boxes.container_number,
    boxes.owner_text,
    boxes.call_id,
    boxes.run_id,
    boxes.train_id,
    boxes.station,
    boxes.state,
    boxes.state in ('waiting', 'released') as is_current,
    boxes.in_at,
    boxes.released_at,
    issued.likely_release_at,
    boxes.scheduled_at as scheduled_departure_at,
    issued.expected_departure_at,
    boxes.left_at as train_left_at,
    issued.chance as chance_of_missing,
    issued.made_at,
    run.is_simulated
from {{ ref('connection_features') }} as boxes
cross join {{ ref('stg_run') }} as run
left join issued on boxes.visit_id = issued.visit_id and boxes.run_id = issued.run_id
where boxes.run_id is not null
order by boxes.scheduled_at, boxes.container_number
