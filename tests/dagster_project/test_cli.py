import subprocess
import sys

import duckdb
import pytest

from dagster_project.cli import main
from tests.support import configure, drop, quayline

CALLS = 'vessel_name,ATB\n"=HYPERLINK(""x"")",2026-03-14 09:00\n한라,soon\n'
LAYOUT = '[[feeds.vessel_calls]]\ncolumns = { berthed_at = "ATB" }'


@pytest.fixture
def published(site):
    with duckdb.connect(site.warehouse) as connection:
        connection.execute(
            "create schema marts; create table marts.calls as "
            "select '-2+3' as ship, -1.5 as bias, timestamptz '2026-03-14 00:00Z' as berthed_at"
        )
    return site


def test_inspect_prints_rows_in_utc_and_rejects_apart_and_stores_nothing(site, capsys):
    path = drop(configure(site, LAYOUT), "calls.csv", CALLS)
    assert main(["inspect", "vessel_calls", str(path), "--site", str(site.root)]) == 0
    rows, remarks = capsys.readouterr()
    assert len(rows.splitlines()) == 2
    assert '"\'=HYPERLINK(""x"")"' in rows and ",2026-03-14T00:00:00Z," in rows
    assert "berthed_at <- ATB" in remarks and "Rejected row 3" in remarks
    assert not (site.store / "lake").exists()


def test_inspect_loads_no_heavy_library(site):
    path = drop(site, "calls.csv", "berthed_at\n2026-03-14\n")
    script = (
        "import sys; from dagster_project.cli import main; main(sys.argv[1:]); "
        "sys.exit(bool({'dagster', 'mlflow', 'keras', 'great_expectations'} & set(sys.modules)))"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, "inspect", "vessel_calls", path], capture_output=True
    )
    assert done.returncode == 0 and b"2026-03-14T00:00:00Z" in done.stdout


def test_names_come_out_as_utf8_with_no_locale(site):
    path = drop(site, "calls.csv", "vessel_name,berthed_at\n한라,2026-03-14\n")
    bare = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert "한라" in quayline("inspect", "vessel_calls", path, env=bare).stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "{}/nowhere"], "quayline init"),
        (["run", "{}", "--as-of", "03/04/2026"], "2023-03-01"),
        (["run", "{}", "--as-of", "2999-01-01"], "in the past"),
        (["init", "{}/new", "--timezone", "Mars"], "unknown time zone"),
        (["inspect", "vessel_calls", "{}/none.csv"], "is not a file"),
        (["inspect", "vessel_calls", "{}/quayline.toml"], "quayline.toml: its name must end in"),
        (["sql", "{}", "from dim_site"], "no warehouse yet"),
        (["demo", "{}/demo", "--years", "0"], "--years"),
    ],
)
def test_a_mistake_gets_one_line_that_says_what_to_do(site, capsys, arguments, message):
    assert main([argument.format(site.root) for argument in arguments]) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert line.startswith("error: ") and message in line


def test_sql_shows_times_in_the_sites_zone_and_keeps_text_from_becoming_a_formula(
    published, capsys
):
    assert main(["sql", str(published.root), "from calls", "--csv"]) == 0
    assert capsys.readouterr().out == "ship,bias,berthed_at\n'-2+3,-1.5,2026-03-14T09:00:00+09:00\n"
    assert main(["sql", str(published.root), "select ship, [1], interval 1 day from calls"]) == 0
    assert capsys.readouterr().out.splitlines()[2].split() == [
        "-2+3",
        "[1]",
        "1",
        "day,",
        "0:00:00",
    ]


@pytest.mark.parametrize("statement", ["drop table calls", "copy calls to '{}/out.csv'", ""])
def test_sql_changes_nothing(published, statement):
    assert main(["sql", str(published.root), statement.format(published.root)]) == 1
    assert main(["sql", str(published.root), "from calls"]) == 0
    assert not (published.root / "out.csv").exists()
