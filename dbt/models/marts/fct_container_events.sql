select * exclude (version) from {{ ref('int_box_events') }}
order by occurred_at, container_number, event
