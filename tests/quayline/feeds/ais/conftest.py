import pyarrow as pa
import pytest

from quayline.feeds.declared.ais import AIS
from quayline.feeds.reading import FileReading
from quayline.settings import Layout, Settings


@pytest.fixture
def read(tmp_path):
    """Read a file, and return the reading with its accepted ``rows``."""

    def read(content, name="port.log", **layout):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        reading = FileReading(path, AIS, Layout(**{"timezone": "UTC"} | layout), Settings())
        reading.rows = pa.concat_tables(reading.batches()).select(AIS.column_names).to_pandas()
        return reading

    return read
