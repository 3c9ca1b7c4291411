with stops as (
    {{ newest_rows('train_stops') }}
),

-- The scheduled time is part of the key, so a stop that is retimed arrives as a new one.
retimed as (
    select stops._key
    from stops
    semi join stops as newer
        on
            stops.run_id = newer.run_id
            and stops.station = newer.station
            and stops._last_delivery < newer._first_delivery
            and stops.stop_number is not distinct from newer.stop_number
            and abs({{ hours_between('stops.scheduled_at', 'newer.scheduled_at') }}) < 18
            and (stops.actual_at is null or stops.actual_at = newer.actual_at)
)

select
    stops.run_id,
    {{ without_point('stops.train_id') }} as train_id,
    stops.stop_number,
    stops.station,
    stops.scheduled_at,
    stops.actual_at,
    stops.traction,
    stops.region,
    coalesce(stops.is_cancelled, false) as is_cancelled,
    stops._delivery as delivery
from stops
anti join retimed on stops._key = retimed._key
