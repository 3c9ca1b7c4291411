{#
    The forecasts that were issued in the last `days` of each model's outcomes, ready to be scored.

    Nothing that picks or sorts a row here depends on its outcome. Scoring whatever has an outcome
    so far would keep the short stays and leave out the long ones. Instead a forecast is ripe once
    its range has run out, and if it is still open then, it is a miss by at least the time so far.
#}
{% macro scored_forecasts(days) -%}
    with heard as (
        -- When a feed stops, its ships, boxes and trains are not thereby getting later.
        select
            (
                select max(greatest(unberthed_at, work_ended_at))
                from {{ ref('int_vessel_calls') }}
            ) as handling_at,
            (select max(out_at) from {{ ref('int_container_visits') }}) as dwell_at,
            (select max(actual_at) from {{ ref('int_train_stops') }}) as rail_at,
            (select max(known_at) from {{ ref('rail_incidents_features') }}) as incidents_at
    ),

    issued as (
        select
            'handling' as registered_model,
            target,
            hash(call_id) as entity,
            made_at,
            berthing_at as due_at,
            if(state = 'planned', {{ hours_between('made_at', 'berthing_at') }}, null)
                as lead_hours,
            -- Hours of several cranes pass faster than the clock's.
            berthing_at + to_seconds(3600 * least(2 * p90, 96)) as ripe_at,
            heard.handling_at as heard_at,
            case
                when call_state = 'at_berth' and target = 'berth_hours'
                    then {{ hours_between('berthing_at', 'heard.handling_at') }}
            end as so_far,
            actual, forecast, p10, p90, model_version, is_replay
        from {{ ref('fct_handling_forecasts') }}
        cross join heard
        where
            call_state != 'cancelled'
            and made_at > (select handling_at - to_hours(24 * {{ days }}) from heard)

        union all

        select
            'dwell',
            'hours_left_' || lower(state),
            hash(visit_id),
            made_at,
            expected_out_at,
            forecast,
            to_timestamp(epoch(made_at) + 3600 * p90),
            heard.dwell_at,
            case
                when visit_state in ('IN', 'CR', 'CP')
                    then {{ hours_between('made_at', 'heard.dwell_at') }}
            end,
            actual, forecast, p10, p90, model_version, is_replay
        from {{ ref('fct_dwell_forecasts') }}
        cross join heard
        where made_at > (select dwell_at - to_hours(24 * {{ days }}) from heard)

        union all

        -- A train that is still awaited hours past its range is mostly in already, unreported.
        select
            'rail',
            'minutes_late',
            hash(run_id, station, scheduled_at),
            made_at,
            scheduled_at,
            if(state = 'planned', {{ hours_between('made_at', 'scheduled_at') }}, null),
            scheduled_at + to_seconds(60 * p90 + 6 * 3600),
            heard.rail_at,
            null,
            actual, forecast, p10, p90, model_version, is_replay
        from {{ ref('fct_train_forecasts') }}
        cross join heard
        where made_at > (select rail_at - to_hours(24 * {{ days }}) from heard)

        union all

        -- An incident is estimated after the event, from what was known when it began.
        select
            'rail_incidents',
            estimates.target,
            hash(estimates.entity_id),
            incidents.occurred_at,
            incidents.occurred_at,
            null,
            incidents.occurred_at + to_seconds(60 * p90 + 6 * 3600),
            heard.incidents_at,
            null,
            incidents.delay_minutes, forecast, p10, p90, model_version, estimates.is_replay
        from {{ source('store', 'issued_forecasts') }} as estimates
        inner join {{ ref('rail_incidents_features') }} as incidents
            on estimates.entity_id = incidents.entity_id and estimates.made_at <= incidents.as_of
        cross join heard
        where
            estimates.target = 'delay_minutes'
            and incidents.occurred_at > heard.incidents_at - to_hours(24 * {{ days }})
    ),

    promises as (
        select
            registered_model,
            model_version,
            target,
            max(cutoff) as cutoff,
            max(value) filter (metric = 'mae') as backtest_mae,
            max(value) filter (metric = 'range_width') as backtest_width,
            max(value) filter (metric = 'coverage') as backtest_coverage
        from {{ ref('fct_model_scores') }}
        where is_served and metric in ('mae', 'range_width', 'coverage')
        group by all
    ),

    firsts as (
        select
            *,
            case
                when lead_hours is null then 1
                when lead_hours <= 24 then 2
                when lead_hours <= 72 then 3
                when lead_hours <= 168 then 4
                else 5
            end as lead_order
        from issued
        -- A replay takes the whole rest of a log for plans, years ahead.
        where coalesce(lead_hours, 0) <= 24 * 30
        -- The first, since the last forecast before a box leaves is picked by its leaving.
        qualify row_number() over (
            partition by target, entity, lead_order order by is_replay, made_at, model_version
        ) = 1
    )

    select
        firsts.* exclude (so_far, actual),
        firsts.ripe_at <= firsts.heard_at as is_ripe,
        is_ripe and firsts.actual is null and firsts.so_far >= firsts.p90 as is_overdue,
        case
            when is_overdue then firsts.forecast - firsts.so_far
            when is_ripe then firsts.forecast - firsts.actual
        end as error,
        case
            when error is not null
                then coalesce(firsts.actual between firsts.p10 and firsts.p90, false)
        end as is_covered,
        promises.backtest_mae,
        -- A forecast made with less to go on has a wider range, and promises less. But where the
        -- backtest's ranges were too narrow, wider ones only make up for that.
        promises.backtest_mae * least(
            coalesce((firsts.p90 - firsts.p10) / nullif(promises.backtest_width, 0), 1),
            case when promises.backtest_coverage < 0.7 then 1 end
        ) as promised_error,
        promises.backtest_coverage as promised_coverage
    from firsts
    left join promises using (registered_model, model_version, target)
    -- An estimate of an incident that the model had learned from is no forecast.
    where coalesce(promises.cutoff <= firsts.made_at, firsts.registered_model != 'rail_incidents')
{%- endmacro %}

{#
    A sample of the cases that ended in the data's last year, each with the `age` of its period.
    Periods are whole weeks, so that each has every weekday, and are longer at a quiet port.
#}
{% macro in_periods(cases, id, ended_at) -%}
    with last_year as not materialized (
        select * from {{ cases }}
        where {{ ended_at }} > (select max({{ ended_at }}) - to_hours(24 * 378) from {{ cases }})
    ),

    span as (
        select
            epoch(min({{ ended_at }})) as starts,
            epoch(max({{ ended_at }})) as ends,
            count(*) * 604800 / greatest(ends - starts, 604800) as weekly_cases,
            604800 * least(greatest(ceil(50 / weekly_cases), 2), 8) as period_seconds,
            -- A few hundred cases tell a period's shares as well as all of them would.
            ceil(weekly_cases / 200)::ubigint as one_in
        from last_year
    )

    select *, floor((ends - epoch({{ ended_at }})) / period_seconds)::integer as age
    from last_year
    cross join span
    where hash({{ id }}) % one_in = 0 and ends - (age + 1) * period_seconds >= starts
{%- endmacro %}

{% macro hours_in_words(hours) -%}
    if({{ hours }} < 72, format('{:.0f} hours', {{ hours }}), format('{:,.0f} days', {{ hours }} / 24))
{%- endmacro %}
