{% macro loaded_deliveries(feed) -%}
    select * from {{ source('store', 'deliveries') }}
    where feed = '{{ feed }}' and status = 'accepted' and not is_withdrawn
{%- endmacro %}

{#
    A feed's newest row for each key, among the deliveries that are loaded. A row without
    `updated_at` is as new as its delivery. Adds the first and last delivery that had the key.
#}
{% macro newest_rows(feed) -%}
    select
        received.*,
        min(received._delivery) over (partition by received._key) as _first_delivery,
        max(received._delivery) over (partition by received._key) as _last_delivery
    from {{ source('store', 'raw_' ~ feed) }} as received
    inner join ({{ loaded_deliveries(feed) }}) as deliveries
        on received._delivery = deliveries.delivery
    qualify row_number() over (
        partition by received._key
        order by
            coalesce(received.updated_at, deliveries.received_at) desc,
            received._delivery desc,
            received._order desc
    ) = 1
{%- endmacro %}
