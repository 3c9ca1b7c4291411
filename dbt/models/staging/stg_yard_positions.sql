with deliveries as (
    {{ loaded_deliveries('yard_positions') }}
)

-- Not `newest_rows`: a replay needs the position that a box had then, not its last one.
select
    positions._key as container_number,
    positions.block,
    positions.bay,
    positions.row,
    positions.tier,
    positions.updated_at is not null as is_dated,
    coalesce(positions.updated_at, least(deliveries.received_at, run.as_of)) as seen_at,
    positions._delivery as delivery
from {{ source('store', 'raw_yard_positions') }} as positions
inner join deliveries on positions._delivery = deliveries.delivery
cross join {{ ref('stg_run') }} as run
where not (run.is_replay and seen_at > run.as_of)
qualify row_number() over (
    partition by positions._key
    order by seen_at desc, positions._delivery desc, positions._order desc
) = 1
