{% set name_key %}
    -- AIS has room for twenty characters.
    nullif(regexp_replace(
        left(regexp_replace(strip_accents(upper(vessel_name)), '^M[./]?[VST]\.? +', ''), 20),
        '[^\pL\pN]', '', 'g'
    ), '')
{% endset %}

with run as (
    select
        *,
        -- What AIS saw before this should be in the log by now.
        as_of - to_seconds(3600 * port_times_agree_within_hours) as overdue_at
    from {{ ref('stg_run') }}
),

calls as (
    select
        *,
        {{ name_key }} as name_key,
        coalesce(berthed_at, work_started_at) is null as is_awaited,
        coalesce(berthed_at, work_started_at, planned_berthing_at) as starts_at,
        greatest(starts_at, case state
            when 'at_berth' then (select run.as_of from run)
            else coalesce(unberthed_at, work_ended_at, planned_unberthing_at)
        end) as ends_at
    from {{ ref('fct_vessel_calls') }}
    where not is_cancelled
),

visits as (
    select
        visits.*,
        fleet.imo,
        {{ name_key }} as name_key
    from {{ source('work', 'port_calls') }} as visits
    left join {{ source('work', 'fleet') }} as fleet on visits.mmsi = fleet.mmsi
),

stays as (
    select * from {{ source('work', 'port_stays') }}
    where port_call_id is not null
),

-- What a call can be matched with: a stay at a berth, or a visit that has had none.
sightings as (
    select
        port_call_id,
        started_at,
        ended_at,
        zone,
        is_start_seen,
        is_end_seen,
        is_open,
        true as is_at_berth
    from stays
    where kind = 'berth'
    union all by name
    select
        port_call_id,
        arrived_at as started_at,
        -- A ship that is still waiting may be days early for its window.
        last_seen_at + if(state = 'in_port', interval 3 day, interval 0 day) as ended_at,
        false as is_at_berth
    from visits
    where berthed_at is null
),

heard as (
    select
        sightings.*,
        visits.mmsi,
        visits.imo,
        unnest(['imo ' || visits.imo, 'mmsi ' || visits.mmsi, 'name ' || visits.name_key]) as ship
    from sightings
    inner join visits on sightings.port_call_id = visits.port_call_id
),

logged as (
    select
        *,
        unnest(['imo ' || imo, 'mmsi ' || mmsi, 'name ' || name_key]) as ship
    from calls
),

candidates as (
    select
        logged.call_id,
        logged.is_awaited,
        heard.*,
        split_part(heard.ship, ' ', 1) as matched_by,
        list_position(['imo', 'mmsi', 'name'], matched_by) as doubt,
        coalesce(heard.imo != logged.imo, false)
        or coalesce(heard.mmsi != logged.mmsi, false) as is_other_number,
        greatest(
            {{ hours_between('heard.ended_at', 'logged.starts_at') }},
            {{ hours_between('logged.ends_at', 'heard.started_at') }},
            0
        ) as hours_apart,
        abs({{ hours_between('heard.started_at', 'logged.starts_at') }})
        + coalesce(abs({{ hours_between('heard.ended_at', 'logged.unberthed_at') }}), 0)
            as misfit_hours
    from heard
    inner join logged on heard.ship = logged.ship
    where
        -- A number is trusted across a slip of the clock. Names are shared, and prove less.
        hours_apart <= case
            when matched_by = 'name' or not (heard.is_at_berth or logged.is_awaited) then 2
            else 14
        end
        and not (matched_by = 'name' and is_other_number)
),

-- The best identifier decides. If it fits two ships, neither is taken.
surest as (
    select * from candidates
    qualify doubt = min(doubt) over (partition by call_id)
),

identified as (
    select * from surest
    qualify doubt < 3 or count(distinct mmsi) over (partition by call_id) = 1
),

claimed as (
    select * from identified
    qualify row_number() over (
        partition by port_call_id, started_at
        order by hours_apart > 0, is_awaited, misfit_hours, call_id
    ) = 1
),

-- A call keeps its best stay, and any others of that visit that it spans: shifts along the quay.
kept as (
    select * from claimed
    window
        best as (
            partition by call_id order by not is_at_berth, hours_apart, misfit_hours, started_at
        )
    qualify
        port_call_id = first(port_call_id) over best
        and (hours_apart = 0 or row_number() over best = 1)
),

matches as (
    select
        call_id,
        port_call_id,
        matched_by,
        is_other_number,
        min(started_at) filter (is_at_berth) as berthed_at,
        arg_min_null(zone, started_at) as berth,
        arg_min(is_start_seen, started_at) as is_start_seen,
        arg_max_null(case when is_end_seen then ended_at end, started_at) as unberthed_at,
        max(ended_at) filter (is_at_berth) as last_at_berth_at
    from kept
    group by call_id, port_call_id, matched_by, is_other_number
),

-- A visit with several calls is cut between them where the ship leaves each berth.
parts as (
    select
        matches.*,
        visits.mmsi,
        visits.state = 'departed' or lead(matches.call_id) over along is not null as is_over,
        coalesce(lag(matches.last_at_berth_at) over along, visits.arrived_at) as starts_at,
        if(lead(matches.call_id) over along is null, visits.last_seen_at, matches.last_at_berth_at)
            as ends_at
    from matches
    inner join visits on matches.port_call_id = visits.port_call_id
    window along as (partition by matches.port_call_id order by matches.berthed_at)
),

waits as (
    select
        parts.call_id,
        min(stays.started_at) as anchored_at,
        sum(stays.hours) as wait_hours
    from parts
    inner join stays on parts.port_call_id = stays.port_call_id
    where
        stays.kind = 'anchorage'
        and stays.started_at between parts.starts_at and coalesce(parts.berthed_at, parts.ends_at)
    group by parts.call_id
),

