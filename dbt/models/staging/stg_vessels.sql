with vessels as (
    {{ newest_rows('vessels') }}
)

select
    try_cast(regexp_extract(imo, '[1-9]\d{6}') as integer) as imo,
    try_cast(regexp_extract(mmsi, '\d{7,9}') as integer) as mmsi,
    ship_type,
    teu_capacity,
    main_engine_kw,
    design_speed_knots,
    design_draught_m,
    nullif(built_year, 0) as built_year,
    fuel,
    _delivery as delivery
from vessels
