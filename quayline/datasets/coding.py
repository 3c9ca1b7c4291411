"""The datasets of cargo and owner codes."""

from quayline.lake import Dataset

DATASETS: tuple[Dataset, ...] = ()
