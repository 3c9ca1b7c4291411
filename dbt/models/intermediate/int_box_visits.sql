{{ config(materialized='incremental', post_hook='{{ drop_old_versions() }}') }}

-- The arrival knows the box best, and the manifest its cargo. Among equals the newest counts.
with ranked as (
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
    from {{ ref('int_changed_placings') }} as placed
    inner join {{ ref('int_changed_events') }} as events on placed.event_id = events.event_id
    where not {{ is_kept_in('int_box_visits') }}
),

told as (
    select
        visit_id,
        any_value(container_number) as container_number,
        any_value(version) as version,
        any_value(stay) as stay,
        min(occurred_at) filter (event = 'CR') as customs_released_at,
        min(occurred_at) filter (event = 'CP') as pickup_advised_at,
        arg_min(occurred_at, newest) filter (event = 'DUE') as due_at,
        -- A date that is only repeated was known from the first time.
        if(
            min(occurred_at) filter (event = 'DUE') = max(occurred_at) filter (event = 'DUE'),
            min(placed_at) filter (event = 'DUE'),
            arg_min(placed_at, newest) filter (event = 'DUE')
        ) as due_known_at,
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
)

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
left join {{ ref('int_changed_stays') }} as stays
    on told.container_number = stays.container_number and told.stay = stays.stay
