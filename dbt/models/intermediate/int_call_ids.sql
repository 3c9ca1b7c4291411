-- In a log without call ids the key holds the berthing time, so one call gets a new key each
-- time its plan moves, and again when it berths. This follows each key to the call's current one.
with recursive calls as (
    select
        call_id,
        is_id_derived,
        planned_berthing_at,
        berthed_at,
        first_delivery,
        last_delivery,
        coalesce(berthed_at, planned_berthing_at) as berthing_at,
        -- An open stay is taken as long enough to catch morning keyed in for evening.
        coalesce(unberthed_at, work_ended_at, berthing_at + interval 13 hour) as leaves_at,
        coalesce(terminal, '') as terminal,
        coalesce(upper(vessel_name), imo::text, mmsi::text, call_sign) as ship
    from {{ ref('stg_vessel_calls') }}
),

pairs as (
    select
        earlier.call_id,
        later.call_id as next_call_id,
        earlier.berthed_at is not null as had_berthed,
        later.berthed_at is not null as has_berthed,
        earlier.terminal = later.terminal as is_same_terminal,
        earlier.planned_berthing_at = later.planned_berthing_at as is_same_plan,
        earlier.berthed_at < later.leaves_at
        and later.berthed_at < earlier.leaves_at as is_overlapping,
        -- One key stopped coming when the other began to.
        earlier.last_delivery < later.first_delivery as takes_over,
        abs({{ hours_between('earlier.berthing_at', 'later.berthing_at') }}) as hours_apart
    from calls as earlier
    inner join calls as later on earlier.ship = later.ship
    where earlier.is_id_derived
),

successors as (
    select
        call_id,
        next_call_id
    from pairs
    where
        case
            -- The berthing time was corrected: a ship cannot lie at one terminal twice at once.
            when had_berthed
                then
                    takes_over and has_berthed and is_same_terminal
                    and (is_same_plan or is_overlapping)
            -- The plan came true, in whichever order the two rows arrived.
            when has_berthed and is_same_plan then true
            -- The plan moved, to another terminal or in time.
            else takes_over and (is_same_plan or (is_same_terminal and hours_apart <= 36))
        end
    qualify row_number() over (partition by call_id order by hours_apart, next_call_id) = 1
),

chains as (
    select
        call_id as former_call_id,
        next_call_id as call_id
    from successors
    union all
    select
        chains.former_call_id,
        successors.next_call_id as call_id
    from chains
    inner join successors on chains.call_id = successors.call_id
)

select
    chains.former_call_id,
    chains.call_id
from chains
anti join successors on chains.call_id = successors.call_id
