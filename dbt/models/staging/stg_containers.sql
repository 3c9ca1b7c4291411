with boxes as (
    {{ newest_rows('containers') }}
),

deliveries as (
    {{ loaded_deliveries('containers') }}
),

dated as (
    select
        boxes.*,
        first_told.received_at,
        deliveries.read_at
    from boxes
    inner join deliveries as first_told on boxes._first_delivery = first_told.delivery
    inner join deliveries on boxes._delivery = deliveries.delivery
)

select
    {{ container_number('container_number') }} as container_number,
    in_at,
    customs_released_at,
    pickup_advised_at,
    out_at,
    due_at,
    case
        when category is null or regexp_matches(category, '(?i)^(i|3|im.*|inbound)$') then 'import'
        when regexp_matches(category, '(?i)^(e|2|ex.*|outbound)$') then 'export'
        when regexp_matches(category, '(?i)^(t|6|t/?s|trshp|trans+-?hi.*)$') then 'transhipment'
        else lower(category)
    end as category,
    is_empty,
    call_id,
    upper(iso_type) as iso_type,
    carrier,
    upper(origin_country) as origin_country,
    weight_kg,
    owner_text,
    cargo_text,
    hs_code,
    run_id,
    received_at,
    read_at,
    _delivery as delivery,
    (_delivery << 32) + _order as row_id
from dated
