"""The warehouse's SQL, through real dbt. One site holds every case: a build takes seconds."""

from datetime import date

import duckdb
import pandas as pd
import pytest

from quayline.datasets import ISSUED_FORECASTS
from quayline.dbt_project import DbtProject
from quayline.feeds.vessel_calls import VESSEL_CALLS
from quayline.ingest import ingest
from quayline.lake import Lake
from quayline.site import Site
from quayline.sql import query
from quayline.warehouse import publish
from tests.support import HOUR, configure, drop, utc

AS_OF = utc("2026-03-20 00:00")

STATES = """\
call_id,planned_berthing_at,berthed_at,work_started_at,work_ended_at,unberthed_at,crane_hours,is_cancelled
gone,,2026-03-01 23:30Z,2026-03-02 00:00Z,2026-03-02 08:00Z,2026-03-02 09:30Z,15,
working,,2026-03-19 18:00Z,2026-03-19 19:00Z,2026-03-20 05:00Z,2026-03-20 06:00Z,15,
lashing,,2026-03-19 12:00Z,2026-03-19 13:00Z,2026-03-19 23:00Z,2026-03-20 01:00Z,15,
coming,,2026-03-21 08:00Z,2026-03-19 09:00Z,2026-03-19 19:00Z,2026-03-21 20:00Z,15,
overdue,2026-03-18 00:00Z,,,,,,
never came,2026-03-10 00:00Z,,,,,,
never left,,2026-03-01 00:00Z,,,,,
laid up,,2026-01-01 00:00Z,,,2026-03-01 00:00Z,,
called off,2026-03-22 00:00Z,,,,,,yes
backwards,,2026-03-03 00:00Z,2026-03-03 09:00Z,2026-03-03 01:00Z,2026-03-03 10:00Z,,
work only,2026-03-04 00:00Z,,2026-03-04 01:00Z,2026-03-04 07:00Z,,,
unreadable,,soon,,,,,
"""

UNNAMED = "terminal,vessel_name,planned_berthing_at,berthed_at,unberthed_at\n"
UNNAMED_NIGHTS = [
    "U,Slip,2026-03-14 08:00Z,,\nU,Ferry,2026-03-19 08:00Z,,\nU,Fix,,2026-03-10 08:00Z,\n",
    "U,Slip,2026-03-14 20:00Z,,\nU,Ferry,2026-03-19 08:00Z,,\nU,Ferry,2026-03-20 08:00Z,,\n",
    "U,SLIP,,2026-03-15 01:00Z,2026-03-15 11:00Z\nU,Fix,,2026-03-10 08:20Z,2026-03-10 18:20Z\n",
]
CORRECTED_NIGHTS = [
    """,C,Day,2026-03-11 08:00Z,2026-03-10 08:00Z,2026-03-10 18:00Z,
,C,Noon,,2026-03-19 08:00Z,,
,X,Shift,2026-03-22 08:00Z,,,
,C,Named,2026-03-18 08:00Z,,,
""",
    """,C,Day,2026-03-11 08:00Z,2026-03-11 08:00Z,2026-03-11 18:00Z,100
,C,Noon,,2026-03-19 20:00Z,,200
,C,Shift,2026-03-22 08:00Z,,,300
V1,C,Named,,2026-03-18 09:00Z,,400
""",
]


def rolling_export(night):
    """The last three days' calls, of which the newest has yet to leave."""
    rows = [
        f"R{day},R,2026-02-{day:02d} 08:00,{f'2026-02-{day:02d} 18:00' if day < night else ''}"
        for day in range(max(1, night - 2), night + 1)
    ]
    return "\n".join(["call_id,terminal,berthed_at,unberthed_at", *rows])


