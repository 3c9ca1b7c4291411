"""The feeds for AIS tracks."""

from quayline.feeds.declaration import Feed

FEEDS: tuple[Feed, ...] = ()
