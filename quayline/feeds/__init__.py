"""The feeds, and the readers that turn their files into typed rows."""

from quayline.feeds.declared import ais, coding, crane, edi, navigation, port, rail, yard
from quayline.feeds.vessel_calls import VESSEL_CALLS

_DOMAINS = (port, edi, coding, yard, ais, navigation, rail, crane)
FEEDS = {feed.name: feed for feed in (VESSEL_CALLS, *(f for d in _DOMAINS for f in d.FEEDS))}
