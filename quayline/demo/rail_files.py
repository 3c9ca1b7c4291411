"""The simulated trains as the railway sends them: a file of stops and of incidents each year."""

import pandas as pd

from quayline.demo.quay import TIMEZONE
from quayline.demo.railway import PORT_STATION, simulate_trains
from quayline.demo.timeline import Timeline
from quayline.feeds.declared.rail import TRAIN_INCIDENTS, TRAIN_STOPS
from quayline.files import replacing
from quayline.site import Site

SETTINGS = f'[rail]\nstation = "{PORT_STATION}"\n'
MOST_YEARS = 1
TIMETABLE_AHEAD = pd.Timedelta(days=7)
# The minutes that an incident cost are agreed some days after it.
MINUTES_AGREED_AFTER = pd.Timedelta(days=2)


def write(site: Site, timeline: Timeline) -> None:
    now = timeline.now
    starts = now - pd.Timedelta(days=365.25 * min(timeline.years, MOST_YEARS))
    stops, incidents = simulate_trains(starts, now + TIMETABLE_AHEAD, timeline.seed)
    stops["actual_at"] = stops["actual_at"].where(stops["actual_at"] <= now)
    stops["is_cancelled"] &= stops.groupby("run_id")["scheduled_at"].transform("min") <= now
    incidents = incidents[incidents["occurred_at"] <= now]
    is_agreed = incidents["occurred_at"] <= now - MINUTES_AGREED_AFTER
    incidents["delay_minutes"] = incidents["delay_minutes"].astype("Int64").where(is_agreed)

    for feed, rows in ((TRAIN_STOPS, stops), (TRAIN_INCIDENTS, incidents)):
        log = rows.filter(feed.column_names)
        times = list(log.filter(regex="_at$"))
        for name in times:
            log[name] = log[name].dt.tz_convert(TIMEZONE).dt.tz_localize(None)
        for year, own in log.groupby(log[times[0]].dt.year):
            with replacing(site.inbox / feed.name / f"{feed.name}_{year}.csv") as draft:
                own.to_csv(draft, index=False)
