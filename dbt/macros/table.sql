{#
    DuckDB replaces a table atomically, so dbt's drafts, renames and backups only cost time:
    they took a dozen statements for each model.
#}
{% materialization table, adapter='duckdb' %}
    {%- set relation = this.incorporate(type='table') %}
    {% call statement('main') %}
        create or replace table {{ relation }} as (
            {{ compiled_code }}
        );
        {%- if config.persist_relation_docs() %}
            comment on table {{ relation }} is {{ duckdb_escape_comment(model.description) }};
            {%- for name, column in model.columns.items() %}
                comment on column {{ relation }}."{{ name }}"
                is {{ duckdb_escape_comment(column.description) }};
            {%- endfor %}
        {%- endif %}
    {% endcall %}
    {{ adapter.commit() }}
    {{ return({'relations': [relation]}) }}
{% endmaterialization %}
