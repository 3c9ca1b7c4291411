{% macro hours_between(start_at, end_at) -%}
    (epoch({{ end_at }}) - epoch({{ start_at }})) / 3600.0
{%- endmacro %}

{# A time that has not come yet is a plan or, in a replay, a spoiler. Needs `run` in scope. #}
{% macro if_past(moment) -%}
    case when {{ moment }} <= run.as_of then {{ moment }} end
{%- endmacro %}

{% macro month_number(moment) -%}
    floor(epoch({{ moment }}) / (30 * 86400))::integer
{%- endmacro %}
