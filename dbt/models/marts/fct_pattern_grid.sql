{% set cells_per_degree = 200 %}

with minutes as (
    select
        (floor(latitude * {{ cells_per_degree }}) + 0.5) / {{ cells_per_degree }} as latitude,
        (floor(longitude * {{ cells_per_degree }}) + 0.5) / {{ cells_per_degree }} as longitude,
        mmsi,
        pattern,
        crbm_pattern,
        count(*) as minutes
    from {{ source('work', 'vessel_states') }}
    group by all
),

served as (
    select
        latitude,
        longitude,
        pattern,
        sum(minutes) as minutes,
        count(distinct mmsi) as ships
    from minutes
    group by all
),

paper as (
    select
        latitude,
        longitude,
        crbm_pattern as pattern,
        sum(minutes) as crbm_minutes
    from minutes
    where crbm_pattern is not null
    group by all
),

cells as (
    select * from served  -- noqa: RF02
    full join paper using (latitude, longitude, pattern)  -- noqa: ST07
)

select
    latitude,
    longitude,
    pattern,
    coalesce(minutes, 0)::bigint as minutes,
    coalesce(ships, 0) as ships,
    coalesce(minutes, 0) / sum(minutes) over (partition by latitude, longitude) as share,
    coalesce(crbm_minutes, 0)::bigint as crbm_minutes
from cells
order by latitude, longitude, pattern
