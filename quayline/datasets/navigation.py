"""The datasets of navigation patterns, port calls and emissions."""

from quayline.lake import Dataset

DATASETS: tuple[Dataset, ...] = ()
