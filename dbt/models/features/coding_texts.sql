{{ config(location='../lake/coding_texts.parquet') }}

with run as (
    select * from {{ ref('stg_run') }}
),

boxes as (
    select
        cargo_text,
        owner_text,
        hs_code
    from {{ ref('int_container_visits') }}
),

on_boxes as (
    select
        'cargo' as kind,
        cargo_text as text,
        hs_code as code
    from boxes
    union all
    select
        'owner' as kind,
        owner_text as text,
        null as code
    from boxes
)

select
    kind,
    text,
    code,
    null as size,
    null as example_number,
    count(*) as boxes
from on_boxes
where text is not null
group by kind, text, code
union all
select
    examples.kind,
    examples.text,
    examples.code,
    examples.size,
    examples.example_number,
    0 as boxes
from {{ ref('stg_code_examples') }} as examples
cross join run
where not (run.is_replay and coalesce(examples.updated_at > run.as_of, false))
