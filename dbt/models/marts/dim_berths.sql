select
    terminal,
    berth,
    capacity,
    capacity_source,
    calls,
    shared_share
from {{ source('work', 'berths') }}
order by terminal, berth
