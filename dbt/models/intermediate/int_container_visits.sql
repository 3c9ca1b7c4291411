with run as (
    select * from {{ ref('stg_run') }}
),

visits as (
    select * from {{ ref('int_box_visits') }}
),

calls as (
    select
        call_id,
        coalesce(berthed_at, planned_berthing_at) as berthing_at,
        unnest([call_id, imo::varchar, call_sign, upper(vessel_name)]) as ship_name
    from {{ ref('int_vessel_calls') }}
    where not is_cancelled
),

-- Joining by month first keeps each ship from meeting every call that it ever made.
call_months as (
    select
        *,
        unnest(generate_series(
            {{ month_number('berthing_at - to_days(' ~ voyage_days() ~ ')') }},
            {{ month_number('berthing_at + to_days(7)') }}
        )) as month
    from calls
),

ships as (
    select distinct
        ship_names,
        ship_at,
        arrival is null as is_awaited,
        unnest(ship_names) as ship_name
    from visits
    where call_id is null and arrival is distinct from 'GATE_IN'
),

-- The call whose id is the voyage, or else the ship's call that lies nearest in time.
calls_of_ships as (
    select
        ships.ship_names,
        ships.ship_at,
        ships.is_awaited,
        arg_min(calls.call_id, (
            calls.call_id is distinct from ships.ship_names[1],
            {{ days_apart('calls.berthing_at', 'ships.ship_at') }}
        )) as call_id
    from ships
    inner join call_months as calls
        on ships.ship_name = calls.ship_name and {{ month_number('ships.ship_at') }} = calls.month
    where
        {{ hours_between('ships.ship_at', 'calls.berthing_at') }} / 24
        between -7 + 4 * ships.is_awaited::integer and if(ships.is_awaited, {{ voyage_days() }}, 1)
    group by ships.ship_names, ships.ship_at, ships.is_awaited
)

select
    visits.* exclude (
        visits.stay, visits.arrival, visits.has_returned, visits.goes_on_by_sea,
        visits.ship_at, visits.ship_names, visits.version
    ) replace (coalesce(visits.call_id, calls_of_ships.call_id) as call_id),
    {{ size_ft('visits.iso_type') }} as size_ft,
    {{ is_reefer('visits.iso_type') }} as is_reefer,
    {{ hours_between('visits.in_at', 'visits.out_at') }} as stay_hours,
    case
        when visits.out_at is not null then 'OUT'
        when visits.in_at is null
            then if(
                {{ hours_between('visits.announced_at', 'run.as_of') }} > 24 * {{ voyage_days() }},
                'lost',
                'announced'
            )
        when visits.has_returned then 'lost'
        when {{ hours_between('visits.in_at', 'run.as_of') }} > 24 * run.edi_lost_after_days
            then 'lost'
        when visits.pickup_advised_at is not null then 'CP'
        when visits.customs_released_at is not null then 'CR'
        else 'IN'
    end as state,
    visits.category = 'import'
    and not visits.is_empty
    and coalesce(visits.arrival = 'IN', state = 'announced') as counts_for_dwell,
    case when counts_for_dwell then stay_hours end as dwell_hours
from visits
left join calls_of_ships
    on
        visits.ship_names = calls_of_ships.ship_names
        and visits.ship_at = calls_of_ships.ship_at
        and (visits.arrival is null) = calls_of_ships.is_awaited
cross join run
