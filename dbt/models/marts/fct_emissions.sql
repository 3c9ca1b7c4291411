select
    emissions.mmsi,
    emissions.hour_at,
    timezone(run.timezone, emissions.hour_at)::date as day,
    emissions.phase,
    emissions.is_in_port,
    emissions.minutes,
    emissions.main_engine_kwh,
    emissions.auxiliary_kwh,
    emissions.boiler_kwh,
    emissions.fuel_kg,
    emissions.co2_kg,
    emissions.nox_kg,
    emissions.so2_kg,
    emissions.pm10_kg,
    emissions.pm25_kg,
    emissions.particulars,
    emissions.not_estimated,
    run.is_simulated
from {{ source('work', 'emissions') }} as emissions
cross join {{ ref('stg_run') }} as run
