select
    routes.route,
    count(calls.port_call_id) as calls,
    routes.line as line_wkt,
    routes.width_m,
    routes.model_version
from {{ source('work', 'routes') }} as routes
left join {{ source('work', 'call_routes') }} as calls on routes.route = calls.route
group by all
order by calls desc, routes.route asc
