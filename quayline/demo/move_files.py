"""The cranes' lifts on the simulated port's recent calls, as the terminal system's move history."""

from typing import Any

import numpy as np
import pandas as pd

from quayline.demo.quay import TIMEZONE
from quayline.demo.timeline import Timeline
from quayline.demo.voyages import stream
from quayline.files import replacing
from quayline.site import Site

DAYS_LOGGED = 30
HOUR = pd.Timedelta(hours=1)
_COUNTS = {
    "discharge": "discharge_moves",
    "restow": "restow_moves",
    "hatch cover": "hatch_covers",
    "load": "load_moves",
}


def _lifts(call: dict[str, Any], seed: int) -> pd.DataFrame:
    """Spread a call's lifts over its cranes, so that they add up to its times and crane hours."""
    random = stream(seed, "moves", call["call_id"])
    span = (call["work_ended_at"] - call["work_started_at"]) / HOUR
    cranes = int(np.ceil(call["crane_hours"] / span))
    each = call["crane_hours"] / cranes
    kinds = np.repeat(list(_COUNTS), [call[name] for name in _COUNTS.values()])
    spells = []
    for crane in range(cranes):
        own = kinds[crane::cranes]
        cycles = np.append(0, random.gamma(8, size=len(own) - 1)).cumsum()
        hours = each * cycles / cycles[-1]
        # Several cranes start one after another. One alone stands still between the two halves.
        waits = crane / (cranes - 1) if cranes > 1 else np.arange(len(own)) >= len(own) / 2
        moved_at = call["work_started_at"] + pd.to_timedelta(hours + waits * (span - each), "h")
        name = f"QC{call['berth'].removeprefix('B')}{crane + 1}"
        spells.append(pd.DataFrame({"crane": name, "moved_at": moved_at.round("s"), "kind": own}))
    return pd.concat(spells).assign(call_id=call["call_id"])


def simulate_moves(calls: pd.DataFrame, seed: int = 0) -> pd.DataFrame:
    moves = pd.concat(_lifts(call, seed) for call in calls.to_dict("records"))
    return moves.sort_values(["moved_at", "crane"])[["call_id", "crane", "moved_at", "kind"]]


def write(site: Site, timeline: Timeline) -> None:
    calls, now = timeline.calls, timeline.now
    recent = calls[calls["work_started_at"].between(now - pd.Timedelta(days=DAYS_LOGGED), now)]
    if recent.empty:
        return
    moves = simulate_moves(recent, timeline.seed).query("moved_at <= @now")
    moves["moved_at"] = moves["moved_at"].dt.tz_convert(TIMEZONE).dt.tz_localize(None)
    with replacing(site.inbox / "crane_moves" / "move_history.csv") as draft:
        moves.to_csv(draft, index=False)
