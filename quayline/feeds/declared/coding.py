"""The feeds for cargo and owner codes."""

from quayline.feeds.declaration import Feed

FEEDS: tuple[Feed, ...] = ()
