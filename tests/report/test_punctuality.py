import duckdb
import pytest

from quayline.report.sections.trains import _PUNCTUALITY


@pytest.mark.parametrize(
    ("last_day", "shares"),
    [("2026-03-02", [0]), ("2026-03-16", [6 / 7, 6 / 7]), ("2026-03-19", [3 / 4, 6 / 7, 6 / 7])],
)
def test_a_week_is_drawn_once_it_has_half_the_usual_stops(last_day, shares):
    late_on_mondays = """
        create table fct_train_stops as
        select day, isodow(day) > 1 as is_on_time, true as is_own_station
        from generate_series(date '2026-03-02', ?::date, interval 1 day) as days(day)
    """
    with duckdb.connect() as connection:
        connection.execute(late_on_mondays, [last_day])
        assert [here for _, _, here in connection.sql(_PUNCTUALITY).fetchall()] == shares
