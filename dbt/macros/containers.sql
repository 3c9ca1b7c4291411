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
