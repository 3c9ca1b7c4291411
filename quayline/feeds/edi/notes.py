"""What a reading leaves out or doubts, counted for each of the files that it covers."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

MOST_KINDS_NOTED = 20
SKIPPED, WITHOUT_EVENT = "Skipped messages", "Codes with no event"
DESCRIBED, _WARNINGS = "Rows that describe cargo or withdraw a message", "Warning"


class Notes:
    """Everything is counted by the number of its message, which runs on from file to file."""

    def __init__(self, last_numbers: Sequence[int] = ()) -> None:
        self._last_numbers = np.array(last_numbers, int)
        self._counts: dict[tuple[int, str], Counter[str]] = defaultdict(Counter)

    def count(self, title: str, kinds: pa.Array, numbers: np.ndarray, prefix: str = "") -> None:
        """Count kinds of thing, in bounded memory."""
        if not len(numbers):
            return
        encoded = kinds.dictionary_encode()
        names = [prefix + kind for kind in encoded.dictionary.to_pylist()]
        files = self._last_numbers.searchsorted(numbers)
        found = np.unique(files * len(names) + encoded.indices.to_numpy(), return_counts=True)
        for pair, count in zip(*(own.tolist() for own in found), strict=True):
            counts, name = self._counts[pair // len(names), title], names[pair % len(names)][:100]
            counts[name if name in counts or len(counts) < MOST_KINDS_NOTED else "others"] += count

    def warn(self, what: str, numbers: np.ndarray) -> None:
        self.count(_WARNINGS, pa.repeat(what, len(numbers)), numbers)

    def of(self, file: int = 0) -> list[str]:
        def listed(title: str) -> list[str]:
            counts = self._counts.get((file, title), Counter())
            ranked = sorted(counts.items(), key=lambda own: (-own[1], own[0]))
            return [f"{kind} ({count:,})" for kind, count in ranked]

        titles = filter(listed, (SKIPPED, WITHOUT_EVENT, DESCRIBED))
        notes = [f"{title}: {', '.join(listed(title))}." for title in titles]
        return notes + [f"{_WARNINGS}: {warning}." for warning in listed(_WARNINGS)]
