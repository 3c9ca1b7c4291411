{{ config(location='../lake/yard_position_features.parquet') }}

with boxes as (
    select
        container_number,
        max(out_at) as out_at,
        -- A box can stand in the yard before word of its discharge has come.
        arg_max(visit_id, coalesce(in_at, '-infinity')) filter (
            where state not in ('OUT', 'lost')
        ) as visit_id
    from {{ ref('int_container_visits') }}
    group by container_number
),

judged as (
    select
        positions.*,
        boxes.visit_id,
        -- A box seen after its last gate-out is back, perhaps as an export that we know nothing of.
        case
            when boxes.out_at is null then false
            when positions.is_dated then boxes.out_at >= positions.seen_at
            -- An undated file was written some time before it came.
            when boxes.out_at >= positions.seen_at - interval 1 day then true
            else boxes.visit_id is null and positions.delivery < max(positions.delivery) over ()
        end as has_left,
        {{ hours_between('positions.seen_at', 'max(positions.seen_at) over ()') }} / 24 as age_days
    from {{ ref('stg_yard_positions') }} as positions
    left join boxes on positions.container_number = boxes.container_number
)

select
    judged.container_number,
    judged.visit_id,
    judged.block,
    judged.bay,
    judged.row,
    judged.tier
from judged
cross join {{ ref('stg_run') }} as run
where
    not judged.has_left
    and (judged.visit_id is not null or judged.age_days <= run.yard_position_lost_after_days)
-- A slot holds the box that was last seen there. Two seen at once are both kept.
qualify rank() over (
    partition by upper(judged.block), judged.bay, judged.row, judged.tier
    order by judged.seen_at desc, judged.delivery desc
) = 1
