select
    fleet.mmsi,
    fleet.imo,
    fleet.vessel_name,
    fleet.length_m,
    fleet.reported_type,
    types.inferred_type,
    types.type_confidence,
    coalesce(fleet.reported_type, types.inferred_type) as ship_type,
    fleet.emission_type,
    fleet.emission_type_source,
    fleet.teu_capacity,
    fleet.main_engine_kw,
    fleet.design_speed_knots,
    fleet.design_draught_m,
    fleet.built_year,
    fleet.fuel,
    fleet.particulars,
    fleet.not_estimated
from {{ source('work', 'fleet') }} as fleet
left join {{ source('work', 'inferred_types') }} as types on fleet.mmsi = types.mmsi
order by fleet.mmsi
