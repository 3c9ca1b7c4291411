from quayline.feeds.declared.navigation import VESSELS
from quayline.feeds.table import read_table
from quayline.settings import Layout

REGISTER = """\
imo,mmsi,ship_type
IMO 9321483,220417000.0,container
"9,811,000","353,136,000",container
0,367000140,tug
pending,,tug
"""


def test_a_ship_is_known_by_its_numbers_however_the_register_writes_them(tmp_path):
    (path := tmp_path / "register.csv").write_text(REGISTER)

    reading = read_table(path, VESSELS, Layout())

    assert reading.accepted["_key"].tolist() == ["9321483", "9811000", "mmsi 367000140"]
    assert reading.accepted["mmsi"].tolist() == [220417000, 353136000, 367000140]
    assert reading.rejected["reason"].tolist() == ["imo 'pending' is not a whole number"]
