"""The report in a real browser."""

import csv
import io
import shutil
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import duckdb
import pytest
from playwright.sync_api import expect

from benchmarks.report import enlarge
from quayline.report import tracks, write_report
from quayline.site import SETTINGS_FILE, Site
from quayline.sql import query
from tests.models.navigation.voyages import as_reports, at, call, together
from tests.support import drop, quayline

HOSTILE = (
    '=1+1 <a href="x">부산</a><b>&amp;</b></script><img src=x onerror=alert(1)><!-- %{x} {{ 1 }} '
)
SHIPS_HEARD = "select count(distinct mmsi) from fct_vessel_states"
# Every column of the marts that can hold words from a user's file.
USERS_COLUMNS = """
site_name terminal berth vessel_name next_vessel_name carrier call_id container_number owner
owner_text block train_id run_id station from_station to_station delay_code
zone anchorage crane file reason message disagreement title
""".split()  # noqa: SIM905


@pytest.fixture(scope="module")
def one_feed(tmp_path_factory):
    """A site with only calls and one with only AIS, each with the outcome of its run."""
    calls, ais = (Site.create(tmp_path_factory.mktemp("port"), timezone="Asia/Seoul") for _ in "ab")
    drop(
        calls,
        "calls.csv",
        "vessel_name,berth,planned_berthing_at,berthed_at,unberthed_at,load_moves\n"
        "GONE,B10,,2026-03-01 08:00,2026-03-01 20:00,400\n"
        "HERE,B2,,2026-03-02 01:00,,\n"
        "DUE,,2026-03-02 18:00,,,300\n",
    )
    drop(calls, "notes.csv", "no,known\ncolumn,here\n")
    traffic = together(call(440000001, stay=300), call(440000002, at(700), stay=300))
    drop(ais, "reports.csv", as_reports(traffic).to_csv(index=False), "ais")
    ais.report.parent.write_text("A file where the report's folder should be.")
    with ThreadPoolExecutor() as pool:
        replay = pool.submit(quayline, "run", calls.root, "--as-of", "2026-03-02T06:00")
        return {"ais": (ais, quayline("run", ais.root)), "calls": (calls, replay.result())}


def one(site, sql):
    return next(iter(query(site, sql).to_pylist()[0].values()))


def altered(demo, folder, change):
    """A site that has nothing but a changed copy of the demo's warehouse, and its report."""
    for name in (SETTINGS_FILE, demo.warehouse.name):
        shutil.copy(demo.root / name, folder)
    site = Site.open(folder)
    with duckdb.connect(site.warehouse) as connection:
        connection.execute("use marts")
        change(connection)
    write_report(site)
    return site


def card(page, title):
    return page.locator(".card", has=page.get_by_role("heading", name=title, exact=True))


def drawn(page, title):
    figure = card(page, title).locator(".chart:visible, .sea").first
    figure.scroll_into_view_if_needed()
    expect(figure.locator("svg").first).to_be_visible()
    return figure


def traces(figure):
    return {trace.get("name"): trace for trace in figure.evaluate("figure => figure.data")}


def draw_every_view(page):
    """Unfold every view and print, which draws all charts. Return their number."""
    page.evaluate("document.querySelectorAll('.view').forEach(view => view.hidden = false)")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    expect(page.locator(":is(.chart, .sea):not(:has(.main-svg))")).to_have_count(0)
    return page.locator(".chart, .sea").count()


def download(page, title):
    with page.expect_download() as started:
        card(page, title).get_by_role("link", name="CSV").click()
    content = started.value.path().read_bytes()
    assert content.startswith(b"\xef\xbb\xbf")
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def test_the_demo_fills_every_section_and_draws_a_chart_only_once_it_is_seen(demo, visit):
    page = visit(demo)

    expect(page.locator("nav")).to_contain_text("Simulated data")
    expect(page.locator("section:not(:has(.card))")).to_have_count(0)
    expect(page.locator("#outdated")).to_be_hidden()
    expect(page.locator("#models svg, .sea svg")).to_have_count(0)
    at_berth = one(demo, "select count(*) from fct_vessel_calls where state = 'at_berth'")
    expect(page.locator(".tile", has_text="Ships at berth").locator("strong")).to_have_text(
        str(at_berth)
    )

    plan = traces(drawn(page, "Berth plan"))
    [first] = query(
        demo, "from fct_berth_outlook where state = 'planned' order by planned_berthing_at limit 1"
    ).to_pylist()
    assert first["departure_p90_at"].utcoffset() == timedelta(hours=8)
    assert f"{first['departure_p90_at']:%Y-%m-%d %H:%M}" in plan["Range of departure"]["x"]
    outlook = download(page, "Berth outlook")
    assert len(outlook) == one(demo, "select count(*) from fct_berth_outlook")

    card(page, "Ships' time at berth").get_by_role("combobox").select_option("Crane hours")
    [race] = traces(drawn(page, "Ships' time at berth")).values()
    scores = "from fct_model_scores where metric = 'mae' and target = 'crane_hours' order by value"
    assert race["x"] == pytest.approx(query(demo, scores)["value"].to_pylist(), abs=1e-3)


