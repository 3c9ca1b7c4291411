"""From the inbox, through dbt and the bank, to the marts."""

import pytest

from quayline.bank.refresh import refresh
from quayline.dbt_project import DbtProject
from quayline.site import Site
from quayline.sql import query
from quayline.warehouse import publish
from tests.support import build, drop, utc

MARTS = ["dim_cargo_codes", "dim_owner_codes", "fct_coding_runs"]
BOXES = """\
container_number,in_at,cargo_text,owner_text,hs_code
AAAU0000001,2026-03-01 08:00,Frozen squid,Hanil Steel Co,
AAAU0000002,2026-03-01 08:00,FROZEN SQUID,Hanil Steel Co,
AAAU0000003,2026-03-01 08:00,Zorbex 40,,3901.10
AAAU0000004,2026-03-01 08:00,Bicycles,,
AAAU0000005,2026-04-01 08:00,Bicycles,,9503.00
"""
EXAMPLES = """\
kind,text,code,size,updated_at
cargo,frozen  squid,030743,,2026-02-01 08:00
Cargo,Frozen Squid,160554,,2026-02-02 08:00
cargo,Zorbex 40,390210,,2026-04-01 08:00
OWNER,Kim's Kitchen,I561,small,2026-02-01 08:00
"""


@pytest.fixture(scope="module")
def port(tmp_path_factory):
    site = Site.create(tmp_path_factory.mktemp("codes") / "port", country="KR")
    drop(site, "boxes.csv", BOXES, "containers")
    drop(site, "examples.csv", EXAMPLES, "code_examples")
    build(site, utc("2026-03-15"), "coding_texts")
    refresh(site)
    DbtProject(site).invoke("build", "--select", *MARTS)
    publish(site, DbtProject(site).database, MARTS)
    return site


def rows(site, sql):
    return [tuple(row.values()) for row in query(site, sql).to_pylist()]


def test_each_spelling_has_a_row_and_takes_the_newest_example(port):
    sql = (
        "select text, code, source, boxes from dim_cargo_codes where text ilike '%squid' order by 1"
    )

    assert rows(port, sql) == [
        ("FROZEN SQUID", "160554", "example", 1),
        ("Frozen Squid", "160554", "example", 0),
        ("Frozen squid", "160554", "example", 1),
        ("frozen  squid", "160554", "example", 0),
    ]


def test_a_replay_knows_no_later_example_or_declaration(port):
    sql = "select text, code, source from dim_cargo_codes where text not ilike '%squid' order by 1"

    assert rows(port, sql) == [("Bicycles", "871200", "local"), ("Zorbex 40", "390110", "declared")]


def test_owners_of_a_korean_port_are_coded_in_ksic(port):
    sql = "select text, level_1, level_2, level_3, size, scheme from dim_owner_codes order by 1"

    assert rows(port, sql) == [
        ("Hanil Steel Co", "C", "24", "241", None, "KSIC 10"),
        ("Kim's Kitchen", "I", "56", "561", "SME", "KSIC 10"),
    ]


def test_a_run_publishes_its_bank_hit_rate(port):
    sql = "select kind, new_boxes, coded_locally, bank_hit_rate from fct_coding_runs order by 1"

    assert rows(port, sql) == [("cargo", 4, 1, 0.75), ("owner", 2, 1, 0.5)]
