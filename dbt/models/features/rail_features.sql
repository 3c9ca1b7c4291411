{{ config(location='../lake/rail_features.parquet') }}

with run as (
    select * from {{ ref('stg_run') }}
),

-- When reports stop coming, trains are not thereby getting later.
last_word as (
    select max(actual_at) as heard_at from {{ ref('int_train_stops') }}
),

routes as (
    select
        run_id,
        min(train_id) as train_id,
        bool_or(is_own_station) as calls_here,
        min(scheduled_at) filter (where not is_cancelled) as departs_at,
        max(scheduled_at) filter (where not is_cancelled) as arrives_at,
        arg_max(station, place) filter (where not is_cancelled) as terminus,
        min(actual_at) as first_report_at,
        max(place) filter (where minutes_late is not null) as place_reached
    from {{ ref('int_train_stops') }}
    group by run_id
),

stops as (
    select
        stops.*,
        row_number() over along as step,
        -- A report that is out of order counts from when all those before it were in.
        max(stops.actual_at) over along as reported_at,
        -- Of an arrival and a departure at one station, the arrival is forecast.
        coalesce(stops.station != lag(stops.station) over along, true)
        and if(routes.calls_here, stops.is_own_station, stops.station = routes.terminus)
        -- A round trip ends at its second call there. A log of arrivals has runs of one stop.
        and (
            routes.calls_here
            or stops.scheduled_at > routes.departs_at
            or stops.scheduled_at = routes.arrives_at
        ) as is_target
    from {{ ref('int_train_stops') }} as stops
    inner join routes on stops.run_id = routes.run_id
    where not stops.is_cancelled
    window along as (partition by stops.run_id order by stops.place)
),

stations as (
    select
        run_id,
        list(station order by step) as stations
    from stops
    group by run_id
),

-- A leg runs up to a stop that is forecast. Only a round trip has more than one.
legs as (
    select
        stops.run_id,
        routes.train_id,
        stops.station,
        stops.scheduled_at,
        stops.actual_at,
        stops.minutes_late,
        stops.step,
        stops.place,
        routes.departs_at,
        routes.first_report_at,
        routes.place_reached,
        lag(stops.step, 1, 0) over (partition by stops.run_id order by stops.step) as step_before
    from stops
    inner join routes on stops.run_id = routes.run_id
    where stops.is_target
),

reports as (
    select
        legs.run_id,
        legs.step as target_step,
        stops.step,
        stops.reported_at as made_at,
        stops.station as last_station,
        stops.scheduled_at as last_scheduled_at,
        stops.actual_at as last_actual_at,
        stops.minutes_late as last_minutes_late,
        lead(stops.reported_at, 1, legs.actual_at) over (leg order by stops.step) as next_report_at,
        stops.step = max(stops.step) over leg as is_last,
        stops.step = max(stops.step) filter (
            where 2 * epoch(stops.scheduled_at) <= epoch(legs.departs_at) + epoch(legs.scheduled_at)
        ) over leg as is_midway
    from stops
    inner join legs
        on
            stops.run_id = legs.run_id
            and stops.step between legs.step_before and legs.step - 1
    where stops.actual_at is not null
    window leg as (partition by legs.run_id, legs.step)
),

-- A past run is also seen as it stood before departure: up to a day ahead, and mostly less.
plans as (
    select
        run_id,
        step as target_step,
        0 as step,
        least(departs_at, first_report_at - interval 1 minute) - to_minutes(
            (5 + 1435 * (md5_number_lower(run_id) % 1000 / 1000) ** 3)::integer
        ) as made_at,
        first_report_at as next_report_at
    from legs
    where step_before = 0 and first_report_at is not null
),

unreported as (
    select count(*) as arrivals
    from legs
    cross join run
    where
        legs.actual_at is null
        and legs.first_report_at is not null
        and {{ is_train_lost('legs.scheduled_at', 0) }}
),

awaited as (
    select
        legs.run_id,
        legs.step as target_step,
        coalesce(reports.step, 0) as step,
        coalesce(last_word.heard_at, run.as_of) as made_at,
        reports.last_station,
        reports.last_scheduled_at,
        reports.last_actual_at,
        {{ minutes_between('legs.scheduled_at', 'last_word.heard_at') }}
        - greatest(reports.last_minutes_late, 0) as minutes_overdue
    from legs
    cross join run
    cross join last_word
    left join reports
        on legs.run_id = reports.run_id and legs.step = reports.target_step and reports.is_last
    where
        coalesce(legs.place_reached, 0) < legs.place
        and {{ hours_between('run.as_of', 'legs.departs_at') }} <= 24 * run.rail_days_ahead
        and not ({{ is_train_lost('legs.scheduled_at', 'reports.last_minutes_late') }})
    qualify legs.step = min(legs.step) over (partition by legs.run_id)
),

-- Where far more arrivals go unreported than were ever this late, an overdue train is in already.
waiting as (
    select
        awaited.*,
        true as is_open
    from awaited
    cross join unreported
    where
        coalesce(awaited.minutes_overdue, 0) <= 60
        or unreported.arrivals <= 10 * (
            select count(*) + 1 from legs
            where legs.minutes_late > 60 and legs.minutes_late > awaited.minutes_overdue
        )
),

moments as (
    select * from reports
    union all by name
    select * from plans
    union all by name
    select * from waiting
)

select
    case
        when moments.is_open
            then {{ train_stop_id('legs') }}
        else legs.run_id || '|' || moments.step
    end as entity_id,
    moments.made_at,
    case when legs.actual_at > moments.made_at then legs.actual_at end as known_at,
    if(moments.step = 0, 'planned', 'under_way') as state,
    coalesce(moments.is_open, false) as is_open,
    run.as_of,
    run.is_replay,
    legs.run_id,
    legs.train_id,
    legs.departs_at,
    legs.station,
    legs.scheduled_at,
    moments.last_station,
    moments.last_scheduled_at,
    moments.last_actual_at,
    array_to_string(stations.stations[moments.step + 1:legs.step], ' > ') as route_ahead,
    moments.next_report_at,
    coalesce(moments.is_midway, false) as is_midway,
    moments.step = 0 as is_planned,
    case when legs.actual_at > moments.made_at then legs.minutes_late end as minutes_late,
    case
        when moments.is_open
            then {{ minutes_between('legs.scheduled_at', 'moments.made_at') }}
    end as minutes_late_spent
from moments
inner join legs on moments.run_id = legs.run_id and moments.target_step = legs.step
inner join stations on moments.run_id = stations.run_id
cross join run
order by moments.made_at, entity_id
