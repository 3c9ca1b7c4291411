with run as (
    select * from {{ ref('stg_run') }}
),

settings as (
    select
        replace(setting, 'stale_after_hours_', '') as feed,
        hours
    from (select columns('^stale_after_hours_') from run) as limits
    unpivot (hours for setting in (columns('.*')))
),

deliveries as (
    select
        files.*,
        files.status = 'accepted' and files.rows_accepted > 0 as is_loaded
    from {{ ref('fct_ingested_files') }} as files
    where files.status != 'withdrawn'
),

feeds as (
    select
        feed,
        count(*) as deliveries,
        count(*) filter (reason is not null and is_in_inbox) as refused_files,
        sum(rows_accepted)::bigint as rows_accepted,
        sum(rows_rejected)::bigint as rows_rejected
    from deliveries
    group by feed
),

-- Files may keep coming while the export behind them is stuck, so what they say counts too.
records as (
    select
        'vessel_calls' as feed,
        greatest(berthed_at, work_ended_at, unberthed_at) as moment
    from {{ ref('int_vessel_calls') }}
    union all
    -- An event that both feeds report is kept once, so it counts for either.
    select
        unnest(['edi', 'containers']) as feed,
        occurred_at as moment
    from {{ ref('int_box_events') }}
    where event != 'DUE'
    union all
    select
        'crane_moves' as feed,
        greatest(started_at, ended_at) as moment
    from {{ ref('int_crane_work') }}
    union all
    select
        'train_stops' as feed,
        actual_at as moment
    from {{ ref('int_train_stops') }}
    union all
    select
        'train_incidents' as feed,
        occurred_at as moment
    from {{ ref('stg_train_incidents') }}
    union all
    select
        'ais' as feed,
        timezone(run.timezone, days.day::timestamp) as moment
    from {{ ref('fct_ais_days') }} as days
    cross join run
    where days.reports > 0
    union all
    select
        'ais' as feed,
        max(minute_at) as moment
    from {{ ref('fct_vessel_states') }}
),

beats as (
    select
        signs.feed,
        signs.is_delivery,
        epoch(signs.moment)::bigint // 3600 as hour,
        max(signs.moment) as moment
    from (
        select
            *,
            false as is_delivery
        from records
        union all
        select
            feed,
            received_at as moment,
            true as is_delivery
        from deliveries
        where is_loaded
    ) as signs
    where signs.moment <= (select run.as_of from run)
    group by signs.feed, signs.is_delivery, hour
),

-- A week's longest gap takes in the weekend of a sender who is silent then.
weeks as (
    select
        feed,
        is_delivery,
        max(moment) as moment,
        max(gap_hours) as gap_hours
    from (
        select
            *,
            hour - lag(hour) over (partition by feed, is_delivery order by hour) as gap_hours
        from beats
    ) as gaps
    group by feed, is_delivery, hour // 168
    qualify row_number() over (partition by feed, is_delivery order by hour // 168 desc) <= 26
),

rhythms as (
    select
        feed,
        max(moment) filter (is_delivery) as last_received_at,
        max(moment) filter (not is_delivery) as newest_record_at,
        count(gap_hours) filter (is_delivery) >= 3 as has_rhythm,
        -- Not the very longest, which was the last outage.
        quantile_cont(gap_hours, 0.9) filter (is_delivery) as delivery_gap_hours,
        quantile_cont(gap_hours, 0.9) filter (not is_delivery) as record_gap_hours
    from weeks
    group by feed
),

timed as (
    select
        feeds.*,
        rhythms.* exclude (rhythms.feed),
        run.is_simulated,
        settings.hours as set_hours,
        {{ hours_between(
            'least(rhythms.last_received_at, rhythms.newest_record_at)', 'run.as_of'
        ) }} as silent_hours,
        greatest(rhythms.delivery_gap_hours, rhythms.record_gap_hours) as usual_gap_hours,
        case
            -- These are sent when someone has something to add.
            when feeds.feed in ('vessels', 'code_examples', 'crane_samples') then null
            when rhythms.has_rhythm then greatest(2.5 * usual_gap_hours, 72)
            -- Until its deliveries show otherwise, a feed may be a weekly one.
            when rhythms.newest_record_at is not null then greatest(2.5 * usual_gap_hours, 240)
        end as own_hours
    from feeds
    cross join run
    left join rhythms on feeds.feed = rhythms.feed
    left join settings on feeds.feed = settings.feed
),

judged as (
    select
        *,
        -- Boxes' history is often loaded once through one feed, and kept up through the other.
        feed in ('edi', 'containers')
        and not has_rhythm
        and silent_hours > min(silent_hours) filter (feed in ('edi', 'containers')) over ()
            as is_archive,
        nullif(coalesce(set_hours, if(is_archive, null, own_hours)), 0) as stale_after_hours
    from timed
)

select
    feed,
    case
        when silent_hours > stale_after_hours then 'stale'
        when silent_hours <= stale_after_hours then 'fresh'
        else 'not watched'
    end as status,
    last_received_at,
    newest_record_at,
    silent_hours,
    usual_gap_hours,
    stale_after_hours,
    set_hours is not null as is_limit_set,
    deliveries,
    refused_files,
    rows_accepted,
    rows_rejected,
    is_simulated
from judged
order by feed
