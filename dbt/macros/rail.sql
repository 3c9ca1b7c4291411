{% macro minutes_between(start_at, end_at) -%}
    (epoch({{ end_at }}) - epoch({{ start_at }})) / 60.0
{%- endmacro %}

{# Names a stop in an issued forecast. JSON, so that any text can be read back out of it. #}
{% macro train_stop_id(stop) -%}
    json_array({{ stop }}.run_id, {{ stop }}.station, epoch({{ stop }}.scheduled_at)::bigint)::text
{%- endmacro %}

{# Whether a train is long past the time that its last report gave. Needs `run` in scope. #}
{% macro is_train_lost(scheduled_at, minutes_late) -%}
    {{ minutes_between(scheduled_at, 'run.as_of') }} - greatest({{ minutes_late }}, 0)
    > 60 * run.rail_lost_after_hours
{%- endmacro %}

{# A column of numbers that has gaps is often exported as floats, which makes train 12 "12.0". #}
{% macro without_point(name) -%}
    if({{ name }} like '%.0', regexp_replace({{ name }}, '^(\d+)\.0$', '\1'), {{ name }})
{%- endmacro %}
