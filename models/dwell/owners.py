"""What an owner has been collecting lately, as it was known when a forecast was made."""

import numpy as np
import pandas as pd

from models.dwell.stays import hours
from models.forecasting.history import gather, latest_before, shrunk_mean

MEMORY = pd.Timedelta(days=60)
_DEPTH = 8
_LEGAL_FORM = r"( (CO|COMPANY|CORP|CORPORATION|INC|LTD|LIMITED|LLC|GMBH|PTE|TBK))+ ?$"


def with_owners(rows: pd.DataFrame) -> pd.DataFrame:
    """Add ``owner``: one spelling for a name, whatever its case, punctuation and legal form."""
    codes, names = pd.factorize(rows["owner_text"])
    words = pd.Series(names, dtype="str").str.upper().str.replace(r"[ -/:-@]+", " ", regex=True)
    keys = words.str.replace(_LEGAL_FORM, "", regex=True).str.strip()
    distinct_codes, distinct = pd.factorize(keys.mask(keys == ""))
    return rows.assign(
        owner=pd.Categorical.from_codes(np.append(distinct_codes, -1)[codes], distinct)
    )


def pickups(visits: pd.DataFrame, since: pd.Timestamp | None = None) -> pd.DataFrame:
    """Return the history that forecasts made from ``since`` on may look back to."""
    is_wanted = visits["out_at"].notna() if since is None else visits["out_at"] >= since - MEMORY
    gone = visits.loc[is_wanted & visits["owner_text"].notna(), ["owner_text", "in_at", "out_at"]]
    return with_owners(gone)


def recent_pickups(rows: pd.DataFrame, history: pd.DataFrame) -> dict[str, np.ndarray]:
    made_at, came, left = hours(rows["made_at"]), hours(history["in_at"]), hours(history["out_at"])
    owners, theirs = rows["owner"].cat, history["owner"].cat
    # An owner with no history gets -1, a number that none of its events has.
    ours = np.append(theirs.categories.get_indexer(owners.categories), -1)[owners.codes]
    last = latest_before(
        pd.DataFrame({"owner": ours}),
        np.round(made_at * 3600, 3),
        pd.DataFrame({"owner": theirs.codes.to_numpy()}),
        np.where(theirs.codes < 0, np.nan, np.round(left * 3600, 3)),
        by=["owner"],
        depth=_DEPTH,
    )
    ago = made_at[:, None] - gather(left, last)
    is_recent = ago <= MEMORY / pd.Timedelta(hours=1)
    stays = gather(np.log1p(np.maximum(left - came, 0) / 24), last)
    has_any = np.where(is_recent[:, 0], 1, np.nan)
    return {
        "owner_recent_stay": shrunk_mean(stays, is_recent, prior=1e-9) * has_any,
        "owner_idle_hours": ago[:, 0] * has_any,
        # Near zero once the owner has begun on the boxes that came with this one.
        "owner_backlog_hours": (hours(rows["in_at"]) - gather(came, last[:, 0])) * has_any,
    }
