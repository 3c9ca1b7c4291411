{{ config(materialized='ephemeral') }}

with deliveries as (
    {{ loaded_deliveries('edi') }}
)

select
    received.* exclude (received._delivery, received._order),
    received._delivery as delivery,
    deliveries.received_at,
    deliveries.read_at,
    (received._delivery << 32) + received._order as row_id
from {{ source('store', 'raw_edi') }} as received
inner join deliveries on received._delivery = deliveries.delivery
