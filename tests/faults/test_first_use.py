"""A kill while a library makes its tables, which it does a statement at a time."""

import signal
import subprocess
import sys

from quayline.tracking import Tracking

DYING = """
import itertools, os, sys
from sqlalchemy import Engine, event
from quayline.site import Site
from quayline.tracking import Tracking

changes = itertools.count()

@event.listens_for(Engine, "after_cursor_execute")
def die(connection, cursor, statement, *rest):
    if "ADD COLUMN" in statement and next(changes) == 3:
        os.kill(os.getpid(), 9)

Tracking(Site.open(sys.argv[1])).client
"""


def test_mlflows_store_opens_after_a_kill_within_its_migrations(site):
    assert subprocess.run([sys.executable, "-c", DYING, site.root]).returncode == -signal.SIGKILL
    assert Tracking(site).client.search_registered_models() == []
