with stops as (
    select * from {{ ref('stg_train_stops') }}
),

-- Only these few ids can need mending, and the rest are spared the windows.
suspects as (
    select run_id
    from stops
    group by run_id
    having max(scheduled_at) - min(scheduled_at) > interval 12 hour
),

neighboured as (
    select
        stops.*,
        max(stops.scheduled_at) over whole - min(stops.scheduled_at) over whole < interval 1 day
        and max(stops.scheduled_at) over numbered - stops.scheduled_at > interval 12 hour
        and stops.stop_number is not null as is_past_midnight,
        row_number() over timed > 1
        and stops.scheduled_at - lag(stops.scheduled_at) over timed > interval 1 hour
        and coalesce(
            stops.stop_number < lag(stops.stop_number) over timed,
            stops.station = first(stops.station) over timed
            and lead(stops.station) over timed = nth_value(stops.station, 2) over timed,
            false
        ) as starts_again
    from stops
    semi join suspects on stops.run_id = suspects.run_id
    window
        whole as (partition by stops.run_id),
        numbered as (partition by stops.run_id order by stops.stop_number, stops.scheduled_at),
        timed as (partition by stops.run_id order by stops.scheduled_at, stops.stop_number)
),

trips as (
    select
        *,
        case
            when not bool_or(is_past_midnight) over (partition by run_id)
                then
                    count(*) filter (where starts_again)
                        over (partition by run_id order by scheduled_at, stop_number)
        end as trip
    from neighboured
),

mended as (
    select
        trips.* exclude (trips.is_past_midnight, trips.starts_again, trips.trip) replace (
            -- A train's number, given as the id of each day's run. The first run keeps it bare,
            -- as it was before any other was known.
            case
                when trips.trip > 0
                    then trips.run_id || strftime(
                        timezone(run.timezone, min(trips.scheduled_at) over each_trip),
                        '@%Y-%m-%dT%H:%M'
                    )
                else trips.run_id
            end as run_id,
            -- A log of clock times that gives a whole run the date on which it set out.
            trips.scheduled_at + to_days(trips.is_past_midnight::integer) as scheduled_at
        )
    from trips
    cross join {{ ref('stg_run') }} as run
    window each_trip as (partition by trips.run_id, trips.trip)

    union all by name

    select stops.*
    from stops
    anti join suspects on stops.run_id = suspects.run_id
)

select
    * replace (
        -- No train is most of a day early: its clock passed midnight, and its date did not.
        case
            when actual_at < scheduled_at - interval 18 hour then actual_at + interval 24 hour
            else actual_at
        end as actual_at
    )
from mended
