"""The datasets of dwell time."""

from quayline.lake import Dataset

DATASETS: tuple[Dataset, ...] = ()
