with boxes as (
    select
        boxes.container_number,
        boxes.free_until,
        -- "TO ORDER" and "N/A" are nobody whom a planner could call.
        coalesce(owners.flaw, '') not in ('empty', 'to_order') as is_named,
        if(is_named, boxes.owner_text, null) as owner_text,
        -- One name, whatever its case, punctuation and legal form.
        if(is_named, coalesce(nullif(owners.gist, ''), boxes.owner_text), null) as owner_key,
        owners.size,
        boxes.free_until < boxes.as_of as is_past,
        if(is_past, 1, forecasts.chance_past_free_time) as chance,
        not is_past and chance > 0.5 as is_likely,
        {{ hours_between('boxes.free_until', 'boxes.as_of') }} / 24 as days_past
    from {{ ref('dwell_features') }} as boxes
    left join {{ ref('fct_dwell_forecasts') }} as forecasts
        on boxes.visit_id = forecasts.visit_id and forecasts.is_current
    left join {{ source('work', 'text_codes') }} as owners
        on boxes.owner_text = owners.text and owners.kind = 'owner'
    where boxes.state in ('IN', 'CR', 'CP')
)

select
    mode(boxes.owner_text order by boxes.owner_text) as owner,
    min(boxes.size) as owner_size,
    count(*) as boxes_in_yard,
    count(*) filter (boxes.is_past) as boxes_past_free_time,
    count(*) filter (boxes.is_likely) as boxes_likely_to_pass,
    count(*) - count(boxes.chance) as boxes_without_forecast,
    sum(boxes.chance) as expected_boxes_past_free_time,
    coalesce(sum(boxes.days_past) filter (boxes.is_past), 0) as box_days_past_free_time,
    min(boxes.free_until) filter (boxes.is_likely) as first_free_until,
    string_agg(boxes.container_number, ' ' order by boxes.free_until, boxes.container_number)
    filter (boxes.is_likely) as likely_container_numbers,
    run.is_simulated
from boxes
cross join {{ ref('stg_run') }} as run
group by boxes.owner_key, run.is_simulated
order by expected_boxes_past_free_time desc, owner asc
