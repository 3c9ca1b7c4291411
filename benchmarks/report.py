"""Building the report and opening it, on the site that QUAYLINE_BENCH_SITE names.

That site must have been run, and is left as it is. The browser is Chromium, from the PATH.
"""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

import duckdb
from playwright.sync_api import Page, sync_playwright

from benchmarks.measure import Line, timed
from quayline.report import write_report
from quayline.site import SETTINGS_FILE, Site

# The marts that grow with a port's traffic, and how a copy of a row is told from the original.
_SHIPS = "mmsi + copy * 10_000_019 as mmsi"
_CALLS = "call_id || copy as call_id, terminal || copy as terminal"
_GROWING = {
    **dict.fromkeys(["fct_vessel_states", "fct_emissions", "dim_vessels"], _SHIPS),
    **dict.fromkeys(["fct_vessel_calls", "fct_berth_outlook", "fct_call_timelines"], _CALLS),
    **dict.fromkeys(["fct_container_visits", "fct_stack_advice"], "visit_id || copy as visit_id"),
    **dict.fromkeys(["fct_train_stops", "fct_train_forecasts"], "run_id || copy as run_id"),
    "fct_port_calls": f"{_SHIPS}, port_call_id || copy as port_call_id",
    "fct_backtest_predictions": "entity_id || copy as entity_id",
}


def enlarge(marts: duckdb.DuckDBPyConnection, scale: int) -> None:
    """Give a warehouse ``scale`` times its ships, terminals, boxes and trains."""
    for mart, changed in _GROWING.items():
        marts.execute(
            f"insert into {mart} select own.* replace ({changed}) "
            f"from {mart} as own, range(1, {scale}) as copies(copy)"
        )


def _show(page: Page, selector: str) -> None:
    figure = page.locator(selector).first
    figure.scroll_into_view_if_needed()
    figure.locator("svg").first.wait_for()


def lines(scale: int, folder: Path) -> Iterator[Line]:
    if "QUAYLINE_BENCH_SITE" not in os.environ:
        return
    given = Site.open(os.environ["QUAYLINE_BENCH_SITE"])
    for name in (SETTINGS_FILE, given.warehouse.name):
        shutil.copy(given.root / name, folder)
    site = Site.open(folder)
    with duckdb.connect(site.warehouse) as marts:
        marts.execute("use marts")
        enlarge(marts, scale)
        [(calls, minutes)] = marts.sql(
            "select count(*), (select count(*) from fct_vessel_states) from fct_vessel_calls"
        ).fetchall()

    built = timed(lambda: write_report(site), repeat=2)
    size = f"{calls:,} calls, {minutes:,} minutes of tracks"
    yield Line("Build the report", size, built, budget_seconds=2 if scale == 1 else None)

    size = f"a page of {site.report.stat().st_size / 1e6:.1f} MB"
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        ).new_page(offline=True)

        def open_report() -> None:
            page.goto(site.report.as_uri())
            _show(page, ".chart")

        yield Line(
            "Open the report, to its first chart (memory: no browser)", size, timed(open_report)
        )
        if minutes:
            yield Line(
                "Draw its map (memory: no browser)", size, timed(lambda: _show(page, ".sea"))
            )