@pytest.fixture(scope="module")
def port(tmp_path_factory):
    site = Site.create(tmp_path_factory.mktemp("marts") / "부산 port's [1]", timezone="Asia/Seoul")
    site = configure(site, 'name = "O\'Hare {{ 1 / 0 }}"\n[withdrawn]\nvessel_calls = [1]')
    stamped = "call_id,berth,berthed_at,updated_at\nstamped,{},2026-03-19,{}\n"
    deliveries = [
        ("wrong.csv", "call_id,berthed_at\nwrong,2026-03-19\n"),
        ("states.csv", STATES),
        ("new.csv", stamped.format("right", "2026-03-19 12:00")),
        ("late.csv", stamped.format("stale", "2026-03-19 09:00")),
        *(("rolling.csv", rolling_export(night)) for night in range(1, 11)),
        *(("fixed.csv", f"call_id,{UNNAMED[:-1]},moves\n{rows}") for rows in CORRECTED_NIGHTS),
        *(("unnamed.csv", UNNAMED + rows) for rows in UNNAMED_NIGHTS),
    ]
    for name, text in deliveries:
        path = drop(site, name, text)
        ingest(site, VESSEL_CALLS)
    path.unlink()
    ingest(site, VESSEL_CALLS)

    # The first key is an hour off, as if it was made before the time zone was corrected.
    issued = pd.DataFrame(
        {
            "entity_id": [f"U|SLIP|2026-03-14T{hour}:00:00Z" for hour in ("07", "20", "20")]
            + ["gone.0"],
            "made_at": [utc(f"2026-03-{day}") for day in ("12", "13", "25", "01")],
            "forecast": [12.0, 9.0, 10.0, 11.0],
        }
    ).assign(
        model="handling",
        target="berth_hours",
        method="line",
        state="planned",
        p10=5.0,
        p90=20.0,
        model_version=1,
        is_replay=False,
    )
    Lake(site).write(ISSUED_FORECASTS, "issued", issued)

    project = DbtProject(site)
    project.prepare()
    project.write_sources(AS_OF, is_replay=True)
    project.invoke("build")
    publish(site, project.database, marts(project))
    return site


def marts(project):
    return sorted(path.stem for path in (project.folder / "models" / "marts").glob("*.sql"))


def rows(site, sql):
    return [tuple(row.values()) for row in query(site, sql).to_pylist()]


def call(site, call_id, columns):
    [found] = rows(site, f"select {columns} from fct_vessel_calls where call_id = '{call_id}'")
    return found


HOURS = "state, berth_hours, handling_hours, crane_hours"


@pytest.mark.parametrize(
    ("call_id", "expected"),
    [
        ("gone", ("departed", 10, 8, 15)),
        ("working", ("at_berth", None, None, None)),
        ("lashing", ("at_berth", None, 10, 15)),
        ("coming", ("planned", None, None, None)),
        ("overdue", ("planned", None, None, None)),
        ("never came", ("lost", None, None, None)),
        ("never left", ("lost", None, None, None)),
        ("called off", ("cancelled", None, None, None)),
        ("backwards", ("departed", 10, None, None)),
        ("work only", ("departed", None, 6, None)),
    ],
)
def test_a_call_has_the_state_and_hours_known_at_the_runs_moment(port, call_id, expected):
    assert call(port, call_id, HOURS) == expected


def test_a_berthing_yet_to_come_is_the_calls_plan(port):
    assert call(port, "coming", "planned_berthing_at, berthed_at") == (
        utc("2026-03-21 08:00"),
        None,
    )


def test_days_are_the_sites(port):
    assert call(port, "gone", "berthing_day") == (date(2026, 3, 2),)


def test_only_open_calls_are_forecast_and_only_sound_ones_are_learned_from(port):
    features = (
        Lake(port).features("handling_features").query("terminal.isna()").set_index("entity_id")
    )
    assert set(features.query("is_open").index) == {
        "working",
        "lashing",
        "coming",
        "overdue",
        "stamped",
    }
    assert set(features["berth_hours"].dropna().index) == {"gone", "backwards"}
    assert features.loc["working", ["berth_hours_spent", "handling_hours_spent"]].tolist() == [6, 5]


def test_a_rolling_export_overwritten_night_after_night_keeps_all_history(port):
    kept = dict(
        rows(port, "select call_id, berth_hours from fct_vessel_calls where terminal = 'R'")
    )
    assert kept == {f"R{day}": 10 for day in range(1, 10)} | {"R10": None}


