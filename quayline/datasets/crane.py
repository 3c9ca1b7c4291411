"""The datasets of the crane controller."""

from quayline.lake import Dataset

DATASETS: tuple[Dataset, ...] = ()
