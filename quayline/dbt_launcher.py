"""`quayline-dbt`: dbt, holding the lock on the working database.

The lock is taken here and not in the caller, because dbt outlives a caller that is killed.
"""

import sys
from importlib.metadata import version
from pathlib import Path

from quayline.files import locked

LOCK_FILE = "dbt.lock"


def main() -> None:
    if sys.argv[1:] == ["--version"]:
        # dagster-dbt asks at every run, and dbt's own answer looks up its newest release online.
        print(version("dbt-core"))
        return
    from dbt.cli.main import cli

    # dbt starts in the site's copy of the project, one folder below `.work/`.
    with locked(Path.cwd().parent / LOCK_FILE):
        cli()
