"""The column types of the lake."""

import pyarrow as pa

TEXT, WHOLE, NUMBER, FLAG = pa.string(), pa.int64(), pa.float64(), pa.bool_()
TIME = pa.timestamp("us", tz="UTC")


def schema(**types: pa.DataType) -> pa.Schema:
    return pa.schema(types)
