"""Loaded by every Python process of a watched run, which has this folder on its path.

It notes each address that the process names, and lets none beyond loopback be tried. On request it
kills the run at the moment when a given file is written.
"""

import os
import re
import signal
import sys
from pathlib import Path

LOOPBACK = ("127.0.0.1", "::1", "localhost", "", None)
KILL_AT = os.environ.get("WATCH_KILL_AT")


def _note(line):
    with Path(os.environ["WATCH_LOG"]).open("a") as log:
        print(line, file=log)


def _watch(event, arguments):
    if event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        _check(arguments[1][0])
    elif event in ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr"):
        _check(arguments[0])
    elif KILL_AT and event in ("open", "os.rename"):
        is_written = event == "os.rename" or arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if is_written and re.search(KILL_AT, str(arguments[event == "os.rename"])):
            (os.kill if os.environ["WATCH_SPARES_CHILDREN"] else os.killpg)(
                os.getsid(0), signal.SIGKILL
            )


def _check(host):
    _note(f"{'loopback' if host in LOOPBACK else 'outside'} {host}")
    if host not in LOOPBACK:
        raise OSError(f"{host} is beyond loopback")


_note(f"process {Path(sys.orig_argv[1]).name}")
sys.addaudithook(_watch)
