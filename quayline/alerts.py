"""Telling someone what failed, through the site's webhook."""

import html
import json
from collections.abc import Sequence
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from quayline.errors import QuaylineError
from quayline.site import Site

TIMEOUT_SECONDS = 15
MOST_ERRORS = 10
MOST_CHARACTERS = 500


def alert(site: Site, errors: Sequence[str]) -> None:
    """Post the errors, if there are any and the site has a webhook."""
    about = site.settings.site
    if not errors or not about.webhook:
        return
    shown = [error[:MOST_CHARACTERS] for error in errors[:MOST_ERRORS]]
    title = f"Quayline, {about.name}: {len(errors):,} error(s)."
    # In a chat, a file named <!channel> would otherwise ring for everyone.
    text = html.escape("\n".join([title, *shown]), quote=False)
    body = json.dumps({"text": text, "site": about.name, "errors": shown}).encode()
    try:
        request = Request(
            about.webhook.get_secret_value(), body, {"Content-Type": "application/json"}
        )
        urlopen(request, timeout=TIMEOUT_SECONDS).close()
    except (OSError, ValueError, HTTPException) as error:
        # The address is the key, and an error's own words may quote it.
        cause = f"status {error.code}" if isinstance(error, HTTPError) else "no answer"
        raise QuaylineError(f"The webhook did not take the alert: {cause}.") from None
