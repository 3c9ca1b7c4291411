select
    name as zone,
    kind,
    is_proposed,
    outline as outline_wkt
from {{ source('work', 'port_zones') }}
