with run as (
    select
        *,
        list_filter(
            string_split(upper(concat(replace(unlocode, ' ', ''), '|', edi_places)), '|'),
            lambda place: place <> ''
        ) as places
    from {{ ref('stg_run') }}
),

changed as (
    select * from {{ ref('int_box_versions') }}
    where not ({{ is_kept_in('int_box_events') }} and {{ is_kept_in('int_box_visits') }})
),

edi as (
    select
        received.* replace (boxes.container_number as container_number),
        boxes.moment,
        boxes.status,
        changed.version,
        string_split(received.bill_of_lading, ' ') as bills
    from {{ ref('int_edi_boxes') }} as boxes
    inner join changed on boxes.subject = changed.subject
    inner join {{ ref('stg_edi') }} as received on boxes.row_id = received.row_id
),

from_edi as (
    select
        edi.* exclude (edi.moment) replace (
            -- A last free day lasts until its end.
            case
                when edi.event = 'DUE' and edi.is_day_only
                    then edi.occurred_at + interval '23 hours 59 minutes'
                else edi.occurred_at
            end as occurred_at
        ),
        'edi' as feed,
        -- A release order is placed by when it was sent, and not by when it runs out.
        if(edi.event = 'DUE', least(edi.sent_at, edi.moment), edi.moment) as placed_at,
        if(edi.message_type in ('315', '322', 'IFTSTA', 'DCSA'), 3, 2) as authority
    from edi
),

listed as (
    select
        boxes.*,
        changed.version
    from {{ ref('stg_containers') }} as boxes
    inner join changed on boxes.container_number = changed.subject
),

steps as (
    select
        * exclude (in_at, customs_released_at, pickup_advised_at, out_at, due_at),
        in_at as placed_at,
        unnest(['IN', 'CR', 'CP', 'OUT', 'DUE']) as event,
        unnest([in_at, customs_released_at, pickup_advised_at, out_at, due_at]) as occurred_at
    from listed
),

from_table as (
    select
        steps.*,
        'containers' as feed,
        'standing' as status,
        1 as authority
    from steps
    cross join run
    where
        steps.placed_at <= run.as_of
        and if(steps.event = 'DUE', steps.occurred_at is not null, steps.occurred_at <= run.as_of)
),

reported as (
    select * from from_edi
    union all by name
    select * from from_table
)

select
    row_number() over () as event_id,
    reported.*,
    coalesce(reported.event in ('IN', 'GATE_IN', 'OUT', 'LOAD'), false) as is_move,
    coalesce(len(run.places) = 0 or list_contains(run.places, upper(reported.location)), true)
        as is_here,
    coalesce(
        reported.message_type in ('CUSCAR', 'IFTMIN', 'IFTMCS')
        and coalesce(reported.category <> 'export', true)
        and coalesce(not list_contains(run.places, reported.load_port), true)
        and (len(run.places) = 0 or coalesce(list_has(run.places, reported.discharge_port), true)),
        false
    ) as announces
from reported
cross join run
