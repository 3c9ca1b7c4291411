select
    site_name,
    timezone,
    country,
    unlocode,
    as_of,
    is_replay,
    is_simulated
from {{ ref('stg_run') }}
