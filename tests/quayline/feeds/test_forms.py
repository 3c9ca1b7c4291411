from datetime import datetime

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from quayline.errors import QuaylineError
from quayline.feeds.number_forms import parse_numbers
from quayline.feeds.times import parse_times
from quayline.feeds.vessel_calls import VESSEL_CALLS
from tests.support import utc


def locate(position):
    return f"row {position + 2}"


def times(*values, zone="Asia/Seoul", order=None):
    parsed, _ = parse_times({"at": pd.Series(values, dtype="str")}, zone, order, locate)
    return parsed["at"].tolist()


def numbers(decimal=None, **columns):
    text = {name: pd.Series(values, dtype="str") for name, values in columns.items()}
    parsed = parse_numbers(text, VESSEL_CALLS, decimal, locate)
    return {name: values.tolist() for name, values in parsed.items()}


@pytest.mark.parametrize(
    "written",
    [
        "2026-03-14 18:00",
        "2026-03-14T18:00:00.000",
        "2026-03-14T09:00:00Z",
        "2026-03-14 04:00:00-05:00",
        "2026-03-14 14:30 +0530",
        "2026-03-14 09:00 UTC",
        "2026/3/14 18:00",
        "2026. 3. 14. 오후 6:00",
        "2026년 3월 14일 18:00",
        "202603141800",
        "20260314180000",
        "20260314T090000Z",
        "2026031418",
        "14.03.2026 18:00",
        "14/03/2026 1800",
        "3/14/26 6:00 PM",
        "14-Mar-26 18:00",
        "Sat, 14 March 2026 18:00",
        "March 14th, 2026 at 6:00 p.m.",
        "1773478800",
        "1773478800000",
        "46095.75",
    ],
)
def test_a_time_means_the_same_however_it_is_written(written):
    assert times(written) == [utc("2026-03-14 09:00")]


@pytest.mark.parametrize(
    "written",
    [
        "2026-02-30",
        "2026-03-14 25:00",
        "3/14/2026 13:00 PM",
        "0226-03-14",
        "08:00",
        "2026-03-14 08:00 KST",
        "14",
    ],
)
def test_what_is_no_time_is_not_read_as_one(written):
    assert times(written) == [pd.NaT]


def test_a_column_may_mix_forms_gaps_and_bad_values():
    written = ["14/03/2026 18:00", None, "14 Mar 2026 9:00 UTC", "14/03/2026 noon", "14/03/2026"]
    moment = utc("2026-03-14 09:00")
    assert times(*written) == [moment, pd.NaT, moment, pd.NaT, utc("2026-03-13 15:00")]


def test_a_refusal_quotes_the_whole_value_and_its_row():
    columns = {
        "in": pd.Series([None, "2026-04-03 1:00"]),
        "out": pd.Series(["", "03/04/2026 8:00"]),
    }
    with pytest.raises(QuaylineError, match="row 3 has '03/04/2026 8:00'"):
        parse_times(columns, "UTC", None, locate)


def test_midnight_may_be_24_00_or_12_am():
    assert times("2026-03-14 24:00", "15 Mar 2026 12:00 am", zone="UTC") == [utc("2026-03-15")] * 2


def test_one_date_in_any_column_settles_the_order_of_day_and_month():
    columns = {"in": pd.Series(["03/04/2026"]), "out": pd.Series(["13/04/2026"])}
    assert parse_times(columns, "UTC", None, locate)[0]["in"][0] == utc("2026-04-03")


@pytest.mark.parametrize("values", [["03/04/2026"], ["15/04/26"], ["13/04/2026", "04/13/2026"]])
def test_an_unsettled_or_mixed_order_is_refused_and_names_the_setting(values):
    with pytest.raises(QuaylineError, match=r"row \d has .*`date_order`"):
        times(*values)


def test_the_setting_settles_the_order():
    read = [times("03/04/05", zone="UTC", order=order)[0] for order in ("dmy", "mdy", "ymd")]
    assert read == [utc("2005-04-03"), utc("2005-03-04"), utc("2003-04-05")]


def test_hours_that_a_clock_change_repeats_or_skips_are_kept_and_noted():
    column = {"at": pd.Series(["2026-10-25 02:30", "2026-03-29 02:30", "2026-10-25 03:30"])}
    parsed, [note] = parse_times(column, "Europe/Berlin", None, locate)
    expected = ["2026-10-25 00:30", "2026-03-29 01:30", "2026-10-25 02:30"]
    assert parsed["at"].tolist() == list(map(utc, expected))
    assert "2 times, from row 2" in note


@given(
    st.lists(st.datetimes(datetime(2000, 1, 1), datetime(2098, 1, 1)), min_size=1, max_size=5),
    st.sampled_from(
        ["%d/%m/%Y %H:%M:%S", "%d.%m.%y %I:%M:%S %p", "%d %b %Y %H%M%S", "%Y%m%d%H%M%S"]
    ),
)
def test_any_moment_survives_being_written_down(moments, form):
    read = times(*(moment.strftime(form) for moment in moments), zone="UTC", order="dmy")
    assert read == [utc(moment.replace(microsecond=0, fold=0)) for moment in moments]


@pytest.mark.parametrize(
    "written", ["1234.5", "1,234.5", "1.234,5", "1 234,5", "1'234.50", "1.2345e3", "+1234,5"]
)
def test_a_number_means_the_same_however_it_is_written(written):
    assert numbers(teu=[written]) == {"teu": [1234.5]}


def test_24_500_is_refused_unless_the_file_or_the_setting_settles_it():
    with pytest.raises(QuaylineError, match=r"row 3 has cargo_tonnes '24.500'.*`decimal`"):
        numbers(cargo_tonnes=["7", "24.500"])
    assert numbers(cargo_tonnes=["24.500"], length_m=["199,5"])["cargo_tonnes"] == [24_500]
    assert numbers(cargo_tonnes=["24.500"], length_m=["199.5"])["cargo_tonnes"] == [24.5]
    assert numbers(cargo_tonnes=["24.500"], decimal=",")["cargo_tonnes"] == [24_500]


def test_a_mark_in_a_count_parts_thousands():
    assert numbers(load_moves=["98", "1,260"]) == {"load_moves": [98, 1260]}
    with pytest.raises(QuaylineError, match="`decimal`"):
        numbers(load_moves=["98.000", "126.000"])
