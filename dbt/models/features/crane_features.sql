{{ config(location='../lake/crane_features.parquet') }}

with deliveries as (
    {{ loaded_deliveries('crane_samples') }}
)

select distinct
    coalesce(samples.crane, 'unnamed') as crane,
    samples.speed,
    samples.angle,
    samples.power
from {{ source('store', 'raw_crane_samples') }} as samples
inner join deliveries on samples._delivery = deliveries.delivery
cross join {{ ref('stg_run') }} as run
where not (run.is_replay and coalesce(samples.updated_at > run.as_of, false))
