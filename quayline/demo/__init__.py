"""The simulated port: one seeded timeline, written as the raw files that a real port sends."""

from datetime import datetime, timedelta
from pathlib import Path

import pandas as pd

from quayline.demo import ais_files, crane_files, edi_files, move_files, rail_files, yard_files
from quayline.demo.call_files import SCHEDULE_LAYOUT, write_call_files
from quayline.demo.quay import FIRST_DAY, TIMEZONE, simulate_calls
from quayline.demo.timeline import Timeline
from quayline.errors import QuaylineError
from quayline.site import SETTINGS_FILE, Site

PLAN_HORIZON = timedelta(days=14)

_WRITERS = (ais_files, crane_files, edi_files, move_files, rail_files, yard_files)

SETTINGS = f"""\
# A simulated port, written by `quayline demo`.

[site]
name = "Demo port"
timezone = "{TIMEZONE}"
country = "CN"
simulated = true

{SCHEDULE_LAYOUT}
{edi_files.SETTINGS}
{rail_files.SETTINGS}
{yard_files.SETTINGS}"""


def write_demo(folder: Path, now: datetime, years: float = 5, seed: int = 0) -> Site:
    """Make a demo site, or bring one up to ``now``. A seed's past never changes."""
    most_years = (now - FIRST_DAY).days // 366
    if not 0 < years <= most_years or seed < 0:
        raise QuaylineError(
            f"--years must lie above 0 and up to {most_years}, and --seed from 0 up."
        )
    if (folder / SETTINGS_FILE).exists():
        site = Site.open(folder)
        if not site.settings.site.simulated:
            raise QuaylineError(f"{site.root} is a real port's site. Give the demo another folder.")
    elif (folder / "inbox").exists():
        raise QuaylineError(f"{folder} has an inbox already. Give the demo another folder.")
    else:
        site = Site.create(folder, text=SETTINGS)
    calls = simulate_calls(now + PLAN_HORIZON, seed)
    recent = calls[calls["planned_berthing_at"] >= now - timedelta(days=365.25 * years)]
    write_call_files(recent, site.inbox / "vessel_calls", pd.Timestamp(now))
    for writer in _WRITERS:
        writer.write(site, Timeline(recent, pd.Timestamp(now), years, seed))
    return site
