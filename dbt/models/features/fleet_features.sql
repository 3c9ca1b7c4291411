{{ config(location='../lake/fleet_features.parquet') }}

with known as (
    select
        'register' as source,
        *
    from {{ ref('stg_vessels') }}

    union all by name

    select
        'terminal_call' as source,
        imo,
        mmsi,
        max(length_m) as length_m
    from {{ ref('int_vessel_calls') }}
    where berthed_at is not null and coalesce(imo, mmsi) is not null
    group by imo, mmsi
)

select * exclude (delivery) from known
order by source, delivery, imo, mmsi
