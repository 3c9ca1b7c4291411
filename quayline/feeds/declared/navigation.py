"""The feeds for navigation patterns, port calls and emissions."""

from quayline.feeds.declaration import Feed

FEEDS: tuple[Feed, ...] = ()
