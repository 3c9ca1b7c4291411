select
    profile,
    count(*) as calls,
    count(*) / sum(count(*)) over () as share,
    avg(length_m) as length_m,
    avg(moves) as moves,
    avg(teu) as teu,
    avg(hatch_covers) as hatch_covers,
    avg(berth_hours) as berth_hours,
    avg(handling_hours) as handling_hours,
    avg(crane_hours) as crane_hours,
    avg(moves / nullif(coalesce(handling_hours, berth_hours), 0)) as moves_per_hour,
    avg(moves / crane_hours) as moves_per_crane_hour
from {{ ref('fct_vessel_calls') }}
where profile is not null
group by profile
order by profile
