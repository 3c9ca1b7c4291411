"""The joins in a few lines, for the end of a run."""

from quayline.site import Site
from quayline.sql import query

_LINES = {
    "{0:,} of {1:,} calls with AIS cover are matched; the two sources disagree on {2:,}.": """
        select count(port_call_id), count(*), count(disagreement)
        from fct_call_timelines where has_ais_cover
    """,
    "crane_moves gives the work of {0:,} calls, found by their call_id.": """
        select (select count(cranes_used) from fct_vessel_calls), sum(rows_accepted)::bigint
        from fct_ingested_files where feed = 'crane_moves' and status = 'accepted'
    """,
    "{0:,} of {1:,} open calls are likely to overrun into the next ship's window.": """
        select count(*) filter (chance_of_overrun > 0.5), count(chance_of_overrun)
        from fct_berth_outlook
    """,
    "{0:,} of {1:,} boxes booked on a train are likely to miss it.": """
        select count(*) filter (chance_of_missing > 0.5), count(chance_of_missing)
        from fct_rail_connections where is_current
    """,
}


def summarize_port(site: Site) -> list[str]:
    counted = {line: [own[0].as_py() for own in query(site, sql)] for line, sql in _LINES.items()}
    return [f"Port: {line.format(*counts)}" for line, counts in counted.items() if counts[1]]
