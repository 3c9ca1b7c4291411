with vessels as (
    {{ newest_rows('vessels') }}
)

select
    nullif(imo, 0) as imo,
    nullif(mmsi, 0) as mmsi,
    ship_type,
    teu_capacity,
    main_engine_kw,
    design_speed_knots,
    design_draught_m,
    nullif(built_year, 0) as built_year,
    fuel,
    _delivery as delivery
from vessels
