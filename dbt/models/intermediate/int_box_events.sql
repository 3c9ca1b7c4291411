{{ config(materialized='incremental', post_hook='{{ drop_old_versions() }}') }}

select
    events.container_number,
    events.event,
    events.occurred_at,
    placed.visit_id,
    events.is_here,
    events.location,
    events.bill_of_lading,
    events.category,
    events.is_empty,
    events.iso_type,
    events.sender,
    events.message_type,
    events.code,
    events.message_function,
    events.sent_at,
    events.feed,
    events.delivery,
    events.version
from {{ ref('int_changed_events') }} as events
left join {{ ref('int_changed_placings') }} as placed on events.event_id = placed.event_id
where
    events.event is not null and events.status = 'standing'
    and not {{ is_kept_in('int_box_events') }}
qualify
    row_number() over (
        partition by
            coalesce(events.container_number, events.bill_of_lading),
            events.event,
            events.occurred_at,
            events.is_here
        order by events.authority, events.row_id
    ) = 1
