{{ kpis('month') }}
