"""The datasets of AIS tracks."""

from quayline.lake import Dataset

DATASETS: tuple[Dataset, ...] = ()