def test_the_map_overlays_the_chosen_ships_over_the_chosen_time(demo, visit):
    page = visit(demo)
    sea, status = drawn(page, "Map"), page.get_by_role("status")
    common = "select pattern from fct_vessel_states group by all order by count(*) desc limit 3"
    assert set(query(demo, common)["pattern"].to_pylist()) <= traces(sea).keys()
    expect(sea.locator(".js-fill")).to_have_count(one(demo, "select count(*) from dim_zones"))

    page.get_by_label("Period").select_option("Everything")
    expect(status).to_contain_text(f"{one(demo, SHIPS_HEARD)} ships")
    early, *_, late = query(
        demo,
        """select mmsi, vessel_name, max(minute_at) - interval 1 hour as near_its_end
        from fct_vessel_states join dim_vessels using (mmsi)
        where vessel_name is not null group by all order by near_its_end""",
    ).to_pylist()
    for ship in (early, late):
        page.get_by_label("Find a ship").fill(str(ship["mmsi"]))
        page.locator(".choices input:visible:not(:checked)").check()
    page.get_by_label("Colour tracks by").select_option("Ship")
    assert set(traces(sea)) == {early["vessel_name"], late["vessel_name"], "last position", None}

    page.get_by_label("From", exact=True).fill(f"{late['near_its_end']:%Y-%m-%dT%H:%M}")
    expect(status).to_contain_text(f"1 ship from {late['near_its_end']:%Y-%m-%d %H:%M}")
    assert early["vessel_name"] not in traces(sea)

    page.get_by_role("button", name="All ships").click()
    page.get_by_label("Period").select_option("Everything")
    page.get_by_label("Zones").uncheck()
    page.get_by_label("CO₂").check()
    expect(sea.locator(".js-fill")).to_have_count(0)
    expect(sea.locator(".heatmaplayer image")).to_have_count(1)
    tonnes = float(status.inner_text().split("estimated ")[1].split()[0].replace(",", ""))
    while_heard = """select sum(co2_kg) / 1000 from fct_emissions where (mmsi, hour_at)
        in (select mmsi, date_trunc('hour', minute_at) from fct_vessel_states)"""
    assert tonnes == pytest.approx(one(demo, while_heard), rel=0.02)


def test_a_phone_needs_no_sideways_scrolling_and_an_old_report_says_so(demo, visit):
    page = visit(demo, width=360, now=one(demo, "select as_of from dim_site") + timedelta(days=2))
    drawn(page, "Map")

    assert page.evaluate("document.documentElement.scrollWidth") == 360
    expect(page.locator("#outdated")).to_contain_text("48 hours old")
    expect(page.locator("#outdated")).to_be_visible()


def test_users_text_stays_text_in_the_page_its_charts_and_its_files(demo, tmp_path, visit):
    def poison(connection):
        listing = """select table_name, column_name from duckdb_columns()
            where column_name in ? and data_type = 'VARCHAR' and schema_name = 'marts'
            and table_name not in ('fct_container_events', 'fct_container_visits')"""
        for table, column in connection.execute(listing, [USERS_COLUMNS]).fetchall():
            connection.execute(f"update {table} set {column} = ? || {column}", [HOSTILE])

    page = visit(altered(demo, tmp_path, poison))

    expect(page.get_by_role("heading", level=1)).to_have_text(HOSTILE + "Demo port")
    assert download(page, "Berth outlook")[0]["Ship"].startswith("'" + HOSTILE)
    plan = drawn(page, "Berth plan")
    plan.evaluate("""plan => Plotly.Fx.hover(plan, [
        {curveNumber: plan.data.findIndex(trace => trace.name == 'Planned'), pointNumber: 0}
    ])""")
    expect(plan.locator(".hovertext")).to_contain_text(HOSTILE[:39])
    assert draw_every_view(page) > 30
    expect(page.locator("img, b, a[href=x], svg text a, tspan[style*=bold]")).to_have_count(0)
    expect(card(page, "Delay by cause").locator(".ytick").first).to_contain_text(HOSTILE[:25])


def test_a_larger_site_gives_a_thinner_map_and_no_larger_file(demo, tmp_path):
    site = altered(demo, tmp_path, lambda connection: enlarge(connection, 10))

    page = site.report.read_text("utf-8")
    assert f"a point every {tracks.LONGEST_STEP_MINUTES} minutes" in page
    assert f"of the {one(site, SHIPS_HEARD):,} ships heard" in page
    assert site.report.stat().st_size < 10e6


def test_a_site_with_only_calls_shows_its_berths_and_names_the_missing_feeds(one_feed, visit):
    site, done = one_feed["calls"]

    assert f"Report: {site.report}" in done.stdout
    page = visit(site)
    expect(page.locator("header")).to_contain_text("Monday 2 Mar 2026, 06:00")
    expect(page.locator("nav .label")).to_have_text(["Replay"])
    expect(page.locator(".alerts")).to_contain_text("vessel_calls/notes.csv")
    plan = drawn(page, "Berth plan")
    expect(plan.locator(".ytick")).to_have_text(["B2", "B10", "No berth"])
    assert traces(plan)["Departed"]["base"] == ["2026-03-01 08:00"]
    for section, feed in {"yard": "edi", "trains": "train_stops", "ships": "ais"}.items():
        expect(page.locator(f"#{section} .unfilled").first).to_contain_text(f"inbox/{feed}/")
    assert draw_every_view(page)


def test_a_site_with_only_ais_shows_its_map_and_a_failed_report_loses_no_warehouse(one_feed, visit):
    site, done = one_feed["ais"]

    assert done.returncode == 1 and "error: report:" in done.stderr
    assert "Report:" not in done.stdout and f"Warehouse: {site.warehouse}" in done.stdout
    site.report.parent.unlink()
    write_report(site)
    page = visit(site)
    expect(page.locator("#berths .unfilled")).to_contain_text("inbox/vessel_calls/")
    expect(card(page, "Port calls").locator("tbody tr")).to_have_count(2)
    drawn(page, "Map")
    page.get_by_label("440000002").check()
    expect(page.get_by_role("status")).to_contain_text("1 ship from")
    assert draw_every_view(page)
