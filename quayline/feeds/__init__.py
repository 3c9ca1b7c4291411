"""The feeds, and the readers that turn their files into typed rows."""

from quayline.feeds.vessel_calls import VESSEL_CALLS

FEEDS = {feed.name: feed for feed in (VESSEL_CALLS,)}
