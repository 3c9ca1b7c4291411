with run as (
    select * from {{ ref('stg_run') }}
),

current_keys as (
    select calls.*
    from {{ ref('stg_vessel_calls') }} as calls
    anti join {{ ref('int_call_ids') }} as ids on calls.call_id = ids.former_call_id
),

known_now as (
    select
        calls.* replace (
            -- A log with one column for both gives a future berthing as its plan.
            coalesce(
                calls.planned_berthing_at,
                case when calls.berthed_at > run.as_of then calls.berthed_at end
            ) as planned_berthing_at,
            {{ if_past('calls.berthed_at') }} as berthed_at,
            coalesce({{ if_past('calls.work_started_at') }}, lifts.started_at) as work_started_at,
            coalesce({{ if_past('calls.work_ended_at') }}, lifts.ended_at) as work_ended_at,
            coalesce(nullif(calls.crane_hours, 0), lifts.crane_hours) as crane_hours,
            {{ if_past('calls.unberthed_at') }} as unberthed_at
        ),
        -- Work times are sometimes keyed in before the berthing that they follow.
        coalesce(calls.berthed_at > run.as_of, false) as is_yet_to_berth,
        lifts.moves as counted_moves,
        lifts.cranes as cranes_used,
        -- When all of the call's hours were known. A last move is not seen as such at once.
        greatest(
            {{ if_past('calls.unberthed_at') }},
            coalesce({{ if_past('calls.work_ended_at') }}, lifts.known_at),
            case when coalesce(calls.crane_hours, 0) = 0 then lifts.known_at end
        ) as known_at
    from current_keys as calls
    cross join run
    left join {{ ref('int_crane_work') }} as lifts on calls.call_id = lifts.call_id
),

timed as (
    select
        calls.* exclude (calls.crane_hours, calls.is_yet_to_berth),
        {{ hours_between('calls.berthed_at', 'calls.unberthed_at') }} as berth_hours,
        case
            when calls.work_ended_at > calls.work_started_at and not calls.is_yet_to_berth
                then {{ hours_between('calls.work_started_at', 'calls.work_ended_at') }}
        end as handling_hours,
        -- Until the work ends, a figure in this column is a running total or a plan.
        case
            when coalesce(calls.work_ended_at, calls.unberthed_at) is not null
                then case when not calls.is_yet_to_berth then calls.crane_hours end
        end as crane_hours,
        {{ hours_between('coalesce(calls.berthed_at, calls.planned_berthing_at)', 'run.as_of') }}
        / 24 as age_days
    from known_now as calls
    cross join run
)

select
    timed.* exclude (timed.age_days),
    case
        when timed.is_cancelled then 'cancelled'
        when timed.unberthed_at is not null then 'departed'
        -- Some logs record the work and never the lines.
        when timed.berthed_at is null and timed.handling_hours is not null then 'departed'
        when timed.berthed_at is null
            then if(timed.age_days > run.handling_plan_lost_after_days, 'lost', 'planned')
        when timed.age_days <= run.handling_stay_lost_after_days then 'at_berth'
        else if(timed.work_ended_at is null, 'lost', 'departed')
    end as state
from timed
cross join run
