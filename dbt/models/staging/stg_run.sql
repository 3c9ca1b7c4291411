select * from {{ source('work', 'run') }}
