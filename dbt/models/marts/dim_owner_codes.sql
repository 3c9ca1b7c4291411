select
    text,
    code,
    level_1,
    level_2,
    level_3,
    level_1_title,
    level_2_title,
    level_3_title,
    size,
    scheme,
    validity,
    reason,
    source,
    confidence,
    boxes
from {{ source('work', 'text_codes') }}
where kind = 'owner'
