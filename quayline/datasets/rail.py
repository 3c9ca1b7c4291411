"""The datasets of trains."""

from quayline.lake import Dataset

DATASETS: tuple[Dataset, ...] = ()
