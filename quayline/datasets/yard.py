"""The datasets of yard stacking."""

from quayline.lake import Dataset

DATASETS: tuple[Dataset, ...] = ()
