{{ config(location='../lake/handling_features.parquet') }}

with run as (
    select * from {{ ref('stg_run') }}
),

deliveries as (
    {{ loaded_deliveries('vessel_calls') }}
),

-- When a log stops coming, its ships are not thereby still at their berths.
last_word as (
    select least(max(deliveries.received_at), max(run.as_of)) as heard_at
    from deliveries
    cross join run
),

calls as (
    select
        * replace (
            -- Where a log has no berthing time, the start of work is the nearest thing to it.
            coalesce(
                berthed_at, case when state = 'departed' then work_started_at end
            ) as berthed_at
        ),
        state in ('planned', 'at_berth') as is_open,
        greatest(unberthed_at, work_ended_at) as ended_at
    from {{ ref('int_vessel_calls') }}
    where state != 'cancelled'
),

judged as (
    select
        calls.*,
        -- A stay as long as a lost one was a lay-up or a wrong date, and teaches nothing.
        {{ hours_between('calls.berthed_at', 'calls.ended_at') }}
        between 0.01 and 24 * run.handling_stay_lost_after_days as is_sound
    from calls
    cross join run
    -- A ship that berthed and was then lost stays in, with no outcome: it did take up the quay.
    where calls.is_open or calls.berthed_at is not null
)

select
    judged.call_id as entity_id,
    (
        select list(ids.former_call_id order by ids.former_call_id)
        from {{ ref('int_call_ids') }} as ids
        where ids.call_id = judged.call_id
    ) as former_call_ids,
    coalesce(judged.berthed_at, run.as_of) as made_at,
    case when judged.is_sound then judged.known_at end as known_at,
    judged.state,
    judged.is_open,
    run.as_of,
    run.is_replay,
    judged.terminal,
    judged.berth,
    coalesce(
        judged.vessel_name, judged.imo::text, judged.mmsi::text, judged.call_sign
    ) as vessel_name,
    judged.carrier,
    judged.service,
    judged.length_m,
    judged.gross_tonnage,
    judged.planned_berthing_at,
    judged.berthed_at,
    judged.planned_unberthing_at,
    judged.discharge_moves,
    judged.load_moves,
    judged.restow_moves,
    judged.moves,
    judged.teu,
    judged.cargo_tonnes,
    judged.hatch_covers,
    judged.cranes_planned,
    case
        when judged.is_sound and judged.berth_hours > 0 then judged.berth_hours
    end as berth_hours,
    case
        when judged.is_sound and judged.handling_hours <= 24 * run.handling_stay_lost_after_days
            then judged.handling_hours
    end as handling_hours,
    case when judged.is_sound then judged.crane_hours end as crane_hours,
    case
        when judged.state = 'at_berth'
            then greatest({{ hours_between('judged.berthed_at', 'last_word.heard_at') }}, 0)
    end as berth_hours_spent,
    case
        -- Work that began long before the ship came has a wrong date.
        when
            judged.state = 'at_berth'
            and judged.work_started_at > judged.berthed_at - interval 6 hour
            then greatest({{ hours_between('judged.work_started_at', 'last_word.heard_at') }}, 0)
    end as handling_hours_spent
from judged
cross join run
cross join last_word
order by made_at, entity_id
