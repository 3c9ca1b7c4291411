{# The site's day or month of a moment. Needs `run` in scope. #}
{% macro period_of(unit, moment) -%}
    date_trunc('{{ unit }}', timezone(run.timezone, {{ moment }}))::date
{%- endmacro %}

{# Each stay beside each period that it touches, without comparing it with all the others. #}
{% macro with_periods(stays, unit) -%}
    (
        select
            own.*,
            unnest(generate_series(
                {{ period_of(unit, 'own.starts_at') }},
                {{ period_of(unit, 'own.ends_at') }},
                interval 1 {{ unit }}
            ))::date as period
        from {{ stays }} as own
        cross join run
    ) as {{ stays }}
    inner join periods on {{ stays }}.period = periods.period
{%- endmacro %}

{# The same figures for each 'day' or 'month'. A ratio is of sums, never a mean of ratios. #}
{% macro kpis(unit) %}
with run as (
    select * from {{ ref('stg_run') }}
),

-- A call counts on the day that it ends, so a day's figures do not change once it is over.
calls as (
    select
        {{ period_of(unit, 'coalesce(calls.unberthed_at, calls.work_ended_at)') }} as period,
        calls.* replace (
            nullif(calls.moves, 0) as moves,
            -- A longer stay was a lay-up or a wrong date.
            case
                when calls.berth_hours between 0.01 and 24 * run.handling_stay_lost_after_days
                    then calls.berth_hours
            end as berth_hours,
            case when not calls.warning_times_disagree then calls.handling_hours end
                as handling_hours
        ),
        timelines.wait_hours,
        timelines.idle_hours,
        case when timelines.departed_at is not null then timelines.co2_kg end as co2_kg,
        timelines.co2_kg / nullif(timelines.co2_kg_per_box, 0) as boxes_with_co2
    from {{ ref('fct_vessel_calls') }} as calls
    cross join run
    inner join {{ ref('fct_call_timelines') }} as timelines on calls.call_id = timelines.call_id
    where calls.state = 'departed'
),

quay as (
    select
        period,
        count(*) as calls,
        sum(moves)::bigint as moves,
        {{ ratio('moves', 'berth_hours') }} as berth_moves_per_hour,
        {{ ratio('moves', 'handling_hours') }} as vessel_moves_per_hour,
        {{ ratio('moves', 'crane_hours') }} as gross_crane_moves_per_hour,
        {{ ratio('crane_hours', 'handling_hours') }} as crane_intensity,
        avg(berth_hours) as mean_berth_hours,
        avg(wait_hours) as mean_wait_hours,
        avg(idle_hours) as mean_idle_hours,
        sum(co2_kg) as co2_kg,
        {{ ratio('co2_kg', 'boxes_with_co2') }} as co2_kg_per_box
    from calls
    group by period
),

berth_stays as (
    select
        calls.terminal,
        calls.berth,
        calls.berthed_at as starts_at,
        coalesce(calls.unberthed_at, if(calls.state = 'at_berth', run.as_of, calls.work_ended_at))
            as ends_at
    from {{ ref('fct_vessel_calls') }} as calls
    cross join run
    where
        calls.berth is not null
        and calls.state in ('at_berth', 'departed')
        and {{ hours_between('starts_at', 'ends_at') }}
        between 0 and 24 * run.handling_stay_lost_after_days
),

boxes as (
    select
        visits.in_at as starts_at,
        coalesce(visits.out_at, run.as_of) as ends_at,
        visits.out_at,
        visits.dwell_hours
    from {{ ref('int_container_visits') }} as visits
    cross join run
    where visits.counts_for_dwell and visits.state != 'lost' and starts_at <= ends_at
),

trains as (
    select
        {{ period_of(unit, 'stops.scheduled_at') }} as period,
        count(*) as trains,
        avg(stops.is_on_time::integer) as train_on_time_share,
        avg(stops.minutes_late) as mean_train_minutes_late
    from (
        -- Each run once: at the site's station or, if it never calls there, at its last stop.
        select * from {{ ref('fct_train_stops') }}
        qualify row_number() over (
            partition by run_id order by is_own_station desc, if(is_own_station, place, -place)
        ) = 1
    ) as stops
    cross join run
    where stops.state = 'reported' and (stops.is_own_station or run.rail_station is null)
    group by period
),

ends as (
    select period from quay
    union all
    select period from trains
    {% for stays in ['berth_stays', 'boxes'] %}
        union all
        select unnest([{{ period_of(unit, 'first_at') }}, {{ period_of(unit, 'last_at') }}])
        from (select min(starts_at) as first_at, max(ends_at) as last_at from {{ stays }})
        cross join run
    {% endfor %}
),

periods as (
    select
        local_start::date as period,
        timezone(run.timezone, local_start) as starts_at,
        timezone(run.timezone, local_start + interval 1 {{ unit }}) as next_at,
        least(next_at, run.as_of) as ends_at
    from (
        select
            unnest(generate_series(min(period), max(period), interval 1 {{ unit }})) as local_start
        from ends
    )
    cross join run
),

-- A berth is in service from its first call to its last, and to the log's end if that is recent.
berths as (
    select
        stays.terminal,
        stays.berth,
        coalesce(any_value(known.capacity), 1) as capacity,
        min(stays.starts_at) as starts_at,
        max(stays.ends_at) as last_at,
        max(max(stays.ends_at)) over () as log_ends_at,
        if(last_at > log_ends_at - interval 90 day, log_ends_at, last_at) as ends_at
    from berth_stays as stays
    left join {{ ref('dim_berths') }} as known
        on stays.terminal is not distinct from known.terminal and stays.berth = known.berth
    group by stays.terminal, stays.berth
),

berth_periods as (
    select
        periods.period,
        berths.capacity * {{ seconds_within('berths') }} as offered,
        -- Ships moored two abreast do not fill a berth twice.
        least(coalesce(taken.seconds, 0), offered) as taken
    from {{ with_periods('berths', unit) }}
    left join (
        select
            periods.period,
            berth_stays.terminal,
            berth_stays.berth,
            sum({{ seconds_within('berth_stays') }}) as seconds
        from {{ with_periods('berth_stays', unit) }}
        group by all
    ) as taken
        on
            periods.period = taken.period
            and berths.terminal is not distinct from taken.terminal
            and berths.berth = taken.berth
),

occupancy as (
    select
        period,
        {{ ratio('taken', 'offered') }} as berth_occupancy
    from berth_periods
    group by period
),

yard as (
    select
        periods.period,
        count(*) filter (boxes.starts_at >= periods.starts_at) as boxes_in,
        count(*) filter (boxes.out_at < periods.next_at) as boxes_out,
        sum({{ seconds_within('boxes') }})
        / nullif(any_value({{ seconds_within('log') }}), 0) as mean_boxes_in_yard,
        quantile_cont(boxes.dwell_hours, [0.5, 0.75, 0.9]) filter (boxes.out_at < periods.next_at)
            as dwell_hours
    from {{ with_periods('boxes', unit) }}
    cross join (select min(starts_at) as starts_at, max(ends_at) as ends_at from boxes) as log
    group by periods.period
)

select
    periods.period as {{ unit }},
    periods.next_at <= run.as_of as is_complete,
    quay.* exclude (period) replace (
        coalesce(quay.calls, {{ zero_within('quay') }}) as calls,
        if(quay.calls is null, {{ zero_within('quay') }}, quay.moves) as moves
    ),
    occupancy.berth_occupancy,
    yard.boxes_in,
    yard.boxes_out,
    yard.mean_boxes_in_yard,
    yard.mean_boxes_in_yard / run.yard_slots as yard_occupancy,
    yard.dwell_hours[1] as dwell_p50_hours,
    yard.dwell_hours[2] as dwell_p75_hours,
    yard.dwell_hours[3] as dwell_p90_hours,
    trains.* exclude (period) replace (
        coalesce(trains.trains, {{ zero_within('trains') }}) as trains
    ),
    run.is_simulated
from periods
cross join run
left join quay on periods.period = quay.period
left join occupancy on periods.period = occupancy.period
left join yard on periods.period = yard.period
left join trains on periods.period = trains.period
where periods.starts_at <= run.as_of
order by periods.period
{% endmacro %}

{# Between a feed's first period and its last, nothing means none. Outside them it means unknown. #}
{% macro zero_within(counts) -%}
    case
        when
            periods.period
            between min({{ counts }}.period) over () and max({{ counts }}.period) over ()
            then 0
    end
{%- endmacro %}

{# Over the rows that have both. #}
{% macro ratio(above, below) -%}
    sum({{ above }}) filter ({{ below }} is not null)
    / nullif(sum({{ below }}) filter ({{ above }} is not null), 0)
{%- endmacro %}

{% macro seconds_within(stays) -%}
    (
        epoch(least({{ stays }}.ends_at, periods.ends_at))
        - epoch(greatest({{ stays }}.starts_at, periods.starts_at))
    )
{%- endmacro %}
