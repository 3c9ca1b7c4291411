with run as (
    select * from {{ ref('stg_run') }}
),

known_now as (
    select
        boxes.* exclude (boxes.first_delivery, boxes.delivery, boxes.position) replace (
            {{ if_past('boxes.customs_released_at') }} as customs_released_at,
            {{ if_past('boxes.pickup_advised_at') }} as pickup_advised_at,
            {{ if_past('boxes.out_at') }} as out_at,
            coalesce(boxes.is_empty, false) as is_empty
        )
    from {{ ref('stg_containers') }} as boxes
    cross join run
    where boxes.in_at <= run.as_of
)

select
    boxes.container_number || '-' || strftime(timezone('UTC', boxes.in_at), '%Y%m%dT%H%M%S')
        as visit_id,
    boxes.*,
    {{ size_ft('boxes.iso_type') }} as size_ft,
    {{ is_reefer('boxes.iso_type') }} as is_reefer,
    case
        when boxes.out_at is not null then 'OUT'
        when {{ hours_between('boxes.in_at', 'run.as_of') }} > 24 * run.edi_lost_after_days
            then 'lost'
        when boxes.pickup_advised_at is not null then 'CP'
        when boxes.customs_released_at is not null then 'CR'
        else 'IN'
    end as state,
    boxes.category = 'import' and not boxes.is_empty as counts_for_dwell,
    case
        when counts_for_dwell then {{ hours_between('boxes.in_at', 'boxes.out_at') }}
    end as dwell_hours
from known_now as boxes
cross join run
