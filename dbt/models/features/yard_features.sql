{{ config(location='../lake/yard_features.parquet') }}

select
    visits.visit_id,
    visits.container_number,
    visits.state,
    visits.in_at,
    visits.out_at,
    case
        when visits.state = 'announced' then coalesce(calls.berthed_at, calls.planned_berthing_at)
    end as expected_in_at,
    visits.size_ft,
    visits.is_reefer
from {{ ref('int_container_visits') }} as visits
left join {{ ref('int_vessel_calls') }} as calls on visits.call_id = calls.call_id
where visits.category = 'import' and not visits.is_empty and visits.state != 'lost'
order by visits.in_at, visits.visit_id
