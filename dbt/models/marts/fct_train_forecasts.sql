with issued as (
    select
        issued_forecasts.*,
        issued_forecasts.entity_id ->> 0 as run_id,
        issued_forecasts.entity_id ->> 1 as station,
        to_timestamp((issued_forecasts.entity_id ->> 2)::bigint) as scheduled_at,
        run.is_simulated
    from {{ source('store', 'issued_forecasts') }} as issued_forecasts
    cross join {{ ref('stg_run') }} as run
    where
        issued_forecasts.model = 'rail'
        and issued_forecasts.target = 'minutes_late'
        and issued_forecasts.made_at <= run.as_of
),

-- A stop may have been retimed since. Its outcome counts from the time that was forecast against.
resolved as (
    select
        issued.*,
        stops.train_id,
        case
            when not stops.is_cancelled
                then {{ minutes_between('issued.scheduled_at', 'stops.actual_at') }}
        end as actual
    from issued
    left join {{ ref('int_train_stops') }} as stops
        on issued.run_id = stops.run_id and issued.station = stops.station
    qualify row_number() over (
        partition by issued.entity_id, issued.made_at
        order by abs(epoch(stops.scheduled_at) - epoch(issued.scheduled_at)), stops.place
    ) = 1
)

select
    resolved.run_id,
    resolved.train_id,
    resolved.station,
    resolved.made_at,
    resolved.made_at = max(resolved.made_at) over (partition by resolved.run_id, resolved.station)
        as is_latest,
    is_latest and waiting.entity_id is not null as is_current,
    resolved.forecast,
    resolved.p10,
    resolved.p90,
    resolved.scheduled_at,
    resolved.scheduled_at + to_seconds(round(60 * resolved.forecast)) as expected_at,
    resolved.actual,
    resolved.forecast - resolved.actual as error_minutes,
    resolved.state,
    resolved.method,
    resolved.model_version,
    resolved.is_replay,
    resolved.is_simulated
from resolved
left join {{ ref('rail_features') }} as waiting
    on resolved.entity_id = waiting.entity_id and waiting.is_open
order by resolved.made_at, resolved.scheduled_at, resolved.run_id
