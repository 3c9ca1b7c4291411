-- A best guess of the local coder may be far off, and would make a false class.
with cargo as (
    select * from {{ ref('dim_cargo_codes') }}
    where source <> 'local' or validity = 'valid'
),

owners as (
    select * from {{ ref('dim_owner_codes') }}
    where source <> 'local' or validity = 'valid'
),

boxes as (
    select
        -- A box whose text has no code may still declare one.
        replace(visits.hs_code, '.', '') as declared,
        [
            coalesce(cargo.level_1, nullif(regexp_extract(declared, '^\d{2}'), '')),
            coalesce(cargo.level_2, nullif(regexp_extract(declared, '^\d{4}'), '')),
            coalesce(cargo.level_3, nullif(regexp_extract(declared, '^\d{6}'), ''))
        ] as cargo_codes,
        [cargo.level_1_title, cargo.level_2_title, cargo.level_3_title] as cargo_titles,
        [owners.level_1, owners.level_2, owners.level_3] as owner_codes,
        [owners.level_1_title, owners.level_2_title, owners.level_3_title] as owner_titles,
        visits.state <> 'OUT' as is_in_yard,
        {{ hours_between('visits.in_at', 'visits.out_at') }} as dwell_hours,
        visits.out_at > visits.free_until as passed_free_time,
        coalesce(owners.size, 'unknown') as owner_size
    from {{ ref('dwell_features') }} as visits
    left join cargo on visits.cargo_text = cargo.text
    left join owners on visits.owner_text = owners.text
    where visits.state <> 'announced'
),

classed as (
    select
        unnest(['cargo', 'cargo', 'cargo', 'owner', 'owner', 'owner']) as kind,
        unnest([1, 2, 3, 1, 2, 3]) as level,
        unnest(cargo_codes || owner_codes) as code,
        unnest(cargo_titles || owner_titles) as title,
        is_in_yard,
        dwell_hours,
        passed_free_time,
        owner_size
    from boxes
)

select
    classed.kind,
    classed.level,
    classed.code,
    min(classed.title) as title,
    coalesce(classed.owner_size, 'all') as owner_size,
    count(classed.dwell_hours) as boxes,
    count(*) filter (classed.is_in_yard) as boxes_in_yard,
    avg(classed.dwell_hours) as mean_hours,
    quantile_cont(classed.dwell_hours, 0.1) as p10_hours,
    median(classed.dwell_hours) as median_hours,
    quantile_cont(classed.dwell_hours, 0.9) as p90_hours,
    avg(classed.passed_free_time::integer) as share_past_free_time,
    bool_or(run.is_simulated) as is_simulated
from classed
cross join {{ ref('stg_run') }} as run
group by classed.kind, classed.level, classed.code, rollup(classed.owner_size)
order by classed.kind, classed.level, classed.code, owner_size
