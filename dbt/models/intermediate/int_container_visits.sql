with run as (
    select * from {{ ref('stg_run') }}
),

-- The arrival knows the box best, and the manifest its cargo. Among equals the newest counts.
ranked as (
    select
        events.*,
        placed.visit_id,
        placed.stay,
        row_number() over (
            partition by placed.visit_id
            order by events.authority asc, events.sent_at desc, events.row_id desc
        ) as newest,
        newest + 1e6 * case
            when events.event in ('IN', 'GATE_IN') then 0
            when events.is_move then 2
            else 1
        end as for_box,
        newest + 1e6 * case
            when events.feed = 'containers' then 0
            when events.event is null then 1
            else 2 + events.is_move::integer
        end as for_cargo
    from {{ ref('int_visit_events') }} as placed
    inner join {{ ref('int_container_events') }} as events on placed.event_id = events.event_id
),

told as (
    select
        visit_id,
        any_value(container_number) as container_number,
        any_value(stay) as stay,
        min(occurred_at) filter (event = 'CR') as customs_released_at,
        min(occurred_at) filter (event = 'CP') as pickup_advised_at,
        arg_min(occurred_at, newest) filter (event = 'DUE') as due_at,
        arg_min(placed_at, newest) filter (event = 'DUE') as due_known_at,
        min(placed_at) filter (event is null) as announced_at,
        arg_min(category, for_box) as category,
        bool_or(event = 'IN' and len(location) = 5 and location <> discharge_port and authority = 3)
            as goes_on_by_sea,
        arg_min(is_empty, for_box) as is_empty,
        arg_min(call_id, for_box) as call_id,
        arg_min(vessel_id, for_box) as vessel_id,
        arg_min(vessel_name, for_box) as vessel_name,
        arg_min(voyage, for_box) as voyage,
        arg_min(nullif(iso_type, '0000'), for_box) as iso_type,
        arg_min(carrier, for_box) as carrier,
        arg_min(weight_kg, for_box) as weight_kg,
        arg_min(run_id, newest) as run_id,
        arg_min(origin_country, for_cargo) as origin_country,
        arg_min(bill_of_lading, for_cargo) as bill_of_lading,
        arg_min(owner_text, for_cargo) as owner_text,
        arg_min(cargo_text, for_cargo) as cargo_text,
        -- A code belongs with its own text, where a box holds the goods of several bills.
        arg_min_null(hs_code, for_cargo) filter (coalesce(cargo_text, hs_code) is not null)
            as hs_code
    from ranked
    group by visit_id
),

visits as (
    select
        told.* replace (
            coalesce(told.is_empty, false) as is_empty,
            coalesce(told.category, case
                when stays.arrival = 'GATE_IN' then 'export'
                when stays.departure = 'LOAD' or told.goes_on_by_sea then 'transhipment'
                else 'import'
            end) as category
        ),
        stays.arrival,
        stays.in_at,
        stays.out_at,
        stays.has_returned,
        date_trunc('hour', coalesce(stays.starts_at, told.announced_at)) as ship_at,
        [told.voyage, told.vessel_id, upper(told.vessel_name)] as ship_names
    from told
    left join {{ ref('int_container_stays') }} as stays
        on told.container_number = stays.container_number and told.stay = stays.stay
),

calls as (
    select
        call_id,
        coalesce(berthed_at, planned_berthing_at) as berthing_at,
        unnest([call_id, imo::varchar, call_sign, upper(vessel_name)]) as ship_name
    from {{ ref('int_vessel_calls') }}
    where not is_cancelled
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
    inner join calls on ships.ship_name = calls.ship_name
    where
        {{ hours_between('ships.ship_at', 'calls.berthing_at') }} / 24
        between -7 + 4 * ships.is_awaited::integer and if(ships.is_awaited, {{ voyage_days() }}, 1)
    group by ships.ship_names, ships.ship_at, ships.is_awaited
)

select
    visits.* exclude (
        visits.stay, visits.arrival, visits.has_returned, visits.goes_on_by_sea,
        visits.ship_at, visits.ship_names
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
