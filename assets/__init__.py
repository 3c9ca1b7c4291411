"""Dagster assets, checks and resources. They only wire: the work is in `quayline` and `models`."""
