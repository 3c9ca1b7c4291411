with run as (
    select * from {{ ref('stg_run') }}
),

newest as (
    select
        registered_model,
        max(model_version) as version
    from {{ ref('fct_model_scores') }}
    where is_latest
    group by registered_model
),

slips as (
    select
        health.*,
        format(
            '{}: since {}, {} forecasts of {}',
            health.registered_model,
            timezone(run.timezone, health.since_at)::date,
            health.basis,
            health.target
        ) as opening,
        if(
            newest.version > health.model_version,
            format(' Version {} has been trained since, and is yet to be scored.', newest.version),
            ''
        ) as closing
    from {{ ref('fct_model_health') }} as health
    cross join run
    left join newest on health.registered_model = newest.registered_model
),

warnings as (
    select
        'stale_feed' as kind,
        feeds.feed as subject,
        null as detail,
        least(feeds.last_received_at, feeds.newest_record_at) as since_at,
        format(
            '{} has brought nothing new since {}, which is {} ago; the limit is {}. Check its '
            || 'sender, or set `{}` under [stale_after_hours].',
            feeds.feed,
            strftime(timezone(run.timezone, since_at), '%Y-%m-%d %H:%M'),
            {{ hours_in_words('feeds.silent_hours') }},
            {{ hours_in_words('feeds.stale_after_hours') }},
            feeds.feed
        ) as message
    from {{ ref('fct_feed_health') }} as feeds
    cross join run
    where feeds.status = 'stale'

    union all

    select
        'refused_file' as kind,
        feed as subject,
        file as detail,
        received_at as since_at,
        format('inbox/{}/{} cannot be read: {}', feed, file, reason) as message
    from {{ ref('fct_ingested_files') }}
    where reason is not null and is_in_inbox and status != 'withdrawn'

    union all

    select
        'error' as kind,
        registered_model as subject,
        target as detail,
        since_at,
        format(
            '{} missed by {:.1f} on average, where the backtest promised {:.1f}.{}{}',
            opening,
            mae,
            promised_mae,
            if(abs(bias) > mae / 2, if(bias < 0, ' They ran too low.', ' They ran too high.'), ''),
            closing
        ) as message
    from slips
    where warning_error

    union all

    select
        'coverage' as kind,
        registered_model as subject,
        target as detail,
        since_at,
        format(
            '{} had {:.0f}% of outcomes within p10 to p90, which should hold 80%.{}',
            opening, 100 * coverage, closing
        ) as message
    from slips
    where warning_coverage

    union all

    select
        'drift' as kind,
        drift.registered_model as subject,
        drift.input as detail,
        drift.since_at,
        format(
            '{}: since {}, its input {} is {} in {:.0f}% of cases, against {:.0f}% before. If the '
            || 'port has not changed, look at the feed''s layout and units.',
            drift.registered_model,
            timezone(run.timezone, drift.since_at)::date,
            drift.input,
            drift.grown_value,
            100 * drift.grown_share,
            100 * drift.usual_share
        ) as message
    from {{ ref('fct_input_drift') }} as drift
    cross join run
    where
        drift.is_latest
        and drift.is_drifted
        and {{ hours_between('drift.until_at', 'run.as_of') }} <= 24 * 28
)

select
    warnings.*,
    run.is_simulated
from warnings
cross join run
order by
    list_position(['stale_feed', 'refused_file', 'error', 'coverage', 'drift'], warnings.kind),
    warnings.subject,
    warnings.detail
