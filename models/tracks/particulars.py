"""What ships say about themselves."""

import pandas as pd

PARTICULARS = ["imo", "vessel_name", "ship_type", "length_m", "draught_m"]


def latest_particulars(reports: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each ``mmsi``, with the last value that it gave of each particular.

    Args:
        reports: In order of time within each ship. ``ship_type`` is the AIS code.
    """
    known = reports.reindex(columns=["mmsi", *PARTICULARS])
    return known.groupby("mmsi", as_index=False).last()
