{{ config(materialized='ephemeral') }}

with events as (
    select * from {{ ref('int_changed_events') }}
),

-- Of several reports of one move, the terminal's counts, then one with a time, then the newest.
ranked as (
    select
        events.*,
        moves.stay,
        moves.is_arrival,
        row_number() over (
            partition by moves.container_number, moves.stay
            order by
                events.authority asc,
                events.is_day_only asc,
                events.sent_at desc,
                events.row_id desc
        ) as choice
    from {{ ref('int_changed_moves') }} as moves
    inner join events on moves.event_id = events.event_id
),

stays as (
    select
        container_number,
        stay,
        arg_min(event, choice) filter (is_arrival) as arrival,
        arg_min(occurred_at, choice) filter (is_arrival) as in_at,
        arg_min(event, choice) filter (not is_arrival) as departure,
        arg_min(occurred_at, choice) filter (not is_arrival) as left_at,
        coalesce(in_at, left_at) as starts_at,
        arg_min(is_empty, if(is_arrival, choice, choice + 1e6)) as is_empty,
        flatten(list(bills)) as bills,
        list(distinct voyage) as voyages
    from ranked
    group by container_number, stay
    -- With no arrival, only an import's gate-out is worth a visit.
    having in_at is not null or bool_or(
        event = 'OUT' and is_empty is not true and coalesce(category, 'import') = 'import'
    )
),

-- Corrected arrivals count here, so that a correction does not rename the visit.
arrivals as (
    select
        events.container_number,
        events.occurred_at,
        events.received_at,
        events.row_id,
        arg_min(stays.stay, {{ days_apart('events.occurred_at', 'stays.in_at') }}) as stay
    from events
    inner join stays
        on events.container_number = stays.container_number and events.event = stays.arrival
    where events.is_here and {{ days_apart('events.occurred_at', 'stays.in_at') }} <= 10
    group by all
),

first_told as (
    select
        container_number,
        stay,
        min(received_at) as first_received_at,
        arg_min(occurred_at, (received_at, row_id)) as first_in_at
    from arrivals
    group by container_number, stay
)

select
    stays.* exclude (stays.left_at),
    first_told.first_received_at,
    first_told.first_in_at,
    -- A gate-out with no time of day would otherwise come before that day's discharge.
    case when stays.left_at is not null then greatest(stays.left_at, stays.in_at) end as out_at,
    lead(stays.stay) over (partition by stays.container_number order by stays.stay) is not null
        as has_returned
from stays
left join first_told
    on stays.container_number = first_told.container_number and stays.stay = first_told.stay
