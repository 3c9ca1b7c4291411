with run as (
    select * from {{ ref('stg_run') }}
),

settings as (
    select hash(*columns(lambda name: name <> 'as_of')) as fact from run
),

facts as (
    select
        subject,
        hash(row_id, read_at, status) as fact
    from {{ ref('int_edi_boxes') }}
    union all
    select
        boxes.container_number as subject,
        hash(
            boxes.row_id, boxes.read_at, boxes.received_at,
            boxes.in_at <= run.as_of,
            boxes.customs_released_at <= run.as_of,
            boxes.pickup_advised_at <= run.as_of,
            boxes.out_at <= run.as_of
        ) as fact
    from {{ ref('stg_containers') }} as boxes
    cross join run
)

select
    facts.subject,
    hash(facts.subject, sum(facts.fact), any_value(settings.fact)) as version
from facts
cross join settings
group by facts.subject
