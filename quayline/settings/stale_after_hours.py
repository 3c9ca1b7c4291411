"""The settings under [stale_after_hours], which has a key for each feed."""

from typing import Any

from pydantic import Field, create_model

from quayline.feeds import FEEDS
from quayline.settings.section import Section

TEMPLATE = """\
# [stale_after_hours]                # default: judged by each feed's own rhythm
# vessel_calls = 36                  # warn when a feed has brought nothing new for this long
# ais = 0                            # never warn
"""

_HOURS: dict[str, Any] = {feed: (float | None, Field(None, ge=0, le=1e6)) for feed in FEEDS}
_Feeds: Any = create_model("Feeds", __base__=Section, **_HOURS)


class StaleAfterHours(_Feeds):
    pass
