"""The datasets of EDI and container visits."""

from quayline.lake import Dataset

DATASETS: tuple[Dataset, ...] = ()
