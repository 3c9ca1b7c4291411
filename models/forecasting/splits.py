"""No forecast sees its future: what was known when, and splits by time."""

from collections.abc import Collection
from dataclasses import dataclass

import pandas as pd

HELD_OUT_SHARE = 0.2
LONGEST_HELD_OUT = pd.Timedelta(days=365)


def as_known(rows: pd.DataFrame, moment: pd.Timestamp, targets: Collection[str]) -> pd.DataFrame:
    """Return the rows that existed at ``moment``, without the outcomes that came later."""
    begun = rows[rows["made_at"] <= moment]
    is_known = begun["known_at"] <= moment
    return begun.assign(**{name: begun[name].where(is_known) for name in (*targets, "known_at")})


@dataclass(frozen=True)
class Split:
    """Rows made before ``validation_starts`` are for training, and so on."""

    validation_starts: pd.Timestamp
    test_starts: pd.Timestamp

    @classmethod
    def of(cls, made_at: pd.Series) -> "Split":
        """Test on the latest fifth, and validate on the latest fifth of the rest."""
        test_starts = _latest_share(made_at)
        earlier = made_at[made_at < test_starts]
        return cls(_latest_share(earlier) if len(earlier) else test_starts, test_starts)

    def sizes(self, rows: pd.DataFrame) -> tuple[int, int, int]:
        """Count the rows to train, validate and test on, among rows that have an outcome."""
        made_at, known_at = rows["made_at"], rows["known_at"]
        return (
            (known_at <= self.validation_starts).sum(),
            ((made_at >= self.validation_starts) & (known_at <= self.test_starts)).sum(),
            (made_at >= self.test_starts).sum(),
        )


def _latest_share(made_at: pd.Series) -> pd.Timestamp:
    ordered = made_at.sort_values()
    start = ordered.iloc[-max(1, round(len(ordered) * HELD_OUT_SHARE))]
    return max(start, ordered.iloc[-1] - LONGEST_HELD_OUT)
