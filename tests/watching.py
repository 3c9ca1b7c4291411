"""Running commands under tests/watcher, with a made-up key in their environment."""

import os
from pathlib import Path

# The tests' webhook has this word in its address too.
KEY = "SECRET-made-up"


def watched(log, kill_at="", *, spares_children=False):
    """Return the environment for a command. One to be killed needs a session of its own."""
    paths = [str(Path(__file__).parent / "watcher"), os.environ.get("PYTHONPATH")]
    return os.environ | {
        "PYTHONPATH": os.pathsep.join(filter(None, paths)),
        "GEMINI_API_KEY": KEY,
        "WATCH_LOG": str(log),
        "WATCH_KILL_AT": kill_at,
        "WATCH_SPARES_CHILDREN": "yes" * spares_children,
    }


def noted(log, kind):
    """Return the names of one kind: `process`, or a host on `loopback` or `outside` it."""
    lines = (line.partition(" ") for line in log.read_text().splitlines())
    return {name for own, _, name in lines if own == kind}


def files_holding(folder, text):
    files = filter(Path.is_file, folder.rglob("*"))
    return [str(path.relative_to(folder)) for path in files if text.encode() in path.read_bytes()]
