with forecasts as (
    select
        issued_forecasts.*,
        run.is_simulated
    from {{ source('store', 'issued_forecasts') }} as issued_forecasts
    cross join {{ ref('stg_run') }} as run
    where issued_forecasts.model = 'handling' and issued_forecasts.made_at <= run.as_of
),

vanished as (
    select distinct forecasts.entity_id
    from forecasts
    anti join {{ ref('stg_vessel_calls') }} as calls on forecasts.entity_id = calls.call_id
),

-- A derived key ends in its berthing time, so correcting the time zone shifts every one of them.
shifted as (
    select
        vanished.entity_id,
        calls.call_id,
        abs({{ hours_between(
            'try_cast(vanished.entity_id[-20:] as timestamptz)',
            'try_cast(calls.call_id[-20:] as timestamptz)'
        ) }}) as hours_apart
    from vanished
    inner join {{ ref('stg_vessel_calls') }} as calls
        on vanished.entity_id[:-21] = calls.call_id[:-21]
    where calls.is_id_derived and hours_apart <= 26
    qualify row_number() over (
        partition by vanished.entity_id order by hours_apart, calls.call_id
    ) = 1
),

-- An id that a spreadsheet wrote as 5101.0 is mended when its file is read.
mended as (
    select
        vanished.entity_id,
        calls.call_id
    from vanished
    inner join {{ ref('stg_vessel_calls') }} as calls on vanished.entity_id = calls.call_id || '.0'
),

followed as (
    select
        forecasts.*,
        coalesce(ids.call_id, shifted.call_id, mended.call_id, forecasts.entity_id) as call_id
    from forecasts
    left join shifted on forecasts.entity_id = shifted.entity_id
    left join mended on forecasts.entity_id = mended.entity_id
    left join {{ ref('int_call_ids') }} as ids
        on coalesce(shifted.call_id, forecasts.entity_id) = ids.former_call_id
),

-- Two keys that were forecast side by side may since have turned out to be one call.
issued as (
    select * from followed
    qualify row_number() over (
        partition by call_id, target, made_at order by call_id != entity_id, entity_id
    ) = 1
),

resolved as (
    select
        issued.*,
        calls.terminal,
        calls.berth,
        calls.vessel_name,
        calls.state as call_state,
        coalesce(calls.berthed_at, calls.planned_berthing_at) as berthing_at,
        case issued.target
            when 'berth_hours' then calls.berth_hours
            when 'handling_hours' then calls.handling_hours
            when 'crane_hours' then calls.crane_hours
        end as actual
    from issued
    left join {{ ref('int_vessel_calls') }} as calls on issued.call_id = calls.call_id
)

select
    call_id,
    target,
    made_at,
    made_at = max(made_at) over (partition by call_id, target) as is_latest,
    is_latest and actual is null and coalesce(call_state in ('planned', 'at_berth'), false)
        as is_current,
    forecast,
    p10,
    p90,
    actual,
    forecast - actual as error_hours,
    state,
    call_state,
    terminal,
    berth,
    vessel_name,
    berthing_at,
    method,
    model_version,
    is_replay,
    is_simulated
from resolved
order by made_at, berthing_at, call_id, target
