with run as (
    select * from {{ ref('stg_run') }}
),

-- Only finished cases, since an open one lacks what is filled in later.
sampled as (
    select
        'handling' as registered_model,
        age,
        ends,
        period_seconds,
        map {
            'moves': coalesce(
                nullif(list_sum([discharge_moves, load_moves, restow_moves]), 0), moves
            ),
            'teu': teu,
            'cargo_tonnes': cargo_tonnes,
            'cranes_planned': cranes_planned,
            'length_m': length_m,
            'hours_behind_plan': {{ hours_between('planned_berthing_at', 'berthed_at') }}
        } as numbers,
        map {
            'terminal': terminal,
            'berth': berth,
            'carrier': carrier,
            'service': service,
            'vessel_name': vessel_name
        } as names
    from ({{ in_periods(ref('handling_features'), 'entity_id', 'known_at') }}) as cases

    union all

    select
        'dwell' as registered_model,
        age,
        ends,
        period_seconds,
        map {
            'weight_kg': weight_kg,
            'hours_to_release': {{ hours_between('in_at', 'customs_released_at') }},
            'hours_to_due': {{ hours_between('in_at', 'due_at') }}
        } as numbers,
        map {
            'iso_type': iso_type,
            'carrier': carrier,
            'origin_country': origin_country,
            'owner_text': owner_text,
            'cargo_text': cargo_text,
            'pickup_advised_at': if(pickup_advised_at is not null, 'given', null)
        } as names
    from ({{ in_periods(ref('dwell_features'), 'visit_id', 'out_at') }}) as cases

    union all

    select
        'rail' as registered_model,
        age,
        ends,
        period_seconds,
        map {
            'last_minutes_late': {{ minutes_between('last_scheduled_at', 'last_actual_at') }},
            'minutes_to_go': {{ minutes_between('last_scheduled_at', 'scheduled_at') }}
        } as numbers,
        map { 'station': station, 'last_station': last_station, 'train_id': train_id } as names
    from ({{ in_periods(ref('rail_features'), 'entity_id', 'known_at') }}) as cases

    union all

    select
        'rail_incidents' as registered_model,
        age,
        ends,
        period_seconds,
        null as numbers,
        map {
            'delay_code': delay_code, 'station': station, 'region': region, 'traction': traction
        } as names
    from ({{ in_periods(ref('rail_incidents_features'), 'entity_id', 'known_at') }}) as cases
),

spans as (
    select distinct
        registered_model,
        ends,
        period_seconds
    from sampled
),

numbers as (
    select
        registered_model,
        age,
        unnest(map_keys(numbers)) as input,
        unnest(map_values(numbers)) as value
    from sampled
),

names as (
    select
        registered_model,
        age,
        unnest(map_keys(names)) as input,
        upper(trim(unnest(map_values(names)))) as value
    from sampled
),

edges as (
    select
        registered_model,
        input,
        quantile_disc(value, [0.2, 0.5, 0.8]) filter (age > 0) as edges
    from numbers
    group by registered_model, input
),

common_names as (
    select
        registered_model,
        input,
        value
    from names
    where age > 0
    group by registered_model, input, value
    qualify count(*) >= 0.03 * sum(count(*)) over (partition by registered_model, input)
),

binned as (
    select
        numbers.registered_model,
        numbers.input,
        numbers.age,
        case
            when numbers.value is null then 'missing'
            when edges.edges is null then 'given'
            when numbers.value < edges.edges[1] then 'below ' || round(edges.edges[1], 1)
            when numbers.value > edges.edges[3] then 'above ' || round(edges.edges[3], 1)
            when numbers.value <= edges.edges[2] then 'a little below the middle'
            else 'a little above the middle'
        end as bin
    from numbers
    inner join edges
        on numbers.registered_model = edges.registered_model and numbers.input = edges.input

    union all

    select
        names.registered_model,
        names.input,
        names.age,
        if(names.value is null, 'missing', coalesce(common_names.value, 'rare or new')) as bin
    from names
    left join common_names
        on
            names.registered_model = common_names.registered_model
            and names.input = common_names.input
            and names.value = common_names.value
),

-- Each period is set against all the others, except the newest.
shares as (
    select
        registered_model,
        input,
        age,
        bin,
        count(*) as n,
        if(age > 0, n, 0) as earlier,
        n / sum(n) over own_period as share,
        (sum(earlier) over own_bin - earlier)
        / nullif(sum(earlier) over own_input - sum(earlier) over own_period, 0) as usual_share
    from binned
    group by registered_model, input, age, bin
    window
        own_input as (partition by registered_model, input),
        own_period as (partition by registered_model, input, age),
        own_bin as (partition by registered_model, input, bin)
),

periods as (
    select
        registered_model,
        input,
        age,
        sum(n)::bigint as n,
        count(*) as bins,
        1 - sum(least(share, usual_share)) as distance,
        arg_max(
            { 'bin': bin, 'share': share, 'usual_share': usual_share }, (share - usual_share, bin)
        ) as grown,
        bool_and(bin = 'missing') as is_absent
    from shares
    where usual_share is not null
    group by registered_model, input, age
    qualify not bool_and(is_absent) over (partition by registered_model, input)
),

-- Seasons, holidays and chance move every input somewhat. Its own past says how much. With the
-- period before as a limit too, a lasting change stops warning once the models have learned it.
judged as (
    select
        *,
        count(*) filter (age > 0) over own >= 4 as has_past,
        quantile_cont(distance, 0.9) filter (age > 0) over own as usual_distance,
        greatest(
            0.3,
            1.2 * sqrt(bins / n),
            1.5 * usual_distance,
            1.5 * lead(distance) over (own order by age)
        ) as distance_limit
    from periods
    window own as (partition by registered_model, input)
)

select
    split_part(judged.registered_model, '_', 1) as model,
    judged.input,
    to_timestamp(spans.ends - (judged.age + 1) * spans.period_seconds) as since_at,
    to_timestamp(spans.ends - judged.age * spans.period_seconds) as until_at,
    judged.age = 0 as is_latest,
    judged.n,
    judged.distance,
    judged.usual_distance,
    judged.distance_limit,
    judged.has_past and judged.n >= 20 and judged.distance > judged.distance_limit as is_drifted,
    struct_extract(judged.grown, 'bin') as grown_value,
    struct_extract(judged.grown, 'share') as grown_share,
    struct_extract(judged.grown, 'usual_share') as usual_share,
    judged.registered_model,
    run.is_simulated
from judged
inner join spans on judged.registered_model = spans.registered_model
cross join run
order by judged.registered_model, judged.input, since_at
