with edi as (
    select * from {{ ref('int_edi_rows') }}
),

billed as (
    select
        row_id,
        container_number,
        moment,
        unnest(string_split(bill_of_lading, ' ')) as bill
    from edi
    where container_number is null or status = 'standing'
),

-- Customs may leave off the four letters of the carrier with which a bill's number begins.
spelled as (
    select
        *,
        unnest(list_distinct([bill, regexp_replace(bill, '^[A-Z]{4}(.{5,})$', '\1')])) as spelling
    from billed
),

boxes_on_bills as (
    select distinct
        paper.row_id,
        box.container_number
    from spelled as paper
    inner join spelled as box on paper.spelling = box.spelling
    where
        paper.container_number is null
        and box.container_number is not null
        and paper.spelling in (paper.bill, box.bill)
        and {{ days_apart('paper.moment', 'box.moment') }} <= 3 * {{ voyage_days() }}
)

select
    edi.* replace (coalesce(edi.container_number, boxes.container_number) as container_number),
    coalesce(edi.container_number, boxes.container_number, edi.bill_of_lading) as subject
from edi
left join boxes_on_bills as boxes on edi.row_id = boxes.row_id
