with latest as (
    select distinct
        registered_model,
        cutoff,
        is_simulated
    from {{ ref('fct_model_scores') }}
    where is_latest
)

select
    backtests.model,
    backtests.target,
    backtests.method,
    backtests.entity_id,
    backtests.made_at,
    backtests.forecast,
    backtests.p10,
    backtests.p90,
    backtests.actual,
    backtests.is_served,
    backtests.cutoff,
    latest.registered_model,
    backtests.model_version,
    latest.is_simulated
from {{ source('store', 'backtests') }} as backtests
inner join latest
    on
        coalesce(backtests.registered_model, backtests.model) = latest.registered_model
        and backtests.cutoff = latest.cutoff
