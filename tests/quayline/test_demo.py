from datetime import UTC, datetime, timedelta

import pandas as pd
import pytest

from quayline.demo import write_demo
from quayline.demo.quay import FIRST_DAY, simulate_calls
from quayline.errors import QuaylineError
from quayline.feeds.vessel_calls import VESSEL_CALLS
from quayline.ingest import ingest
from tests.support import HOUR, simulated_calls


def test_the_port_is_shaped_like_the_papers():
    calls = simulate_calls(FIRST_DAY + timedelta(days=1826)).query("not is_cancelled")
    handling = (calls["work_ended_at"] - calls["work_started_at"]) / HOUR
    assert len(calls) == pytest.approx(9_433, rel=0.02)
    assert calls["berth"].nunique() == 5
    assert handling.corr(calls["crane_hours"]) == pytest.approx(0.79, abs=0.03)
    assert (handling <= 20).mean() == pytest.approx(0.959, abs=0.015)


def test_a_berth_holds_one_ship_at_a_time():
    calls = simulated_calls().sort_values("berthed_at")
    assert not (calls["berthed_at"] < calls.groupby("berth")["unberthed_at"].shift()).any()


def test_a_later_simulation_continues_an_earlier_one():
    early, late = (simulate_calls(FIRST_DAY + timedelta(days=days)) for days in (40, 90))
    same = late[late["call_id"].isin(early["call_id"])].reset_index(drop=True)
    pd.testing.assert_frame_equal(early, same)
    assert not early.equals(simulate_calls(FIRST_DAY + timedelta(days=40), seed=1))


def test_the_demos_files_pass_the_real_reader_whole(tmp_path):
    site = write_demo(tmp_path / "demo", datetime(2012, 2, 3, tzinfo=UTC), years=0.5)
    done = ingest(site, VESSEL_CALLS)
    assert (done.refusals, done.warnings) == ([], [])
    assert [each.file for each in done.read if each.rows_accepted] == [
        "calls_2011.csv",
        "calls_2012.csv",
        "berth_schedule.csv",
    ]


def test_the_demo_never_writes_into_a_real_site(site):
    with pytest.raises(QuaylineError, match="real port"):
        write_demo(site.root, datetime.now(UTC))
