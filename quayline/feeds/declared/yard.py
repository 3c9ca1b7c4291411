"""The feeds for yard stacking."""

from quayline.feeds.declaration import Feed

FEEDS: tuple[Feed, ...] = ()
