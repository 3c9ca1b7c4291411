"""The feeds for EDI and container visits."""

from quayline.feeds.declaration import Feed

FEEDS: tuple[Feed, ...] = ()
