with examples as (
    {{ newest_rows('code_examples') }}
),

deliveries as (
    {{ loaded_deliveries('code_examples') }}
)

select
    lower(examples.kind) as kind,
    examples.text,
    examples.code,
    case
        when lower(examples.size) in ('sme', 'small') then 'SME'
        when lower(examples.size) in ('mid', 'medium') then 'Mid'
        when lower(examples.size) = 'large' then 'Large'
    end as size,
    examples.updated_at,
    row_number() over (
        order by
            coalesce(examples.updated_at, deliveries.received_at),
            examples._delivery,
            examples._order
    ) as example_number
from examples
inner join deliveries on examples._delivery = deliveries.delivery
