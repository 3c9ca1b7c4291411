{{ kpis('day') }}
