"""What a person waits for at a prompt or in the UI, on the site that QUAYLINE_BENCH_SITE names."""

import os
import re
import shutil
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import QUAYLINE, Line, Timing, timed, timed_command
from dagster_project.instance import open_instance
from quayline.site import SETTINGS_FILE, Site
from quayline.sql import query
from tests.servers import fetch, free_port, server

DOCS = Path(__file__).parents[1] / "docs"
MATERIALIZE = """mutation { launchRun(executionParams: {selector: {
    repositoryLocationName: "%s", repositoryName: "__repository__", jobName: "__ASSET_JOB",
    assetSelection: [{path: ["handling_forecasts"]}], assetCheckSelection: []
}}) { ... on LaunchRunSuccess { run { id } } } }"""
LOCATIONS = (
    "{ repositoriesOrError { ... on RepositoryConnection { nodes { location { name } } } } }"
)


def _from_the_ui(given: Site, folder: Path) -> Timing:
    """From the request that the Materialize button sends, until its run has ended."""
    root, port = Path(shutil.copytree(given.root, folder / "port")), free_port()
    settings = (root / SETTINGS_FILE).read_text()
    (root / SETTINGS_FILE).write_text(
        settings.replace("[site]", f"[site]\nmlflow_port = {free_port()}")
    )
    # A copy's files look new, and the inbox sensor would start a run of its own.
    shutil.rmtree(root / "inbox")
    command = [QUAYLINE, "ui", root, "--port", port]
    with (
        server(command, [(port, "/server_info")], stdout=subprocess.DEVNULL),
        open_instance(Site.open(root)) as instance,
    ):
        [location] = re.findall('"name":"(.*?)"', fetch(port, "/graphql", {"query": LOCATIONS}))

        def materialize() -> None:
            reply = fetch(port, "/graphql", {"query": MATERIALIZE % location})
            [run_id] = re.findall('"id":"(.*?)"', reply)
            while not (run := instance.get_run_by_id(run_id)).is_finished:
                time.sleep(0.2)
            assert run.is_success

        return Timing(timed(materialize, repeat=2).seconds, peak_mb=None)


def lines(scale: int, folder: Path) -> Iterator[Line]:
    if scale > 1 or "QUAYLINE_BENCH_SITE" not in os.environ:
        return
    site = Site.open(os.environ["QUAYLINE_BENCH_SITE"])
    calls = site.inbox / "vessel_calls" / "berth_schedule.csv"
    for name, size, arguments, budget in (
        ("--help", "", [], 0.5),
        ("inspect", "a month's calls", ["vessel_calls", calls, "--site", site.root], 1.5),
        ("sql", "a count", [site.root, "select count(*) from fct_container_visits"], 1.5),
    ):
        timing = timed_command([QUAYLINE, name, *arguments], repeat=3, stderr=subprocess.DEVNULL)
        yield Line(f"`quayline {name}`", size, timing, budget_seconds=budget)

    manual = "".join(page.read_text(encoding="utf-8") for page in DOCS.glob("*.md"))
    queries = re.findall(r"```sql\n(.*?)```", manual, re.DOTALL)
    slowest = max(queries, key=lambda sql: timed(lambda: query(site, sql)).seconds)
    timing = timed_command([QUAYLINE, "sql", site.root, slowest], repeat=3)
    size = f"the slowest of the manual's {len(queries)} queries"
    yield Line("`quayline sql`", size, timing, budget_seconds=1.5)

    yield Line("Materializing from the UI", "`handling_forecasts`", _from_the_ui(site, folder))
