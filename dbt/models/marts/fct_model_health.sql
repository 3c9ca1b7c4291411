with scored as (
    {{ scored_forecasts(120) }}
),

versions as (
    select
        registered_model,
        model_version,
        is_replay,
        lead(min(made_at)) over (
            partition by registered_model, is_replay order by min(made_at)
        ) as replaced_at
    from scored
    group by registered_model, model_version, is_replay
),

-- What another version had forecast anew before it fell due says nothing of today's model.
standing as (
    select
        scored.*,
        floor((epoch(scored.heard_at) - epoch(scored.ripe_at)) / 86400) as age_days
    from scored
    inner join versions
        on
            scored.registered_model = versions.registered_model
            and scored.model_version = versions.model_version
            and scored.is_replay = versions.is_replay
    where
        scored.error is not null
        and age_days < 60
        and not coalesce(versions.replaced_at between scored.made_at and scored.due_at, false)
    -- Replays count only where real runs have left nothing to score.
    qualify
        scored.is_replay
        = min(scored.is_replay) over (partition by scored.registered_model, scored.target)
),

days as (
    select
        registered_model,
        target,
        age_days,
        any_value(is_replay) as is_replay,
        min(due_at) as first_due_at,
        max(ripe_at) as last_ripe_at,
        max(model_version) as model_version,
        count(*) as n,
        count(distinct entity) as entities,
        sum(abs(error)) as errors,
        sum(error) as signed_errors,
        sum(promised_error) as promised_errors,
        -- Bounded, so that one laid-up ship or forgotten box cannot raise the alarm.
        sum(if(promised_error > 0, least(abs(error) / promised_error, 5), 1)) as ratios,
        sum(is_covered::integer) as hits,
        sum(coalesce(promised_coverage, 0.8)) as promised_hits
    from standing
    group by registered_model, target, age_days
),

-- The last two weeks, or as many more as a small port needs.
recent as (
    select * from days
    qualify
        age_days < 14
        or sum(entities) over (partition by registered_model, target order by age_days) - entities
        < 30
),

-- One storm or holiday spoils a whole day's forecasts together, so days are what is counted.
spreads as (
    select
        *,
        ratios - n * sum(ratios) over own / sum(n) over own as ratios_off,
        hits - n * sum(hits) over own / sum(n) over own as hits_off
    from recent
    window own as (partition by registered_model, target)
),

pooled as (
    select
        registered_model,
        target,
        any_value(is_replay) as is_replay,
        min(first_due_at) as since_at,
        max(last_ripe_at) as until_at,
        max(model_version) as model_version,
        count(*) as days,
        sum(n) as scored,
        sum(entities) as cases,
        sum(errors) / scored as mae,
        sum(signed_errors) / scored as bias,
        sum(promised_errors) / scored as promised_mae,
        sum(ratios) / scored as ratio,
        sum(hits) / scored as coverage,
        sum(promised_hits) / scored as promised_coverage,
        -- Standard errors, and never less than those of so many independent cases.
        greatest(
            sqrt(sum(ratios_off ** 2) * days / nullif(days - 1, 0)) / scored, 0.8 / sqrt(cases)
        ) as ratio_se,
        greatest(
            sqrt(sum(hits_off ** 2) * days / nullif(days - 1, 0)) / scored, 0.4 / sqrt(cases)
        ) as coverage_se
    from spreads
    group by registered_model, target
),

-- A slip must be large enough to matter, and too steady to be chance.
judged as (
    select
        pooled.*,
        run.is_simulated,
        pooled.days >= 5
        and pooled.cases >= 20
        and {{ hours_between('pooled.until_at', 'run.as_of') }} <= 24 * 28 as is_judged,
        is_judged
        and pooled.ratio > greatest(1.4, 1 + 3 * pooled.ratio_se)
        and coalesce(pooled.mae > 1.4 * pooled.promised_mae, false) as warning_error,
        is_judged
        -- A backtest whose ranges failed is no excuse for ranges that go on failing.
        and least(greatest(pooled.promised_coverage, 0.7), 0.8) - pooled.coverage
        > greatest(0.2, 3 * pooled.coverage_se) as warning_coverage
    from pooled
    cross join {{ ref('stg_run') }} as run
)

select
    split_part(registered_model, '_', 1) as model,
    target,
    case
        when warning_error or warning_coverage then 'slipping'
        when is_judged then 'as promised'
        else 'too few outcomes'
    end as status,
    if(is_replay, 'replayed', 'issued') as basis,
    since_at,
    until_at,
    scored::bigint as n,
    mae,
    promised_mae,
    bias,
    coverage,
    promised_coverage,
    warning_error,
    warning_coverage,
    registered_model,
    model_version,
    is_simulated
from judged
order by model, target
