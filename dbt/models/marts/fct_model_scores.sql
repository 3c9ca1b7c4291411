select
    scores.model,
    scores.target,
    scores.cutoff,
    scores.method,
    scores.metric,
    scores.value,
    scores.n,
    scores.is_served,
    scores.cutoff = max(scores.cutoff) over (
        partition by coalesce(scores.registered_model, scores.model)
    ) as is_latest,
    coalesce(scores.registered_model, scores.model) as registered_model,
    scores.model_version,
    run.is_simulated
from {{ source('store', 'model_scores') }} as scores
cross join {{ ref('stg_run') }} as run
where scores.cutoff <= run.as_of
order by scores.model, scores.cutoff, scores.target, scores.metric, scores.method
