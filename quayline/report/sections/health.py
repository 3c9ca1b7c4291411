"""What was delivered, what was refused, and what is overdue."""

from quayline.report import words
from quayline.report.marts import Marts
from quayline.report.parts import Alert, Section, Table, card

_FEEDS = """
select feed as "Feed", status as "State", last_received_at as "Last file",
    newest_record_at as "Newest record", deliveries as "Files", rows_accepted as "Rows accepted",
    rows_rejected as "Rows rejected"
from fct_feed_health
order by status = 'stale' desc, feed
"""
_STALE = """
select subject, message from fct_warnings where kind = 'stale_feed'
"""
# A refused file that has left the inbox was dealt with.
_REFUSED = """
select feed as "Feed", file as "File", received_at as "Received", reason as "Why"
from fct_ingested_files
where reason is not null and is_in_inbox and status != 'withdrawn'
order by received_at desc, feed, file
"""
_REJECTED = """
select feed as "Feed", file as "File", count(*) as "Rows", min(row_number) as "First row",
    arg_min(bad.reason, row_number) as "Why that row"
from fct_rejected_rows as bad join fct_ingested_files using (feed, delivery, file)
group by feed, file, delivery, received_at
order by received_at desc, "Rows" desc
"""
_NEWLY_REJECTED = """
select feed || '/' || file as file, count(*) over () as files, sum(rows_rejected) over () as lost
from fct_ingested_files
where status = 'accepted' and rows_rejected > 0 and received_at > as_of() - interval 1 day
order by rows_rejected desc
"""


def section(marts: Marts) -> Section:
    refused = Table("refused_files", "fct_ingested_files", marts.excerpt(_REFUSED))
    rejected = Table("rejected_rows", "fct_rejected_rows", marts.excerpt(_REJECTED))
    alerts = []
    if total := refused.excerpt.total:
        names = (f"{row['Feed']}/{row['File']}" for row in marts.rows(_REFUSED, 3))
        headline = f"{words.count(total, 'file')} could not be read"
        alerts.append(Alert(headline, words.some(names, total), is_urgent=True))
    if stale := marts.rows(_STALE):
        names = (row["subject"] for row in stale)
        detail = words.some(names, len(stale), len(stale)) if stale[1:] else stale[0]["message"]
        alerts.append(
            Alert(f"{words.count(len(stale), 'feed')} gone stale", detail, is_urgent=True)
        )
    if new := marts.rows(_NEWLY_REJECTED, 3):
        headline = f"{words.count(new[0]['lost'], 'row')} rejected in the last day"
        alerts.append(Alert(headline, words.some((row["file"] for row in new), new[0]["files"])))
    feeds = Table("feeds", "fct_feed_health", marts.excerpt(_FEEDS))
    return Section(
        "Data",
        [
            card("Feeds", "", feeds, is_wide=True),
            card("Refused files", "None of their rows was loaded.", refused, is_wide=True),
            card("Rejected rows", "The rest of each file was loaded.", rejected, is_wide=True),
        ],
        {},
        alerts,
    )
