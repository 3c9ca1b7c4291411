with run as (
    select * from {{ ref('stg_run') }}
),

stays as (
    select * from {{ ref('int_container_stays') }}
),

-- Releases, advices, due dates and manifests: what may come before the box, or after it has left.
papers as (
    select * from {{ ref('int_container_events') }}
    where not is_move and is_here and status = 'standing' and container_number is not null
),

candidates as (
    select
        papers.event_id,
        stays.visit_id,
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
        arg_min(visit_id, (not shares_bill, not shares_voyage, is_other_bill, gap)) as visit_id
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

voyages as (
    select
        *,
        max(
            case when coalesce(quiet_days > {{ voyage_days() }}, true) then placed_at end
        ) over (partition by container_number order by placed_at) as first_at
    from waiting
)

select
    moves.event_id,
    stays.visit_id
from {{ ref('int_container_moves') }} as moves
inner join stays on moves.container_number = stays.container_number and moves.stay = stays.stay

union all

select * from placed

union all

select
    event_id,
    concat(container_number, '-announced-', {{ stamp('first_at') }}) as visit_id
from voyages
qualify bool_or(announces) over (partition by container_number, first_at)
