"""The times of a log's sentences."""

from collections.abc import Callable

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from quayline.feeds.ais.scanner import NO_EPOCH
from quayline.feeds.ais.sentences import Sentences
from quayline.feeds.times import EARLIEST, LATEST, parse_times
from quayline.settings import Layout

_HOUR = 3_600_000_000


class Clock:
    """Follows one log. Its order tells which time round it is in an hour that the clocks repeat."""

    def __init__(self) -> None:
        self._latest = self._turned = NO_EPOCH

    def read(
        self, sentences: Sentences, first_line: int, layout: Layout, locate: Callable[[int], str]
    ) -> np.ndarray:
        """Return microseconds since 1970, or ``NO_EPOCH``.

        Args:
            first_line: Lines before this were the end of the last block.
        """
        epoch, zone = sentences.epoch, layout.timezone or "UTC"
        written = np.flatnonzero(pc.binary_length(sentences.stamps))
        if len(written):
            stamps = {"reported_at": sentences.stamps.take(written).to_pandas()}
            times, notes = parse_times(
                stamps, zone, layout.date_order, lambda i: locate(written[i])
            )
            moments = pd.DatetimeIndex(times["reported_at"])
            epoch = epoch.copy()
            epoch[written] = moments.asi8
            if notes:
                is_new = sentences.line[written] >= first_line
                epoch[written[is_new]] += self._second_round(moments[is_new], zone)
        is_sound = (epoch >= EARLIEST.value // 1000) & (epoch < LATEST.value // 1000)
        return np.where(is_sound, epoch, NO_EPOCH)

    def _second_round(self, moments: pd.DatetimeIndex, zone: str) -> np.ndarray:
        """Return an hour for each time that comes after the clocks went back, else 0."""
        now, later = (
            (moments + pd.Timedelta(hours=hours)).tz_convert(zone).tz_localize(None)
            for hours in (0, 1)
        )
        repeated = np.flatnonzero(now == later)
        times, shifts = moments.asi8[repeated], np.zeros(len(moments), np.int64)
        latest = np.maximum.accumulate(np.append(self._latest, times))
        steps_back = np.where(times < latest[1:] - _HOUR // 2, times, NO_EPOCH)
        turned = np.maximum.accumulate(np.append(self._turned, steps_back))
        shifts[repeated] = _HOUR * (times - turned[1:] < _HOUR)
        self._latest, self._turned = latest[-1], turned[-1]
        return shifts
