with runs as (
    select
        run_id,
        min(train_id) as train_id,
        min(traction) as traction,
        bool_and(is_cancelled) as is_cancelled,
        bool_or(is_own_station) as calls_at_own_station,
        arg_min(station, (is_cancelled, place)) as origin,
        arg_max(station, (not is_cancelled, place)) as terminus,
        arg_min(scheduled_at, (is_cancelled, place)) as departs_at,
        arg_max(scheduled_at, (not is_cancelled, place)) as arrives_at,
        count(*) as stops,
        count(minutes_late) as reports,
        max(scheduled_at) filter (where minutes_late is not null) as reached_at,
        arg_max(station, place) filter (where minutes_late is not null) as last_station,
        arg_max(minutes_late, place) as minutes_late
    from {{ ref('int_train_stops') }}
    group by run_id
)

select
    runs.run_id,
    runs.train_id,
    runs.traction,
    case
        when runs.is_cancelled then 'cancelled'
        when runs.last_station = runs.terminus and runs.reached_at > runs.departs_at then 'arrived'
        when runs.reached_at = runs.arrives_at then 'arrived'
        when {{ is_train_lost('runs.arrives_at', 'runs.minutes_late') }} then 'lost'
        when runs.reports = 0 then 'planned'
        else 'under_way'
    end as state,
    runs.origin,
    runs.terminus,
    runs.calls_at_own_station,
    timezone(run.timezone, runs.departs_at)::date as day,
    runs.departs_at,
    runs.arrives_at,
    runs.stops,
    runs.reports,
    runs.last_station,
    runs.minutes_late,
    run.is_simulated
from runs
cross join {{ ref('stg_run') }} as run
order by runs.departs_at, runs.run_id
