{{ config(location='../lake/connection_features.parquet') }}

with run as (
    select * from {{ ref('stg_run') }}
),

routes as (
    select
        *,
        -- With no station in the settings, the site is where each run begins.
        if(
            (select run.rail_station is null from run),
            station = arg_min(station, place) over (partition by run_id),
            is_own_station
        ) as is_here,
        max(place) over (partition by run_id) as last_place,
        max(place) filter (actual_at is not null) over (partition by run_id) as place_reached
    from {{ ref('int_train_stops') }}
),

-- Of an arrival and a departure here, the later is the departure. A run that ends here has none.
departures as (
    select
        routes.run_id,
        routes.train_id,
        routes.station,
        min(routes.scheduled_at) over (partition by routes.run_id) as arrives_at,
        routes.scheduled_at,
        routes.is_cancelled,
        coalesce(routes.actual_at, case
            when
                routes.place < routes.place_reached
                or {{ is_train_lost('routes.scheduled_at', 0) }}
                then least(routes.scheduled_at, run.as_of)
        end) as left_at
    from routes
    cross join run
    where routes.is_here and (routes.place < routes.last_place or routes.last_place = 1)
    qualify routes.place = max(routes.place) over (partition by routes.run_id)
),

-- A booking may give the number that the train has every day.
numbered as (
    select distinct
        run_id,
        scheduled_at,
        unnest([train_id, split_part(run_id, '@', 1)]) as number
    from departures
),

visits as (
    select
        visits.*,
        coalesce(calls.berthed_at, calls.planned_berthing_at) as ship_due_at,
        coalesce(visits.in_at, ship_due_at, visits.announced_at) as placed_at
    from {{ ref('int_container_visits') }} as visits
    cross join run
    left join {{ ref('int_vessel_calls') }} as calls on visits.call_id = calls.call_id
    where
        visits.category = 'import'
        and visits.state != 'lost'
        and (
            visits.run_id is not null
            -- The other boxes teach how long a release takes.
            or (
                visits.counts_for_dwell
                and visits.in_at > run.as_of - interval 1 year
                and (select count(boxes.run_id) > 0 from {{ ref('int_container_visits') }} as boxes)
            )
        )
),

booked as (
    select
        visits.visit_id,
        coalesce(numbered.run_id, visits.run_id) as run_id
    from visits
    asof left join numbered
        on visits.run_id = numbered.number and visits.placed_at <= numbered.scheduled_at
    where visits.run_id is not null
)

select
    visits.visit_id,
    visits.container_number,
    visits.owner_text,
    visits.call_id,
    visits.ship_due_at,
    visits.in_at,
    -- A box that has left was released by then, and an empty one needs no release.
    least(
        visits.customs_released_at,
        visits.out_at,
        case when visits.is_empty then least(visits.placed_at, run.as_of) end
    ) as released_at,
    visits.is_empty,
    booked.run_id,
    departures.* exclude (departures.run_id),
    -- The release is judged against this.
    departures.left_at - to_seconds(3600 * run.port_rail_cutoff_hours) as closed_at,
    case
        when departures.run_id is null then 'no_train'
        when departures.is_cancelled then 'cancelled'
        when closed_at is not null
            then if(visits.in_at <= closed_at and released_at <= closed_at, 'made', 'missed')
        when visits.in_at is not null and released_at is not null then 'released'
        else 'waiting'
    end as state
from visits
cross join run
left join booked on visits.visit_id = booked.visit_id
left join departures on booked.run_id = departures.run_id
order by visits.in_at, visits.visit_id
