-- In a log without call ids the key holds the berthing time, so one call gets a new key each
-- time its plan moves, and again when it berths. This follows each key to the call's current one.
with recursive calls as (
    select
        call_id,
        planned_berthing_at,
        berthed_at,
        first_delivery,
        last_delivery,
        coalesce(berthed_at, planned_berthing_at) as berthing_at,
        coalesce(unberthed_at, work_ended_at, berthing_at + interval 6 hour) as leaves_at,
        coalesce(terminal, '') as terminal,
        coalesce(upper(vessel_name), imo::text, mmsi::text, call_sign) as ship
    from {{ ref('stg_vessel_calls') }}
    where is_id_derived
),

successors as (
    select
        earlier.call_id,
        later.call_id as next_call_id
    from calls as earlier
    inner join calls as later on earlier.terminal = later.terminal and earlier.ship = later.ship
    where
        (
            -- The plan came true, in whichever order the two rows arrived.
            earlier.berthed_at is null
            and later.berthed_at is not null
            and earlier.planned_berthing_at = later.planned_berthing_at
        )
        or (
            -- One key stopped coming when the other began to.
            earlier.last_delivery < later.first_delivery
            and case
                when earlier.berthed_at is null
                    then abs({{ hours_between('earlier.berthing_at', 'later.berthing_at') }}) <= 36
                -- A ship cannot lie at one terminal twice at once: the time was corrected.
                else earlier.berthed_at < later.leaves_at and later.berthed_at < earlier.leaves_at
            end
        )
    qualify row_number() over (
        partition by earlier.call_id
        order by abs(epoch(later.berthing_at) - epoch(earlier.berthing_at)), later.call_id
    ) = 1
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
