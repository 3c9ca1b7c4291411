with delivered as (
    {{ newest_rows('train_incidents') }}
),

tidied as (
    select
        * replace (
            {{ without_point('train_id') }} as train_id,
            {{ without_point('delay_code') }} as delay_code
        )
    from delivered
),

described as (
    select
        *,
        left(md5(json_array(
            epoch(occurred_at), train_id, traction, delay_code, station, region
        )), 16) as description
    from tidied
),

-- The key is the whole row, so minutes that are filled in or corrected arrive as a new one.
current_rows as (
    select *
    from described
    window alike as (partition by description)
    qualify
        case
            when delay_minutes is null then count(delay_minutes) over alike = 0
            -- With no train, like rows in different files may well be different incidents.
            when trim(coalesce(train_id, ''), '0.') = '' then true
            else
                (coalesce(epoch(updated_at), 0), _last_delivery)
                = max((coalesce(epoch(updated_at), 0), _last_delivery))
                filter (where delay_minutes is not null) over alike
        end
)

select
    description || coalesce('-' || nullif(row_number() over (
        partition by description order by _first_delivery, delay_minutes
    ), 1), '') as incident_id,
    occurred_at,
    train_id,
    traction,
    delay_code,
    station,
    region,
    delay_minutes,
    _delivery as delivery
from current_rows
