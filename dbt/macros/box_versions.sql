{#
    A box's events and visits follow from its own reports, so they are worked out once for each
    `version` in int_box_versions, and kept. Nothing between the two may depend on the run's moment
    or on another box, unless the version does too.
#}

{# It looks the table up by name, since a ref from a model before it would make a cycle. #}
{% macro is_kept_in(model) -%}
    {%- set kept = execute and adapter.get_relation(target.database, 'intermediate', model) -%}
    {{ 'version in (select kept.version from %s as kept)' % kept if kept else 'false' }}
{%- endmacro %}

{% macro drop_old_versions() -%}
    delete from {{ this }} where version not in (select version from {{ ref('int_box_versions') }})
{%- endmacro %}
