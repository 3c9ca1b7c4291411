{{ config(materialized='ephemeral') }}

with run as (
    select * from {{ ref('stg_run') }}
),

events as (
    select * from {{ ref('int_changed_events') }}
),

stays as (
    select * from {{ ref('int_changed_stays') }}
),

-- Releases, advices, due dates and manifests: what may come before the box, or after it has left.
papers as (
    select * from events
    where
        not is_move and is_here and container_number is not null
        and (status = 'standing' or announces)
),

candidates as (
    select
        papers.event_id,
        stays.stay,
        list_has_any(papers.bills, stays.bills) is true as shares_bill,
        list_contains(stays.voyages, papers.voyage) is true as shares_voyage,
        (len(papers.bills) * len(stays.bills) > 0 and not shares_bill) is true as is_other_bill,
        {{ hours_between('stays.starts_at', 'papers.placed_at') }} / 24 as days_in,
        {{ hours_between('stays.out_at', 'papers.placed_at') }} / 24 as days_out,
        case
            when days_in < 0 then -days_in
            -- Papers come before a box far more often than after it.
            when days_out > 0 then 10 * days_out
            when stays.out_at is null and stays.has_returned then days_in
            else 0
        end as distance,
        case
            when papers.feed = 'containers' then abs(days_in) <= 10
            when shares_bill or shares_voyage then abs(days_in) <= 6 * {{ voyage_days() }}
            when stays.arrival = 'GATE_IN' or stays.is_empty then false
            when papers.event = 'DUE' and papers.occurred_at < stays.starts_at then false
            when days_in < 0 then -days_in <= {{ voyage_days() }}
            when days_out > 0 then not is_other_bill and days_out <= if(papers.event = 'DUE', 30, 7)
            else stays.out_at is not null or days_in <= run.edi_lost_after_days
        end as is_possible,
        if(papers.feed = 'containers', abs(days_in), distance) as gap
    from papers
    inner join stays on papers.container_number = stays.container_number
    cross join run
),

placed as (
    select
        event_id,
        arg_min(stay, (not shares_bill, not shares_voyage, is_other_bill, gap)) as stay
    from candidates
    where is_possible
    group by event_id
),

waiting as (
    select
        papers.*,
        {{ days_apart('lag(papers.placed_at) over box', 'papers.placed_at') }} as quiet_days
    from papers
    anti join placed on papers.event_id = placed.event_id
    window box as (partition by papers.container_number order by papers.placed_at)
),

-- Visits that are only announced are numbered after any that a box has made.
voyages as (
    select
        *,
        1000000 + count_if(coalesce(quiet_days > {{ voyage_days() }}, true)) over (
            partition by container_number order by placed_at
        )::integer as stay
    from waiting
),

members as (
    select
        event_id,
        stay
    from {{ ref('int_changed_moves') }}
    union all
    select * from placed
    union all
    select
        event_id,
        stay
    from voyages
    qualify bool_or(announces and status = 'standing') over (partition by container_number, stay)
),

-- A visit is named after its manifest or its arrival, whichever was received first, even if that
-- has been corrected since. Then nothing that comes later renames it.
origins as (
    select
        events.container_number,
        members.stay,
        coalesce(
            arg_min(events.placed_at, (events.received_at, events.placed_at)) filter (
                events.announces
                and coalesce(events.placed_at <= stays.starts_at, true)
                and coalesce(events.received_at <= stays.first_received_at, true)
            ),
            any_value(coalesce(stays.first_in_at, stays.starts_at))
        ) as named_at
    from members
    inner join events on members.event_id = events.event_id
    left join stays
        on events.container_number = stays.container_number and members.stay = stays.stay
    group by events.container_number, members.stay
),

named as (
    select
        *,
        concat_ws(
            '-',
            container_number,
            strftime(timezone('UTC', named_at), '%Y%m%dT%H%M%S'),
            nullif(row_number() over (partition by container_number, named_at order by stay), 1)
        ) as visit_id
    from origins
    where named_at is not null
)

select
    members.event_id,
    members.stay,
    named.visit_id
from members
inner join events on members.event_id = events.event_id
inner join named on events.container_number = named.container_number and members.stay = named.stay
where events.status = 'standing'
