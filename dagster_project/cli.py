"""The command line. Each command imports what it needs, so that the light ones start at once."""

import argparse
import io
import os
import shlex
import sys
from collections.abc import Sequence
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from zoneinfo import ZoneInfo

from quayline.errors import QuaylineError
from quayline.feeds import FEEDS


def _demo(arguments: argparse.Namespace) -> bool:
    from dagster_project.runner import run
    from quayline.demo import write_demo

    site = write_demo(arguments.site, datetime.now(UTC), arguments.years, arguments.seed)
    print("Wrote a simulated port.", flush=True)
    succeeded = run(site)
    command, folder = shlex.quote(sys.argv[0]), shlex.quote(str(arguments.site))
    print(
        f"\nOpen {site.report.as_uri()} in a browser, or look around:\n  {command} ui {folder}\n"
        f'  {command} sql {folder} "select vessel_name, berthing_at, forecast, p10, p90 '
        "from fct_handling_forecasts where is_current and target = 'berth_hours'\""
    )
    return succeeded


def _init(arguments: argparse.Namespace) -> bool:
    from quayline.site import SETTINGS_FILE, Site

    site = Site.create(arguments.site, timezone=arguments.timezone, country=arguments.country)
    print(
        f"Made {site.root}, in the time zone {site.timezone}.\n"
        f"Check its {SETTINGS_FILE}, put files in their feeds' folders under inbox/, then: "
        f"quayline run {shlex.quote(str(arguments.site))}"
    )
    return True


def _inspect(arguments: argparse.Namespace) -> bool:
    from quayline.inspection import inspect
    from quayline.site import Site

    site = Site.open(arguments.site) if arguments.site else None
    inspect(FEEDS[arguments.feed], arguments.file, site, sys.stdout, sys.stderr)
    return True


def _run(arguments: argparse.Namespace) -> bool:
    from quayline.site import Site

    site = Site.open(arguments.site)
    as_of = None if arguments.as_of is None else _past_moment(arguments.as_of, site.timezone)

    from dagster_project.runner import run

    return run(site, as_of, retrain=arguments.retrain)


def _past_moment(text: str, timezone: str) -> datetime:
    try:
        moment = datetime.fromisoformat(text).replace(microsecond=0)
    except ValueError:
        raise QuaylineError(
            f"--as-of {text!r} is not a time. Write it as 2023-03-01 or 2023-03-01T06:00+09:00."
        ) from None
    moment = moment if moment.tzinfo else moment.replace(tzinfo=ZoneInfo(timezone))
    if not datetime(1971, 1, 1, tzinfo=UTC) <= moment <= datetime.now(UTC):
        raise QuaylineError(f"--as-of {text} must lie in the past, and no earlier than 1971.")
    return moment


def _ui(arguments: argparse.Namespace) -> bool:
    from quayline.site import Site

    site = Site.open(arguments.site)

    from dagster_project.ui import serve

    serve(site, arguments.port)
    return True


def _worker(arguments: argparse.Namespace) -> bool:
    from quayline.site import Site

    site = Site.open(arguments.site)

    from dagster_project.cluster import work

    work(site, has_gpu=arguments.gpu, is_main=arguments.main)
    return True


def _sql(arguments: argparse.Namespace) -> bool:
    from quayline.output import write_csv, write_table
    from quayline.site import Site
    from quayline.sql import query

    result = query(Site.open(arguments.site), arguments.query)
    (write_csv if arguments.csv else write_table)(result, sys.stdout)
    return True


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="quayline",
        description="Turns a container port's files into a DuckDB warehouse with forecasts in it.",
    )
    parser.add_argument("--version", action="version", version=version("quayline"))
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    made = {}
    for action, summary in {
        _demo: "write a simulated port and run everything on it",
        _init: "make an empty site",
        _inspect: "show how a file would be read, and store nothing",
        _run: "ingest, build, train what is due, forecast and publish",
        _ui: "serve Dagster, with its nightly schedule, and MLflow on loopback",
        _worker: "take steps of a site's runs, as one of a cluster's machines",
        _sql: "run a read-only query on the warehouse",
    }.items():
        made[action] = commands.add_parser(action.__name__[1:], help=summary, description=summary)
        made[action].set_defaults(action=action)
    for action in (_init, _run, _ui, _worker, _sql):
        made[action].add_argument("site", type=Path, metavar="SITE", help="the site's folder")

    add = made[_demo].add_argument
    add(
        "site", type=Path, nargs="?", default="demo-site", metavar="SITE", help="default: demo-site"
    )
    add("--years", type=float, default=5, help="years of history (default: 5)")
    add("--seed", type=int, default=0, help="another seed makes another port (default: 0)")

    add = made[_init].add_argument
    add("--timezone", default="UTC", help="of timestamps with no offset, such as Asia/Seoul")
    add("--country", help="two letters, such as KR, for public holidays")

    add = made[_inspect].add_argument
    add("feed", choices=list(FEEDS), metavar="FEED", help=", ".join(FEEDS))
    add("file", type=Path, metavar="FILE")
    add("--site", type=Path, help="use this site's layouts and time zone (default: none, and UTC)")

    add = made[_run].add_argument
    add("--as-of", metavar="TIME", help="replay a past moment, with later outcomes hidden")
    add("--retrain", action="store_true", help="train even if no training is due")

    made[_ui].add_argument("--port", type=int, default=3000, help="Dagster's port (default: 3000)")

    add = made[_worker].add_argument
    add("--gpu", action="store_true", help="also take the queue for training networks")
    # `quayline ui` starts this one, so that dbt stays on its machine.
    add("--main", action="store_true", help=argparse.SUPPRESS)

    add = made[_sql].add_argument
    add("query", metavar="QUERY", help='for example: "show tables"')
    add("--csv", action="store_true", help="print every row as CSV")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    for stream in (sys.stdout, sys.stderr):
        # Cron often runs with no locale, and ships' names are not ASCII.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        succeeded = arguments.action(arguments)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader, such as `head`, has all it wants. Python would complain again on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (QuaylineError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0 if succeeded else 1
