select
    rejected.feed,
    rejected.delivery,
    files.file,
    nullif(rejected.part, '') as part,
    rejected.row as row_number,
    rejected.reason,
    rejected.cells
from {{ source('store', 'rejected_rows') }} as rejected
inner join {{ ref('fct_ingested_files') }} as files
    on rejected.feed = files.feed and rejected.delivery = files.delivery
where files.status = 'accepted'
order by rejected.feed, rejected.delivery, rejected.part, rejected.row