def test_updated_at_outranks_the_order_of_arrival(port):
    assert call(port, "stamped", "berth") == ("right",)


def test_a_call_without_an_id_stays_one_call_as_its_times_move(port):
    found = rows(port, "select call_id from fct_vessel_calls where terminal = 'U' order by 1")
    assert found == [
        ("U|FERRY|2026-03-19T08:00:00Z",),
        ("U|FERRY|2026-03-20T08:00:00Z",),
        ("U|FIX|2026-03-10T08:20:00Z",),
        ("U|SLIP|2026-03-15T01:00:00Z",),
    ]


def test_a_corrected_moved_or_newly_named_call_is_still_one_call(port):
    found = "select call_id, moves from fct_vessel_calls where terminal in ('C', 'X') order by 1"
    assert rows(port, found) == [
        ("C|DAY|2026-03-11T08:00:00Z", 100),
        ("C|NOON|2026-03-19T20:00:00Z", 200),
        ("C|SHIFT|2026-03-22T08:00:00Z", 300),
        ("V1", 400),
    ]


def test_hours_at_berth_count_only_until_the_log_last_came(site):
    now = pd.Timestamp.now("UTC").floor("s")
    drop(site, "log.csv", f"berthed_at\n{now - 5 * HOUR}\n")
    ingest(site, VESSEL_CALLS)
    project = DbtProject(site)
    project.prepare()
    project.write_sources(now + 72 * HOUR, is_replay=False)
    project.invoke("run", "--select", "+handling_features")
    [spent] = Lake(site).features("handling_features")["berth_hours_spent"]
    assert round(spent) == 5


def test_issued_forecasts_follow_their_call_and_are_scored_when_it_leaves(port):
    found = rows(port, "select call_id, error_hours, is_latest from fct_handling_forecasts")
    assert found == [
        ("gone", 1, True),
        ("U|SLIP|2026-03-15T01:00:00Z", 2, False),
        ("U|SLIP|2026-03-15T01:00:00Z", -1, True),
    ]


def test_the_ledger_accounts_for_every_row(port):
    files = "select status, rows_read, rows_accepted, rows_rejected from fct_ingested_files"
    assert rows(port, files)[:2] == [("withdrawn", 1, 1, 0), ("accepted", 12, 11, 1)]
    assert rows(port, "select file, row_number from fct_rejected_rows") == [("states.csv", 13)]
    assert rows(port, "from fct_vessel_calls where call_id = 'wrong'") == []


def test_settings_reach_sql_as_text(port):
    assert rows(port, "select site_name from dim_site") == [("O'Hare {{ 1 / 0 }}",)]


def test_every_table_and_column_has_a_comment_and_every_time_a_zone(port):
    own = "schema_name = 'marts'"
    assert rows(port, f"select count(*) from duckdb_tables() where {own} and comment > ''") == [
        (len(marts(DbtProject(port))),)
    ]
    faulty = f"{own} and (comment = '' or data_type = 'TIMESTAMP')"
    assert rows(port, f"select table_name, column_name from duckdb_columns() where {faulty}") == []


def test_publishing_neither_waits_for_an_analyst_nor_trips_on_a_stale_log(port):
    project = DbtProject(port)
    with duckdb.connect(port.warehouse, read_only=True) as analyst:
        (port.root / "warehouse.duckdb.wal").write_bytes(b"left by a crash")
        counts = publish(port, project.database, marts(project))
        assert analyst.sql("select count(*) from marts.dim_site").fetchall() == [(1,)]
    assert rows(port, "select count(*) from fct_vessel_calls") == [(counts["fct_vessel_calls"],)]


def test_a_failed_publish_leaves_the_warehouse_as_it_was(port):
    before = port.warehouse.read_bytes()
    with pytest.raises(duckdb.CatalogException):
        publish(port, DbtProject(port).database, ["dim_site", "fct_missing"])
    assert port.warehouse.read_bytes() == before
    assert not list(port.root.glob(".warehouse*"))
