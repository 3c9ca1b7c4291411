"""The feeds for trains."""

from quayline.feeds.declaration import Feed

FEEDS: tuple[Feed, ...] = ()
