with run as (
    select
        *,
        list_filter(
            string_split(upper(concat(replace(unlocode, ' ', ''), '|', edi_places)), '|'),
            lambda place: place <> ''
        ) as places
    from {{ ref('stg_run') }}
),

edi as (
    select
        *,
        string_split(bill_of_lading, ' ') as bills
    from {{ ref('int_edi_rows') }}
),

billed as (
    select
        row_id,
        container_number,
        moment,
        unnest(bills) as bill
    from edi
    where container_number is null or status = 'standing'
),

-- Customs may leave off the four letters of the carrier with which a bill's number begins.
spelled as (
    select
        *,
        unnest(list_distinct([bill, regexp_replace(bill, '^[A-Z]{4}(.{5,})$', '\1')])) as spelling
    from billed
),

boxes_on_bills as (
    select distinct
        paper.row_id,
        box.container_number
    from spelled as paper
    inner join spelled as box on paper.spelling = box.spelling
    where
        paper.container_number is null
        and box.container_number is not null
        and paper.spelling in (paper.bill, box.bill)
        and {{ days_apart('paper.moment', 'box.moment') }} <= 3 * {{ voyage_days() }}
),

from_edi as (
    select
        edi.* exclude (edi.moment) replace (
            coalesce(edi.container_number, boxes.container_number) as container_number,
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
    left join boxes_on_bills as boxes on edi.row_id = boxes.row_id
),

steps as (
    select
        * exclude (in_at, customs_released_at, pickup_advised_at, out_at, due_at),
        in_at as placed_at,
        unnest(['IN', 'CR', 'CP', 'OUT', 'DUE']) as event,
        unnest([in_at, customs_released_at, pickup_advised_at, out_at, due_at]) as occurred_at
    from {{ ref('stg_containers') }}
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
