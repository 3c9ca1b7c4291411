{# People write "MSKU 123456-7". #}
{% macro container_number(written) -%}
    nullif(regexp_replace(upper({{ written }}), '[\s./-]', '', 'g'), '')
{%- endmacro %}

{# The length that an ISO 6346 size-type code gives, or that "40HC" spells out. #}
{% macro size_ft(iso_type) -%}
    case
        when regexp_matches({{ iso_type }}, '^45\W*(HC|HQ|PW|FT|$)') then 45
        when regexp_matches({{ iso_type }}, '^[1-4]') then 10 * left({{ iso_type }}, 1)::integer
        when regexp_matches({{ iso_type }}, '^[L9]') then 45
        when regexp_matches({{ iso_type }}, '^M') then 48
        when regexp_matches({{ iso_type }}, '^P') then 53
    end
{%- endmacro %}

{# R is a reefer in today's codes, and 30 to 34 in those of 1984. #}
{% macro is_reefer(iso_type) -%}
    regexp_matches({{ iso_type }}, '^..\W*(R|3[0-4]$|HR$)')
{%- endmacro %}

{# Reports of one event by several senders, or in the wrong zone, lie this close. #}
{% macro same_event_days() -%} 2 {%- endmacro %}

{# No voyage takes longer, from the manifest to the discharge. #}
{% macro voyage_days() -%} 60 {%- endmacro %}

{% macro days_apart(one, other) -%}
    abs({{ hours_between(one, other) }}) / 24
{%- endmacro %}