hourly as (
    select
        parts.call_id,
        emissions.phase,
        epoch(least(parts.ends_at, emissions.hour_at + interval 1 hour))
        - epoch(greatest(parts.starts_at, emissions.hour_at)) as seconds,
        emissions.co2_kg * seconds
        / sum(seconds) over (partition by emissions.mmsi, emissions.hour_at, emissions.phase)
            as co2_kg
    from parts
    inner join {{ source('work', 'emissions') }} as emissions on parts.mmsi = emissions.mmsi
    where emissions.is_in_port and seconds > 0
),

emitted as (
    select
        call_id,
        sum(co2_kg) as co2_kg,
        coalesce(sum(co2_kg) filter (phase = 'anchor'), 0) as anchor_co2_kg,
        coalesce(sum(co2_kg) filter (phase = 'berth'), 0) as berth_co2_kg
    from hourly
    group by call_id
    having count(co2_kg) = count(*)
),

-- The receiver was working, and had been for long enough to hear a ship come in.
covered as (
    select
        today.day,
        (select max(visits.last_seen_at) from visits) as heard_until
    from {{ source('work', 'ais_days') }} as today
    inner join {{ source('work', 'ais_days') }} as yesterday on today.day = yesterday.day + 1
    where today.track_minutes > 0 and yesterday.track_minutes > 0
),

timelines as (
    select
        calls.call_id,
        calls.state,
        calls.terminal,
        calls.berth,
        calls.vessel_name,
        calls.carrier,
        calls.berthing_day,
        parts.port_call_id,
        parts.mmsi,
        parts.matched_by,
        parts.call_id is not null
        or coalesce(not calls.is_awaited and calls.starts_at <= covered.heard_until, false)
            as has_ais_cover,
        calls.planned_berthing_at,
        parts.starts_at as arrived_at,
        waits.anchored_at,
        coalesce(calls.berthed_at, parts.berthed_at) as berthed_at,
        calls.work_started_at,
        calls.work_ended_at,
        coalesce(calls.unberthed_at, parts.unberthed_at) as unberthed_at,
        case when parts.is_over then parts.ends_at end as departed_at,
        parts.berthed_at as ais_berthed_at,
        parts.unberthed_at as ais_unberthed_at,
        case when parts.call_id is not null then coalesce(waits.wait_hours, 0) end as wait_hours,
        calls.handling_hours,
        calls.moves,
        emitted.* exclude (emitted.call_id),
        case when parts.is_over then emitted.co2_kg end / nullif(coalesce(
            nullif(list_sum([calls.discharge_moves, calls.load_moves]), 0), calls.moves
        ), 0) as co2_kg_per_box,
        case
            when parts.is_start_seen
                then {{ hours_between('calls.berthed_at', 'parts.berthed_at') }}
        end as berthing_gap_hours,
        {{ hours_between('calls.unberthed_at', 'parts.unberthed_at') }} as unberthing_gap_hours,
        nullif(concat_ws(
            '; ',
            case
                when abs(berthing_gap_hours) > run.port_times_agree_within_hours
                    then printf('AIS has it berth %+.1f h from the log', berthing_gap_hours)
                when calls.is_awaited and parts.berthed_at < run.overdue_at
                    then 'AIS has it berthed, and the log does not'
                when parts.call_id is not null and parts.berthed_at is null and not calls.is_awaited
                    then 'AIS has it in port but at no berth'
                when has_ais_cover and parts.call_id is null then 'AIS has no such ship in port'
            end,
            case
                when abs(unberthing_gap_hours) > run.port_times_agree_within_hours
                    then printf('AIS has it leave %+.1f h from the log', unberthing_gap_hours)
                when calls.state in ('at_berth', 'lost') and parts.unberthed_at < run.overdue_at
                    then 'AIS has it gone, and the log does not'
                when
                    {{ hours_between('calls.unberthed_at', 'parts.last_at_berth_at') }}
                    > run.port_times_agree_within_hours
                    then 'AIS has it at the berth after the log has it gone'
            end,
            case
                -- Zones may be named in another way than the log's berths.
                when
                    upper(parts.berth) != upper(calls.berth)
                    and upper(parts.berth) in (select upper(named.berth) from calls as named)
                    then 'AIS has it at berth ' || parts.berth
            end,
            case when parts.is_other_number then 'AIS gives it another IMO number or MMSI' end
        ), '') as disagreement,
        run.is_simulated
    from calls
    cross join run
    left join parts on calls.call_id = parts.call_id
    left join covered on calls.berthing_day = covered.day
    left join waits on calls.call_id = waits.call_id
    left join emitted on calls.call_id = emitted.call_id
)

select
    * exclude (is_simulated, disagreement),
    case
        when berthed_at <= unberthed_at then {{ hours_between('berthed_at', 'unberthed_at') }}
    end as berth_hours,
    case
        when work_started_at between berthed_at and coalesce(unberthed_at, work_started_at)
            then {{ hours_between('berthed_at', 'work_started_at') }}
    end as idle_before_work_hours,
    case
        when work_ended_at between greatest(berthed_at, work_started_at) and unberthed_at
            then {{ hours_between('work_ended_at', 'unberthed_at') }}
    end as idle_after_work_hours,
    idle_before_work_hours + idle_after_work_hours as idle_hours,
    {{ hours_between('arrived_at', 'departed_at') }} as port_hours,
    disagreement is not null as warning_sources_disagree,
    disagreement,
    is_simulated
from timelines
order by berthing_day, call_id
