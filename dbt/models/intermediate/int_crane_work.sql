with run as (
    select * from {{ ref('stg_run') }}
),

received as (
    {{ newest_rows('crane_moves') }}
),

calls as (
    select
        calls.call_id,
        {{ if_past('calls.berthed_at') }} as berthed_at,
        {{ if_past('calls.unberthed_at') }} as unberthed_at,
        calls.planned_berthing_at,
        coalesce(
            nullif(list_sum([calls.discharge_moves, calls.load_moves]), 0), nullif(calls.moves, 0)
        ) as logged_moves,
        upper(coalesce(calls.terminal, '')) as terminal
    from {{ ref('stg_vessel_calls') }} as calls
    cross join run
    where coalesce(calls.berthed_at <= run.as_of, true)
),

moves as (
    select
        received.call_id,
        calls.terminal,
        upper(received.crane) as crane,
        received.moved_at,
        -- Lifting these is work, but moves no box.
        not regexp_matches(coalesce(received.kind, ''), 'hatch|cover|\blids?\b|gear|cage', 'i')
            as is_box
    from received
    inner join calls on received.call_id = calls.call_id
    cross join run
    where
        received.moved_at <= run.as_of
        -- A move far outside the stay has a wrong date, or belongs to an earlier use of the id.
        and received.moved_at >= coalesce(
            calls.berthed_at - interval 6 hour, calls.planned_berthing_at - interval 7 day
        )
        and received.moved_at <= coalesce(
            calls.unberthed_at + interval 6 hour,
            coalesce(calls.berthed_at, calls.planned_berthing_at)
            + to_seconds(86400 * run.handling_stay_lost_after_days)
        )
),

-- A twin lift is two moves and one cycle.
lifts as (
    select
        call_id,
        crane,
        moved_at,
        count(*) filter (is_box) as boxes,
        -- Null where the crane comes from another ship.
        case
            when call_id = lag(call_id) over along
                then {{ minutes_between('lag(moved_at) over along', 'moved_at') }}
        end as gap_minutes
    from moves
    group by terminal, call_id, crane, moved_at
    window along as (partition by terminal, crane order by moved_at, call_id)
),

worked as (
    select
        lifts.call_id,
        min(lifts.moved_at) as started_at,
        max(lifts.moved_at) as ended_at,
        sum(lifts.boxes)::bigint as moves,
        count(distinct lifts.crane) as cranes,
        -- Each spell of a crane's work runs from its first move to its last.
        sum(lifts.gap_minutes) filter (lifts.gap_minutes <= run.port_crane_break_minutes)
        / 60 as crane_hours
    from lifts
    cross join run
    group by lifts.call_id
),

judged as (
    select
        worked.*,
        worked.moves / calls.logged_moves as share,
        min(worked.started_at) over history as history_starts_at,
        max(worked.ended_at) over history as history_ends_at,
        -- The work is over once the ship has left or, failing news of that, the cranes have worked
        -- other ships for a day.
        case
            when calls.unberthed_at is not null then greatest(calls.unberthed_at, worked.ended_at)
            when history_ends_at >= worked.ended_at + interval 24 hour
                then worked.ended_at + interval 24 hour
        end as known_at,
        -- An export may begin or end in the middle of a call.
        coalesce(history_starts_at <= calls.berthed_at + interval 4 hour, true) as has_start,
        coalesce(history_ends_at >= calls.unberthed_at - interval 4 hour, true) as has_end,
        known_at is not null and coalesce(
            share >= 0.95 or (share >= 2 / 3 and has_start and has_end), has_start and has_end
        ) as is_whole
    from worked
    inner join calls on worked.call_id = calls.call_id
    window history as (partition by calls.terminal)
)

select
    call_id,
    case when is_whole or (has_start and known_at is null) then started_at end as started_at,
    case when is_whole then ended_at end as ended_at,
    case when is_whole then known_at end as known_at,
    case when is_whole then moves end as moves,
    case when is_whole then cranes end as cranes,
    case when is_whole then crane_hours end as crane_hours
from judged
