select
    feed,
    delivery,
    file,
    if(is_withdrawn, 'withdrawn', status) as status,
    rows_accepted + rows_rejected as rows_read,
    rows_accepted,
    rows_rejected,
    reason,
    notes,
    received_at,
    read_at,
    is_in_inbox,
    size_bytes,
    sha256
from {{ source('store', 'deliveries') }}
order by feed, delivery
