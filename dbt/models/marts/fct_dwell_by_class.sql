with visits as (
    select
        boxes.cargo_text,
        boxes.owner_text,
        replace(boxes.hs_code, '.', '') as hs_code,
        boxes.state != 'OUT' as is_in_yard,
        {{ hours_between('boxes.in_at', 'boxes.out_at') }} as dwell_hours,
        boxes.out_at > boxes.free_until as passed_free_time,
        coalesce(owners.size, 'unknown') as owner_size
    from {{ ref('dwell_features') }} as boxes
    left join {{ ref('dim_owner_codes') }} as owners on boxes.owner_text = owners.text
    where boxes.state != 'announced'
),

classed as (
    {% for kind in ['cargo', 'owner'] %}
        {% for level in [1, 2, 3] %}
            select
                '{{ kind }}' as kind,
                {{ level }} as level,
                {% if kind == 'cargo' %}
                    coalesce(
                        codes.level_{{ level }},
                        nullif(regexp_extract(visits.hs_code, '^[0-9]{ {{- 2 * level -}} }'), '')
                    ) as code,
                {% else %}
                    codes.level_{{ level }} as code,
                {% endif %}
                codes.level_{{ level }}_title as title,
                visits.* exclude (visits.cargo_text, visits.owner_text, visits.hs_code)
            from visits
            left join {{ ref('dim_' ~ kind ~ '_codes') }} as codes
                on visits.{{ kind }}_text = codes.text
            {{ 'union all' if not loop.last }}
        {% endfor %}
        {{ 'union all' if not loop.last }}
                    {% endfor %}
)

select
    classed.kind,
    classed.level,
    classed.code,
    min(classed.title) as title,
    coalesce(classed.owner_size, 'all') as owner_size,
    count(classed.dwell_hours) as boxes,
    count(*) filter (classed.is_in_yard) as boxes_in_yard,
    avg(classed.dwell_hours) as mean_hours,
    quantile_cont(classed.dwell_hours, 0.1) as p10_hours,
    median(classed.dwell_hours) as median_hours,
    quantile_cont(classed.dwell_hours, 0.9) as p90_hours,
    avg(classed.passed_free_time::integer) as share_past_free_time,
    bool_or(run.is_simulated) as is_simulated
from classed
cross join {{ ref('stg_run') }} as run
group by classed.kind, classed.level, classed.code, rollup(classed.owner_size)
order by classed.kind, classed.level, classed.code, owner_size
