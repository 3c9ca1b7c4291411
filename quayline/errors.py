"""The one kind of error that users are meant to read."""

from collections.abc import Iterable
from difflib import get_close_matches


class QuaylineError(Exception):
    """A problem that the user can fix. Its message says how, and is shown with no traceback."""


def suggest(word: str, choices: Iterable[str]) -> str:
    """Return a sentence that offers the nearest choice, or lists them when none is near."""
    known = list(choices)
    nearest = get_close_matches(word, known, n=1)
    return f"Did you mean {nearest[0]!r}?" if nearest else f"Choose from: {', '.join(known)}."
