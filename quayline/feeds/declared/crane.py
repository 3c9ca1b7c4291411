"""The feeds for the crane controller."""

from quayline.feeds.declaration import Feed

FEEDS: tuple[Feed, ...] = ()
