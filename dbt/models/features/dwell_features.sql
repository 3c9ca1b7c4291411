{{ config(location='../lake/dwell_features.parquet') }}

with run as (
    select * from {{ ref('stg_run') }}
),

visits as (
    select * from {{ ref('int_container_visits') }}
    where
        counts_for_dwell
        and case state
            when 'announced' then true
            when 'lost' then false
            when 'OUT' then out_at >= in_at
            else in_at is not null
        end
)

select
    visits.visit_id,
    visits.container_number,
    visits.state,
    run.as_of,
    run.is_replay,
    case
        when visits.state = 'announced'
            then greatest(coalesce(calls.berthed_at, calls.planned_berthing_at), run.as_of)
    end as expected_at,
    visits.in_at,
    visits.customs_released_at,
    visits.pickup_advised_at,
    visits.out_at,
    visits.due_at,
    visits.due_known_at,
    coalesce(visits.due_at, visits.in_at + to_seconds(86400 * run.dwell_free_days)) as free_until,
    visits.iso_type,
    visits.size_ft,
    visits.is_reefer,
    visits.carrier,
    visits.origin_country,
    visits.weight_kg,
    visits.owner_text,
    visits.cargo_text,
    visits.hs_code
from visits
cross join run
left join {{ ref('int_vessel_calls') }} as calls on visits.call_id = calls.call_id
order by visits.in_at, visits.visit_id
