"""Short marks by which a step knows that what it rests on has changed."""

import hashlib

import pandas as pd


def digest(*inputs: object) -> str:
    """Return a mark of values whose `repr` is whole, which that of a frame or an array is not."""
    return hashlib.sha256(repr(inputs).encode()).hexdigest()[:16]


def row_digests(rows: pd.DataFrame) -> pd.Series:
    """Return numbers whose sum tells one set of rows from another, whatever their order."""
    return pd.util.hash_pandas_object(rows, index=False)
