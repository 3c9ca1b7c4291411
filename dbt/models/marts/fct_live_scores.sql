with run as (
    select * from {{ ref('stg_run') }}
),

live as (
    select
        *,
        if(is_replay, 'replayed', 'issued') as basis
    from ({{ scored_forecasts(371) }}) as scored
),

-- Until a site's own forecasts have outcomes, the test period of its newest training stands in.
tested as (
    select
        registered_model,
        target,
        'backtest' as basis,
        hash(entity_id) as entity,
        to_timestamp(epoch(made_at) + if(model = 'dwell', 3600 * forecast, 0)) as due_at,
        -- The last days before a cutoff lack the stays that had not ended.
        epoch(cutoff) - epoch(due_at) > 4 * 86400 as is_ripe,
        forecast - actual as error,
        actual between p10 and p90 as is_covered,
        model_version
    from {{ ref('fct_backtest_predictions') }}
    where is_served and model in ('handling', 'dwell', 'rail')
),

timed as (
    select
        *,
        -- Asking for the local week of every row would take longer than all the rest.
        epoch(due_at)::bigint // 900 as quarter_hour
    from (
        select * from live
        union all by name
        select * from tested
    ) as forecasts
),

calendar as (
    select
        quarters.quarter_hour,
        date_trunc('week', timezone(run.timezone, to_timestamp(900 * quarters.quarter_hour)))::date
            as week
    from (select distinct timed.quarter_hour from timed) as quarters
    cross join run
),

weeks as (
    select
        timed.registered_model,
        timed.target,
        calendar.week,
        timed.basis,
        if(grouping(timed.lead_order) = 1, 0, timed.lead_order) as lead_order,
        count(timed.error) as n,
        count(*) filter (timed.is_overdue) as overdue,
        count(*) filter (timed.is_ripe is not true) as awaited,
        avg(abs(timed.error)) as mae,
        avg(timed.error) as bias,
        avg(timed.is_covered::integer) as coverage,
        avg(timed.promised_error) filter (timed.error is not null) as promised_mae,
        avg(timed.promised_coverage) filter (timed.error is not null) as promised_coverage,
        avg(timed.backtest_mae) filter (timed.error is not null) as backtest_mae,
        max(timed.model_version) as model_version
    from timed
    inner join calendar on timed.quarter_hour = calendar.quarter_hour
    group by
        timed.registered_model, timed.target, calendar.week, timed.basis, rollup(timed.lead_order)
    having n > 0
),

-- A week has one basis, the best there is, so that nothing in it counts twice.
chosen as (
    select * from weeks
    where lead_order is not null
    qualify dense_rank() over (
        partition by registered_model, target, week
        order by list_position(['issued', 'replayed', 'backtest'], basis)
    ) = 1
)

select
    split_part(chosen.registered_model, '_', 1) as model,
    chosen.target,
    chosen.week,
    list_extract(
        ['all', 'under way', 'within a day', '1 to 3 days', '3 to 7 days', 'over 7 days'],
        chosen.lead_order + 1
    ) as lead,
    chosen.lead_order,
    chosen.basis,
    chosen.n,
    chosen.mae,
    chosen.promised_mae,
    chosen.backtest_mae,
    chosen.bias,
    chosen.coverage,
    chosen.promised_coverage,
    chosen.overdue,
    chosen.awaited,
    chosen.awaited = 0 and chosen.week + 7 <= timezone(run.timezone, run.as_of) as is_complete,
    chosen.registered_model,
    chosen.model_version,
    run.is_simulated
from chosen
cross join run
order by model, chosen.target, chosen.week, chosen.lead_order
