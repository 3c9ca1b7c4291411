"""Small ports for tests."""

import functools
import json
import os
import subprocess
import sysconfig
import threading
import time
from contextlib import contextmanager
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pandas as pd

from models.handling.problem import INPUTS
from quayline.dbt_project import DbtProject
from quayline.demo.quay import simulate_calls
from quayline.feeds import FEEDS
from quayline.ingest import ingest
from quayline.site import SETTINGS_FILE, Site
from quayline.warehouse import publish

SCRIPTS = Path(sysconfig.get_path("scripts"))
HOUR = pd.Timedelta(hours=1)


def utc(text):
    return pd.Timestamp(text, tz="UTC")


def drop(site, name, text, feed="vessel_calls"):
    """Put a file in the inbox, newer than any before it."""
    path = site.inbox / feed / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    os.utime(path, ns=(time.time_ns(),) * 2)
    return path


def configure(site, text):
    """Return the site with its settings after [site] replaced."""
    head = f'[site]\ntimezone = "{site.timezone}"\n'
    (site.root / SETTINGS_FILE).write_text(head + text, encoding="utf-8")
    return Site.open(site.root)


def quayline(*arguments, **options):
    command = [SCRIPTS / "quayline", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", **options)


@functools.cache
def _simulated():
    return simulate_calls(datetime(2010, 6, 1, tzinfo=UTC)).query("not is_cancelled")


def simulated_calls():
    """Some 750 calls from January to May 2010, with every outcome."""
    return _simulated().reset_index(drop=True)


def feature_rows(calls):
    """What dbt's handling_features would hold for finished calls."""
    return calls.reindex(columns=list(INPUTS)).assign(
        entity_id=calls["call_id"],
        made_at=calls["berthed_at"],
        known_at=calls["unberthed_at"],
        berth_hours=(calls["unberthed_at"] - calls["berthed_at"]) / HOUR,
        handling_hours=(calls["work_ended_at"] - calls["work_started_at"]) / HOUR,
        crane_hours=calls["crane_hours"],
    )


def with_other_outcomes(calls, moment):
    """The same port, in which everything that happened after ``moment`` went differently."""
    changed = calls.copy()
    for step, name in enumerate(["berthed_at", "work_started_at", "work_ended_at", "unberthed_at"]):
        changed[name] += (calls[name] > moment) * (step + 1) * 5 * HOUR
    changed.loc[calls["work_ended_at"] > moment, "crane_hours"] *= 3
    return changed


def build(site, as_of, *selected, is_replay=True):
    """Ingest the inbox, build some dbt models with what they rest on, and publish the marts."""
    for feed in FEEDS.values():
        ingest(site, feed)
    project = DbtProject(site)
    project.prepare()
    project.write_sources(as_of, is_replay=is_replay)
    selection = [f"+{model}" for model in selected]
    project.invoke("build", "--indirect-selection", "cautious", "--select", *selection)
    publish(site, project.database, [name for name in selected if name[:4] in ("fct_", "dim_")])


@contextmanager
def webhook(status=200):
    """Yield the address of a server on loopback, and the list of what is posted to it."""
    posted = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            posted.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(status)
            self.end_headers()

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/hooks/SECRET", posted
        finally:
            server.shutdown()
