"""The simulated port's last weeks as daily NMEA logs, with its zones and a register of ships."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

from quayline.demo import harbour
from quayline.demo.motion import DAY
from quayline.demo.receiver import log_lines
from quayline.demo.timeline import Timeline
from quayline.demo.voyages import Voyage, design_draught_m, simulate_voyages, stream
from quayline.files import replacing
from quayline.site import Site

DAYS_LOGGED = 21
REGISTERED_SHARE = 0.8


def _log_begins(timeline: Timeline) -> pd.Timestamp:
    days = pd.Timedelta(days=min(DAYS_LOGGED, 365.25 * timeline.years))
    return (timeline.now - days).tz_convert("UTC").floor("D")


def logged_voyages(timeline: Timeline) -> list[Voyage]:
    return simulate_voyages(timeline.calls, _log_begins(timeline), timeline.now, timeline.seed)


def write(site: Site, timeline: Timeline) -> None:
    write_logs(timeline, site.inbox / "ais")
    if (site.inbox / "vessels").is_dir():
        with replacing(site.inbox / "vessels" / "register.csv") as draft:
            _register(timeline).to_csv(draft, index=False)
    # Someone who tries the demo may have redrawn the zones.
    if not (zones := site.root / "zones.geojson").exists():
        with replacing(zones) as draft:
            draft.write_text(json.dumps(harbour.zones(), indent=1))


def write_logs(timeline: Timeline, folder: Path) -> None:
    log = pd.concat(log_lines(voyage, timeline.seed) for voyage in logged_voyages(timeline))
    is_heard = log["second"].between(_log_begins(timeline).timestamp(), timeline.now.timestamp())
    log = log[is_heard].sort_values("second", kind="stable")
    for day, lines in log.groupby(log["second"] // DAY)["line"]:
        with replacing(folder / f"receiver_{np.datetime64(day, 'D')}.nmea") as draft:
            draft.write_text("\n".join([*lines, ""]))


def _register(timeline: Timeline) -> pd.DataFrame:
    entries = []
    for ship in timeline.calls.drop_duplicates("imo").sort_values("imo").itertuples():
        random = stream(timeline.seed, "register", ship.imo)
        size = ship.length_m / 100 * random.lognormal(0, 0.03)
        entry = {
            "imo": ship.imo,
            "mmsi": ship.mmsi,
            "ship_type": "container",
            "teu_capacity": int(round(380 * size**2.7, -1)),
            "main_engine_kw": int(round(4_300 * size**2.1, -1)),
            "design_speed_knots": round(14.5 + 3.7 * size, 1),
            "design_draught_m": design_draught_m(ship.length_m),
            "built_year": random.integers(1998, 2010),
            "fuel": random.choice(["HFO", "MDO"], p=[0.7, 0.3]),
        }
        if random.random() < REGISTERED_SHARE:
            entries.append(entry)
    return pd.DataFrame(entries)
