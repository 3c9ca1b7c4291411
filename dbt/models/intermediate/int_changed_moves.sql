{{ config(materialized='ephemeral') }}

with moves as (
    select
        event_id,
        container_number,
        event,
        occurred_at,
        authority,
        event in ('IN', 'GATE_IN') as is_arrival,
        -- Of moves in one minute, a discharge comes first and a return by road last.
        list_position(['IN', 'OUT', 'LOAD', 'GATE_IN'], event) as step,
        case
            when is_day_only and event = 'OUT' then occurred_at + interval '23:59:59'
            when feed = 'containers' and event = 'OUT'
                then greatest(placed_at, occurred_at - interval '1 second')
            else occurred_at
        end as own_turn
    from {{ ref('int_changed_events') }}
    where is_move and is_here and status = 'standing' and container_number is not null
),

-- A carrier's echo takes the turn of the terminal's own report, or a wrong zone could put it
-- after the next move.
in_turn as (
    select
        *,
        if(
            authority = min(authority) over nearby,
            own_turn,
            arg_min(own_turn, authority) over nearby
        ) as turn
    from moves
    window nearby as (
        partition by container_number, event
        order by epoch(occurred_at) / 86400
        range between {{ same_event_days() }} preceding and {{ same_event_days() }} following
    )
),

opened as (
    select
        *,
        {{ days_apart('lag(turn) over box', 'turn') }} <= {{ same_event_days() }} as is_soon,
        coalesce(
            if(
                is_arrival,
                lag(event) over box = event and is_soon,
                lag(is_arrival) over box or is_soon
            ),
            false
        ) as goes_on
    from in_turn
    window box as (partition by container_number order by turn, step, event_id)
)

select
    event_id,
    container_number,
    is_arrival,
    count_if(not goes_on) over (
        partition by container_number order by turn, step, event_id
    )::integer as stay
from opened
